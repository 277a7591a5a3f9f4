package codec

import (
	"encoding/binary"

	"aurora-sql/internal/value/charset"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Conversion appends text in another character set, as charset.Charset's AppendEncoded and AppendDecoded do.
type Conversion func(dst, text []byte) ([]byte, error)

// ConvertBinary appends a value in the binary format, with any text in it converted. What is malformed
// is copied as it is, for its parser to refuse.
func ConvertBinary(dst, data []byte, t types.Type, convert Conversion) ([]byte, error) {
	switch {
	case sendsText(t):
		return convert(dst, data)
	case t.HasMembers() && t.Contains(sendsText):
		return convertMembers(dst, data, t, convert)
	}
	return append(dst, data...), nil
}

// sendsText reports whether the binary format of a type is text. A version before it is an ASCII byte.
func sendsText(t types.Type) bool {
	return t.IsString() || t.Kind == types.Bpchar || t.IsJSON() || t.Kind == types.JSONPath || t.Kind == types.Enum
}

// convertMembers is ConvertBinary for an array or a record.
func convertMembers(dst, data []byte, t types.Type, convert Conversion) (_ []byte, err error) {
	rest, count, header := data[min(4, len(data)):], int64(len(t.Fields())), 8 // a field has an OID and a size
	if t.IsArray() {
		count, rest, _ = readArrayHeader(t.Element(), data) // which gives nothing if it fails
		header = 4
	}
	dst = append(dst, data[:len(data)-len(rest)]...)
	for place := 0; int64(place) < count && len(rest) >= header; place++ {
		size := readInt(rest[header-4 : header])
		if size > int64(len(rest)-header) {
			break
		}
		if dst, rest = append(dst, rest[:header]...), rest[header:]; size <= 0 {
			continue
		}
		start := len(dst)
		if dst, err = ConvertBinary(dst, rest[:size], t.Member(place), convert); err != nil {
			return dst, err
		}
		binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
		rest = rest[size:]
	}
	return append(dst, rest...), nil
}

// BinaryParserFrom is BinaryParser for a client whose text is in some character set.
func BinaryParserFrom(set *charset.Charset, t types.Type) Parser {
	parse := BinaryParser(t)
	if !set.Converts() {
		return parse
	}
	var decoded []byte
	return func(dst *train.Vector, data []byte) (err error) {
		if decoded, err = ConvertBinary(decoded[:0], data, t, set.AppendDecoded); err != nil {
			return err
		}
		return parse(dst, decoded)
	}
}
