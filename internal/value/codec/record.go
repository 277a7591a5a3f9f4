package codec

import (
	"bytes"
	"encoding/binary"
	"math"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/jsontext"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// fieldRow holds the fields of one record, each as the only row of a vector.
type fieldRow []*train.Vector

func newFieldRow(t types.Type) fieldRow { return forFields(t, train.NewVector) }

// forFields makes something for the type of each field of a record.
func forFields[T any](t types.Type, build func(types.Type) T) []T {
	list := make([]T, len(t.Fields()))
	for i, field := range t.Fields() {
		list[i] = build(field.Type)
	}
	return list
}

func (r fieldRow) unpack(packed []byte) {
	for _, field := range r {
		var element array.Element
		element, packed = array.Next(packed)
		field.Reset()
		element.AppendTo(field)
	}
}

// appendTo adds the record to a column.
func (r fieldRow) appendTo(dst *train.Vector) error {
	packed := dst.Bytes
	for _, field := range r {
		packed = array.Append(packed, field, 0)
	}
	if err := CheckQuoting(dst.Type, packed[len(dst.Bytes):]); err != nil {
		return err
	}
	dst.Bytes = packed
	dst.EndText()
	return nil
}

// maxQuoting is how much the quotes of nested records may add to the text of one.
const maxQuoting = 64 << 20

var errQuoting = sqlerr.New(sqlerr.ProgramLimitExceeded, "record is too large").
	WithDetail("Each level of nesting doubles the quotes in its text, which may add %d MB.", maxQuoting>>20)

// CheckQuoting refuses a new record whose text could be far longer than its fields, since a formatter cannot fail.
func CheckQuoting(t types.Type, packed []byte) error {
	depth := t.Depth()
	if depth < 2 || len(packed)<<depth <= maxQuoting {
		return nil
	}
	if marks := bytes.Count(packed, []byte{'"'}) + bytes.Count(packed, []byte{'\\'}); marks<<depth > maxQuoting {
		return errQuoting
	}
	return nil
}

func refuseAnonymous(*train.Vector, []byte) error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "input of anonymous composite types is not implemented")
}

// The binary format of a record has the number of its fields, and for each its OID, its size or -1, and its bytes.

func recordBinaryParser(t types.Type) Parser {
	if !t.IsNamed() && len(t.Fields()) == 0 {
		return refuseAnonymous
	}
	fields, parsers := newFieldRow(t), forFields(t, BinaryParser)
	return func(dst *train.Vector, data []byte) (err error) {
		if len(data) < 4 {
			return errTooShort
		}
		if count := readInt(data[:4]); count != int64(len(fields)) {
			return sqlerr.New(sqlerr.DatatypeMismatch, "wrong number of columns: %d, expected %d", count, len(fields))
		}
		data = data[4:]
		for i, field := range fields {
			if len(data) < 4 {
				return errTooShort
			}
			if oid := binary.BigEndian.Uint32(data); oid != field.Type.OID() {
				return sqlerr.New(sqlerr.DatatypeMismatch, "binary data has type %d instead of expected %d (%s) in record column %d",
					oid, field.Type.OID(), field.Type.Bare(), i+1)
			}
			field.Reset()
			if data, err = parseSized(field, parsers[i], data[4:]); err != nil {
				return err
			}
		}
		if len(data) > 0 {
			return errTooLong
		}
		return fields.appendTo(dst)
	}
}

// parseSized reads a member of an array or a record: its size, or -1 for NULL, and then its bytes.
func parseSized(dst *train.Vector, parse Parser, data []byte) (rest []byte, err error) {
	if len(data) < 4 {
		return nil, errTooShort
	}
	switch size, data := readInt(data[:4]), data[4:]; {
	case size == -1:
		dst.AppendNull()
		return data, nil
	case size < 0 || size > int64(len(data)):
		return nil, sqlerr.New(sqlerr.InvalidBinaryRepresentation, "insufficient data left in message")
	default:
		return data[size:], parse(dst, data[:size])
	}
}

// appendSized writes what parseSized reads.
func appendSized(dst []byte, format Formatter, v *train.Vector, row int) []byte {
	start := len(dst)
	if dst = binary.BigEndian.AppendUint32(dst, math.MaxUint32); !v.IsNull(row) {
		dst = format(dst, v, row)
		binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	}
	return dst
}

func recordBinaryFormatter(t types.Type) Formatter {
	fields, formats := newFieldRow(t), forFields(t, BinaryFormatter)
	return func(dst []byte, v *train.Vector, row int) []byte {
		fields.unpack(v.Text(row))
		dst = binary.BigEndian.AppendUint32(dst, uint32(len(fields)))
		for i, field := range fields {
			dst = appendSized(binary.BigEndian.AppendUint32(dst, field.Type.OID()), formats[i], field, 0)
		}
		return dst
	}
}

// JSONRecordFormatter writes a record as an object, with a separator between its fields.
func (s Style) JSONRecordFormatter(t types.Type, zone *datetime.Zone, separator string) Formatter {
	fields, formats := newFieldRow(t), forFields(t, func(field types.Type) Formatter { return s.JSONFormatter(field, zone) })
	keys := make([][]byte, len(fields))
	for i, field := range t.Fields() {
		if i > 0 {
			keys[i] = []byte(separator)
		}
		keys[i] = append(jsontext.AppendQuoted(keys[i], []byte(field.Name)), ':')
	}
	return func(dst []byte, v *train.Vector, row int) []byte {
		fields.unpack(v.Text(row))
		dst = append(dst, '{')
		for i, field := range fields {
			dst = formats[i](append(dst, keys[i]...), field, 0)
		}
		return append(dst, '}')
	}
}
