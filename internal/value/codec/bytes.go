package codec

import (
	"bytes"
	"encoding/hex"
	"unicode/utf8"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

func parseBytea(dst, text []byte) ([]byte, error) {
	if digits, isHex := bytes.CutPrefix(text, []byte(`\x`)); isHex {
		return DecodeHex(dst, digits)
	}
	return DecodeEscapes(dst, text)
}

func appendBytea(dst []byte, v *train.Vector, row int) []byte {
	return hex.AppendEncode(append(dst, `\x`...), v.Text(row))
}

func hexDigit(c byte) (value byte, ok bool) {
	if c-'0' <= 9 {
		return c - '0', true
	}
	letter := (c | 0x20) - 'a'
	return letter + 10, letter < 6
}

// DecodeHex appends the bytes that pairs of digits spell. There may be spaces between pairs.
func DecodeHex(dst, text []byte) ([]byte, error) {
	var high byte
	half := false
	for i, c := range text {
		switch digit, ok := hexDigit(c); {
		case ok && half:
			dst, half = append(dst, high<<4|digit), false
		case ok:
			high, half = digit, true
		case half || c != ' ' && c != '\n' && c != '\t' && c != '\r':
			character, _ := utf8.DecodeRune(text[i:])
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid hexadecimal digit: "%c"`, character)
		}
	}
	if half {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
	}
	return dst, nil
}

// DecodeEscapes appends the bytes of a text in which \\ is a backslash and \ooo is in octal.
func DecodeEscapes(dst, text []byte) ([]byte, error) {
	for {
		plain, rest, found := bytes.Cut(text, []byte(`\`))
		switch dst = append(dst, plain...); {
		case !found:
			return dst, nil
		case len(rest) >= 1 && rest[0] == '\\':
			dst, text = append(dst, '\\'), rest[1:]
		case len(rest) >= 3 && rest[0]-'0' <= 3 && rest[1]-'0' <= 7 && rest[2]-'0' <= 7:
			dst, text = append(dst, (rest[0]-'0')<<6|(rest[1]-'0')<<3|(rest[2]-'0')), rest[3:]
		default:
			return nil, sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
	}
}

const uuidSize = 16

// parseUUID allows braces around the digits, and a hyphen after any group of four.
func parseUUID(dst, text []byte) ([]byte, error) {
	rest, valid := text, true
	if len(rest) >= 2 && rest[0] == '{' && rest[len(rest)-1] == '}' {
		rest = rest[1 : len(rest)-1]
	}
	for i := 0; i < uuidSize && valid; i++ {
		if i > 0 && i%2 == 0 && len(rest) > 0 && rest[0] == '-' {
			rest = rest[1:]
		}
		if valid = len(rest) >= 2; valid {
			high, highOK := hexDigit(rest[0])
			low, lowOK := hexDigit(rest[1])
			dst, rest, valid = append(dst, high<<4|low), rest[2:], highOK && lowOK
		}
	}
	if !valid || len(rest) > 0 {
		return nil, sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type uuid: "%s"`, text)
	}
	return dst, nil
}

func appendUUID(dst []byte, v *train.Vector, row int) []byte {
	rest := v.Text(row)
	for _, size := range [...]int{4, 2, 2, 2} {
		dst, rest = append(hex.AppendEncode(dst, rest[:size]), '-'), rest[size:]
	}
	return hex.AppendEncode(dst, rest)
}

func takeBytes(dst *train.Vector, data []byte) error {
	dst.AppendText(data)
	return nil
}
