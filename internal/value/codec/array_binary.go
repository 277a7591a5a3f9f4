package codec

import (
	"encoding/binary"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The binary format of an array is made of 32-bit words: the number of dimensions, whether there
// is a NULL, the OID of the elements, and a length and a lower bound for each dimension. Each element
// then has its size, or -1 for NULL, and its bytes.

const maxDimensions = 6

func arrayBinaryParser(t types.Type) Parser {
	parse, elements := BinaryParser(t.Element()), train.NewVector(t.Element())
	return func(dst *train.Vector, data []byte) error {
		length, data, err := readArrayHeader(t.Element(), data)
		if err != nil {
			return err
		}
		elements.Reset()
		for range length {
			if data, err = parseSized(elements, parse, data); err != nil {
				return err
			}
		}
		if len(data) > 0 {
			return errTooLong
		}
		appendArray(dst, elements)
		return nil
	}
}

func readArrayHeader(element types.Type, data []byte) (length int64, rest []byte, err error) {
	if len(data) < 12 {
		return 0, nil, errTooShort
	}
	dimensions, flags, oid := readInt(data[:4]), readInt(data[4:8]), binary.BigEndian.Uint32(data[8:])
	switch data = data[12:]; {
	case dimensions < 0 || dimensions > maxDimensions || flags&^1 != 0:
		return 0, nil, sqlerr.New(sqlerr.InvalidBinaryRepresentation, "invalid array header")
	case oid != element.OID():
		return 0, nil, sqlerr.New(sqlerr.DatatypeMismatch,
			"binary data has array element type %d instead of expected %d (%s)", oid, element.OID(), element.Bare())
	case dimensions == 0:
		return 0, data, nil
	case dimensions > 1:
		return 0, nil, array.ErrDimensions
	case len(data) < 8:
		return 0, nil, errTooShort
	}
	switch length = readInt(data[:4]); {
	case length < 0:
		return 0, nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "array size exceeds the maximum allowed")
	case length > 0 && readInt(data[4:8]) != 1:
		return 0, nil, array.ErrLowerBound
	}
	return length, data[8:], nil
}

func arrayBinaryFormatter(t types.Type) Formatter {
	format, elements, order := BinaryFormatter(t.Element()), train.NewVector(t.Element()), binary.BigEndian
	return func(dst []byte, v *train.Vector, row int) []byte {
		array.Unpack(elements, v.Text(row))
		length, hasNull := uint32(elements.Len()), uint32(0)
		if slices.ContainsFunc(elements.Nulls, func(word uint64) bool { return word != 0 }) {
			hasNull = 1
		}
		dst = order.AppendUint32(order.AppendUint32(order.AppendUint32(dst, min(length, 1)), hasNull), elements.Type.OID())
		if length > 0 {
			dst = order.AppendUint32(order.AppendUint32(dst, length), 1)
		}
		for i := range elements.Len() {
			dst = appendSized(dst, format, elements, i)
		}
		return dst
	}
}
