package builtin

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/charset"
	"aurora-sql/internal/value/codec"
)

// encodingFunctions lists those that spell bytes as text, or text as bytes.
func encodingFunctions() []function {
	return []function{
		def("encode", text, recoding(lookupSpelling, true), bytea, text),
		def("decode", bytea, recoding(lookupSpelling, false), text, text),
		def("convert_to", bytea, recoding(lookupCharset, true), text, text),
		def("convert_from", text, recoding(lookupCharset, false), bytea, text),
		def("convert", bytea, perSite(convertCharset), bytea, text, text),
	}
}

type coding struct {
	encode, decode func(dst, from []byte) ([]byte, error)
}

func recoding(find func(name string) (coding, error), encodes bool) perSite {
	return func(*Call) kernel {
		lookup := memo(find)
		return binaryText(func(dst, from, name []byte) ([]byte, error) {
			switch way, err := lookup(name); {
			case err != nil:
				return nil, err
			case encodes:
				return way.encode(dst, from)
			default:
				return way.decode(dst, from)
			}
		})
	}
}

func lookupSpelling(name string) (coding, error) {
	switch strings.ToLower(name) {
	case "hex":
		return coding{func(dst, s []byte) ([]byte, error) { return hex.AppendEncode(dst, s), nil }, codec.DecodeHex}, nil
	case "base64":
		return coding{encodeBase64, decodeBase64}, nil
	case "escape":
		return coding{encodeEscapes, codec.DecodeEscapes}, nil
	}
	return coding{}, sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized encoding: "%s"`, name)
}

func encodeBase64(dst, s []byte) ([]byte, error) {
	const bytesInLine = 57
	for line := range slices.Chunk(s, bytesInLine) {
		if dst = base64.StdEncoding.AppendEncode(dst, line); len(line) == bytesInLine {
			dst = append(dst, '\n')
		}
	}
	return dst, nil
}

// decodeBase64 differs from the library's in what it lets pass: spaces, and groups after a padded one.
func decodeBase64(dst, s []byte) ([]byte, error) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	group, count, kept := 0, 0, 3
	for i, c := range s {
		digit := strings.IndexByte(alphabet, c)
		switch {
		case c == ' ' || c == '\t' || c == '\n' || c == '\r':
			continue
		case c == '=' && kept == 3 && count < 2:
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, `unexpected "=" while decoding base64 sequence`)
		case c == '=' && kept == 3:
			kept = count - 1
		case c != '=' && digit < 0:
			symbol, _ := utf8.DecodeRune(s[i:])
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid symbol "%c" found while decoding base64 sequence`, symbol)
		}
		if group, count = group<<6|max(digit, 0), count+1; count == 4 {
			dst, group, count = append(dst, byte(group>>16), byte(group>>8), byte(group))[:len(dst)+kept], 0, 0
		}
	}
	if count != 0 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "invalid base64 end sequence").
			WithHint("Input data is missing padding, is truncated, or is otherwise corrupted.")
	}
	return dst, nil
}

func encodeEscapes(dst, s []byte) ([]byte, error) {
	for _, b := range s {
		switch {
		case b == 0 || b >= utf8.RuneSelf:
			dst = append(dst, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
		case b == '\\':
			dst = append(dst, `\\`...)
		default:
			dst = append(dst, b)
		}
	}
	return dst, nil
}

func lookupCharset(name string) (coding, error) {
	set, err := charset.Lookup(name)
	if err != nil {
		return coding{}, err
	}
	if !set.Converts() {
		checked := func(dst, s []byte) ([]byte, error) { return append(dst, s...), codec.CheckEncoding(s) }
		return coding{checked, checked}, nil
	}
	return coding{set.AppendEncoded, set.AppendDecoded}, nil
}

func convertCharset(*Call) kernel {
	lookupFrom, lookupTo := memo(lookupCharset), memo(lookupCharset)
	var scratch []byte
	return ternaryText(func(dst, s, fromName, toName []byte) ([]byte, error) {
		from, err := lookupFrom(fromName)
		if err != nil {
			return nil, err
		}
		to, err := lookupTo(toName)
		if err != nil {
			return nil, err
		}
		if scratch, err = from.decode(scratch[:0], s); err != nil {
			return nil, err
		}
		return to.encode(dst, scratch)
	})
}
