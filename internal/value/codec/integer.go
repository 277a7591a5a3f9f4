package codec

import (
	"bytes"
	"math"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

// trimSpace trims what C counts as white space, which is less than Unicode does.
func trimSpace(text []byte) []byte {
	isSpace := func(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }
	for len(text) > 0 && isSpace(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func cutSign(text []byte) (negative bool, rest []byte) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[0] == '-', text[1:]
	}
	return false, text
}

func syntaxError(kind types.Kind, text []byte) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, kind, text)
}

// ParseInt reads a smallint, an integer or a bigint in the text format.
func ParseInt(kind types.Kind, text []byte) (int64, error) {
	negative, digits := cutSign(trimSpace(text))
	if len(digits) == 0 {
		return 0, syntaxError(kind, text)
	}
	limit := uint64(1) << (8*kind.Size() - 1)
	var size uint64
	for _, c := range digits {
		if c-'0' > 9 {
			return 0, syntaxError(kind, text)
		}
		next := size*10 + uint64(c-'0')
		if size > math.MaxInt64/10 || next > limit {
			return 0, integerRangeError(kind, text)
		}
		size = next
	}
	if negative {
		return -int64(size), nil
	}
	if size == limit {
		return 0, integerRangeError(kind, text)
	}
	return int64(size), nil
}

func integerRangeError(kind types.Kind, text []byte) error {
	return sqlerr.New(sqlerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, text, kind)
}

// boolWords may each be cut short, so long as they stay unambiguous.
var boolWords = [...]struct {
	word     []byte
	shortest int
	value    int64
}{
	{[]byte("true"), 1, 1}, {[]byte("false"), 1, 0},
	{[]byte("1"), 1, 1}, {[]byte("0"), 1, 0},
	{[]byte("yes"), 1, 1}, {[]byte("no"), 1, 0},
	{[]byte("on"), 2, 1}, {[]byte("off"), 2, 0},
}

func parseBool(text []byte) (int64, error) {
	given := trimSpace(text)
	for _, known := range &boolWords {
		if n := len(given); n >= known.shortest && n <= len(known.word) && bytes.EqualFold(given, known.word[:n]) {
			return known.value, nil
		}
	}
	return 0, syntaxError(types.Bool, text)
}
