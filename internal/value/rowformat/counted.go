package rowformat

import (
	"encoding/binary"
	"slices"

	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
)

// The sizes of the parts of a message in which each field has its length before it.
const (
	frameSize  = 5
	countSize  = 2
	lengthSize = 4
)

// encoding says how a column's values are written. The commonest types are written inline, to save a call.
type encoding uint8

const (
	formatted encoding = iota
	asInt64
	asInt32
	asString
)

type columnEncoder struct {
	format   codec.Formatter
	encoding encoding
	isBinary bool
	// The column's vector is copied here while rows are being encoded, so that the loop has no pointer to follow.
	train.Vector
}

// fieldRoom is the most that a field overwrites, apart from a longer string or what a formatter appends.
const fieldRoom = lengthSize + train.ShortText

// appendCounted writes rows as DataRow and binary COPY both have them, into room that it reserves first.
func (e *Encoder) appendCounted(dst []byte, t *train.Train, start, end int) []byte {
	columns := e.columns
	room := (frameSize+countSize+len(columns)*(lengthSize+8))*(end-start) + fieldRoom
	for i := range columns {
		c := &columns[i]
		if c.Vector = *t.Columns[i]; c.encoding == asString {
			room += int(c.Offsets[end] - c.Offsets[start])
		}
	}
	at, out := len(dst), reserve(dst, room)
	for row := start; row < end; row++ {
		message := at
		at += frameSize + countSize
		for i := range columns {
			c, field, length := &columns[i], (*[fieldRoom]byte)(out[at:at+fieldRoom:at+fieldRoom]), 8
			switch {
			case c.IsNull(row):
				binary.BigEndian.PutUint32(field[:], nullLength&0xffffffff)
				at += lengthSize
				continue
			case c.encoding == asInt64:
				binary.BigEndian.PutUint64(field[lengthSize:], uint64(c.Ints[row]))
			case c.encoding == asString:
				from := int(c.Offsets[row])
				if length = int(c.Offsets[row+1]) - from; length <= train.ShortText && from+train.ShortText <= len(c.Bytes) {
					*(*[train.ShortText]byte)(field[lengthSize:]) = [train.ShortText]byte(c.Bytes[from : from+train.ShortText : from+train.ShortText])
				} else {
					copy(out[at+lengthSize:], c.Bytes[from:from+length])
				}
			case c.encoding == asInt32:
				length = 4
				binary.BigEndian.PutUint32(field[lengthSize:], uint32(c.Ints[row]))
			default:
				longer := c.format(out[:at+lengthSize], &c.Vector, row)
				length, out = len(longer)-at-lengthSize, reserve(longer, room)
				field = (*[fieldRoom]byte)(out[at:])
			}
			binary.BigEndian.PutUint32(field[:], uint32(length))
			at += lengthSize + length
		}
		head := (*[frameSize + countSize]byte)(out[message:])
		head[0] = e.message
		binary.BigEndian.PutUint32(head[1:], uint32(at-message-1))
		binary.BigEndian.PutUint16(head[frameSize:], uint16(len(columns)))
	}
	for i := range columns {
		columns[i].Vector = train.Vector{}
	}
	return out[:at]
}

// reserve gives all the capacity of a buffer, once that has some room past its length.
func reserve(buffer []byte, room int) []byte {
	buffer = slices.Grow(buffer, room)
	return buffer[:cap(buffer)]
}
