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
	case t.IsArray() && sendsText(t.Kind.Element()):
		return convertElements(dst, data, t.Kind.Element(), convert)
	case sendsText(t.Kind):
		return convert(dst, data)
	}
	return append(dst, data...), nil
}

// sendsText reports whether the binary format of a kind is text. A version before it is an ASCII byte.
func sendsText(kind types.Kind) bool {
	return kind.IsString() || kind == types.Bpchar || kind.IsJSON() || kind == types.JSONPath
}

func convertElements(dst, data []byte, element types.Kind, convert Conversion) ([]byte, error) {
	_, rest, malformed := readArrayHeader(element, data)
	dst = append(dst, data[:len(data)-len(rest)]...)
	for malformed == nil && len(rest) >= 4 && readInt(rest[:4]) <= int64(len(rest)-4) {
		size, start := readInt(rest[:4]), len(dst)
		if dst, rest = append(dst, rest[:4]...), rest[4:]; size <= 0 {
			continue
		}
		var err error
		if dst, err = convert(dst, rest[:size]); err != nil {
			return dst, err
		}
		binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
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
