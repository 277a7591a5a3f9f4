package mirror

import (
	"bytes"
	"encoding/binary"

	"github.com/jackc/pglogrepl"
)

// The messages of pgoutput are read here, in version 1 of its protocol. Package pglogrepl would allocate twice for each
// value, and take the lengths in a message on trust.

// reader goes through a message. Past the end it gives zeros, and notes that.
type reader struct {
	rest      []byte
	malformed bool
}

func (r *reader) bytes(n int) []byte {
	if n > len(r.rest) {
		r.rest, r.malformed = nil, true
		return make([]byte, 8)
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) byte() byte     { return r.bytes(1)[0] }
func (r *reader) uint16() int    { return int(binary.BigEndian.Uint16(r.bytes(2))) }
func (r *reader) uint32() uint32 { return binary.BigEndian.Uint32(r.bytes(4)) }
func (r *reader) lsn() lsn       { return lsn(binary.BigEndian.Uint64(r.bytes(8))) }

func (r *reader) string() string {
	text, rest, found := bytes.Cut(r.rest, []byte{0})
	r.rest, r.malformed = rest, r.malformed || !found
	return string(text)
}

// field is a value of a tuple.
type field struct {
	text      []byte // nil for NULL
	unchanged bool   // it is stored out of line, and has not been sent
}

// tuple appends the values of a row.
func (r *reader) tuple(fields []field) []field {
	for n := r.uint16(); n > 0 && !r.malformed; n-- {
		switch r.byte() {
		case pglogrepl.TupleDataTypeText:
			fields = append(fields, field{text: r.bytes(int(r.uint32()))})
		case pglogrepl.TupleDataTypeNull:
			fields = append(fields, field{})
		case pglogrepl.TupleDataTypeToast:
			fields = append(fields, field{unchanged: true})
		default:
			r.malformed = true
		}
	}
	return fields
}

// change is an insertion, an update or a deletion.
type change struct {
	oid      uint32
	old, new []field // each is empty if the message has no such row
}

func (r *reader) change(c *change) {
	c.oid, c.old, c.new = r.uint32(), c.old[:0], c.new[:0]
	for len(r.rest) > 0 && !r.malformed {
		switch r.byte() {
		case pglogrepl.UpdateMessageTupleTypeKey, pglogrepl.UpdateMessageTupleTypeOld:
			c.old = r.tuple(c.old[:0])
		case pglogrepl.UpdateMessageTupleTypeNew:
			c.new = r.tuple(c.new[:0])
		default:
			r.malformed = true
		}
	}
}

// layout is a Relation message. It describes the tuples that follow, until the next one for its table.
type layout struct {
	oid      uint32
	columns  []string
	identity []string // the columns that an old row has
}

func (r *reader) layout() (l layout) {
	l.oid = r.uint32()
	_, _, _ = r.string(), r.string(), r.byte() // its schema, its name and the kind of its identity
	for n := r.uint16(); n > 0 && !r.malformed; n-- {
		flags, name := r.byte(), r.string()
		if l.columns = append(l.columns, name); flags&1 != 0 {
			l.identity = append(l.identity, name)
		}
		r.bytes(8) // its type
	}
	return l
}

// truncated lists the tables of a Truncate message.
func (r *reader) truncated() (oids []uint32) {
	n := r.uint32()
	for r.byte(); n > 0 && !r.malformed; n-- {
		oids = append(oids, r.uint32())
	}
	return oids
}
