package api

import (
	"bytes"
	"encoding/binary"
)

// A session sends its rows as messages of PostgreSQL's protocol, with every value already in its text form.

// maxBacklogBytes bounds the recent rows that are kept, however few they are.
const maxBacklogBytes = 8 << 20

// bodies splits some messages, each of which begins with a type and a length that counts itself.
func bodies(messages []byte) (list [][]byte) {
	for len(messages) > 0 {
		end := 1 + binary.BigEndian.Uint32(messages[1:])
		list, messages = append(list, messages[5:end]), messages[end:]
	}
	return list
}

func copyText(copyData []byte) string { return string(bytes.Join(bodies(copyData), nil)) }

// values reads the bodies of DataRow messages. NULL is nil.
func values(dataRows [][]byte) [][]*string {
	rows := make([][]*string, len(dataRows))
	for i, body := range dataRows {
		texts := make([]string, binary.BigEndian.Uint16(body))
		rows[i], body = make([]*string, len(texts)), body[2:]
		for column := range texts {
			length := int32(binary.BigEndian.Uint32(body))
			if body = body[4:]; length >= 0 {
				texts[column], rows[i][column], body = string(body[:length]), &texts[column], body[length:]
			}
		}
	}
	return rows
}

// backlog keeps the last of the rows that it is given.
type backlog struct {
	limit int
	rows  [][]byte
	bytes int
}

func (b *backlog) add(messages []byte) {
	rows := bodies(messages)
	for _, row := range rows[max(0, len(rows)-b.limit):] {
		b.rows, b.bytes = append(b.rows, bytes.Clone(row)), b.bytes+len(row)
	}
	for len(b.rows) > b.limit || b.bytes > maxBacklogBytes && len(b.rows) > 1 {
		b.bytes -= len(b.rows[0])
		b.rows[0], b.rows = nil, b.rows[1:]
	}
}
