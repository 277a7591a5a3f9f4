package rowformat

import (
	"encoding/binary"
	"slices"

	"aurora-sql/internal/codec"
	"aurora-sql/internal/train"
)

// The sizes of the parts of a message in which each field has its length before it.
const (
	frameSize  = 5
	countSize  = 2
	lengthSize = 4
)

// encoding says how a column's values are written. The commonest are worth sparing a call.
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
}

// shortText is how much of a string is copied without a call. The excess is overwritten by what follows.
const shortText = 16

// fieldRoom is the most that a field overwrites, apart from a longer string or what a formatter appends.
const fieldRoom = lengthSize + shortText

// appendCounted writes rows as DataRow and binary COPY both have them, into room that it reserves first.
func (e *Encoder) appendCounted(dst []byte, t *train.Train, start, end int) []byte {
	vectors := t.Columns[:len(e.columns)]
	room := (frameSize+countSize+len(vectors)*(lengthSize+8))*(end-start) + fieldRoom
	for i, v := range vectors {
		if e.columns[i].encoding == asString {
			room += int(v.Offsets[end] - v.Offsets[start])
		}
	}
	at, out := len(dst), reserve(dst, room)
	for row := start; row < end; row++ {
		message := at
		at += frameSize + countSize
		for i, v := range vectors {
			c, field, length := &e.columns[i], (*[fieldRoom]byte)(out[at:]), 8
			switch {
			case v.IsNull(row):
				binary.BigEndian.PutUint32(field[:], nullLength&0xffffffff)
				at += lengthSize
				continue
			case c.encoding == asInt64:
				binary.BigEndian.PutUint64(field[lengthSize:], uint64(v.Ints[row]))
			case c.encoding == asString:
				from := int(v.Offsets[row])
				if length = int(v.Offsets[row+1]) - from; length <= shortText && from+shortText <= len(v.Bytes) {
					*(*[shortText]byte)(field[lengthSize:]) = [shortText]byte(v.Bytes[from:])
				} else {
					copy(out[at+lengthSize:], v.Bytes[from:from+length])
				}
			case c.encoding == asInt32:
				length = 4
				binary.BigEndian.PutUint32(field[lengthSize:], uint32(v.Ints[row]))
			default:
				longer := c.format(out[:at+lengthSize], v, row)
				length, out = len(longer)-at-lengthSize, reserve(longer, room)
				field = (*[fieldRoom]byte)(out[at:])
			}
			binary.BigEndian.PutUint32(field[:], uint32(length))
			at += lengthSize + length
		}
		head := (*[frameSize + countSize]byte)(out[message:])
		head[0] = e.message
		binary.BigEndian.PutUint32(head[1:], uint32(at-message-1))
		binary.BigEndian.PutUint16(head[frameSize:], uint16(len(e.columns)))
	}
	return out[:at]
}

// reserve gives all the capacity of a buffer, once that has some room past its length.
func reserve(buffer []byte, room int) []byte {
	buffer = slices.Grow(buffer, room)
	return buffer[:cap(buffer)]
}
