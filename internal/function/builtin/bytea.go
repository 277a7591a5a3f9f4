package builtin

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"math"
	"math/bits"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

const bytea = types.Bytea

func byteaFunctions() []function {
	const integer = types.Int4
	list := []function{
		def("||", bytea, binaryText(func(dst, a, b []byte) ([]byte, error) { return append(append(dst, a...), b...), nil }), bytea, bytea),
		def("length", integer, total(byteCount), bytea),
		def("octet_length", integer, total(byteCount), bytea),
		def("bit_length", integer, total(func(s []byte) int64 { return 8 * byteCount(s) }), bytea),
		def("bit_count", types.Int8, total(countOnes), bytea),
		def("position", integer, binary(func(s, part []byte) (int64, error) { return int64(bytes.Index(s, part) + 1), nil }), bytea, bytea),
		def("btrim", bytea, trimBytes(true, true), bytea, bytea),
		def("ltrim", bytea, trimBytes(true, false), bytea, bytea),
		def("rtrim", bytea, trimBytes(false, true), bytea, bytea),
		def("get_byte", integer, getBits(8), bytea, integer),
		def("get_bit", integer, getBits(1), bytea, types.Int8),
		def("set_byte", bytea, setBits(8), bytea, integer, integer),
		def("set_bit", bytea, setBits(1), bytea, types.Int8, integer),
		def("~~", types.Bool, likeBytes(true), bytea, bytea),
		def("!~~", types.Bool, likeBytes(false), bytea, bytea),
		def("like_escape", bytea, binaryText(likeEscapeBytes), bytea, bytea),
		def("md5", text, unaryText(digest), bytea),
		hashing("sha224", func(dst, s []byte) []byte { sum := sha256.Sum224(s); return append(dst, sum[:]...) }),
		hashing("sha256", func(dst, s []byte) []byte { sum := sha256.Sum256(s); return append(dst, sum[:]...) }),
		hashing("sha384", func(dst, s []byte) []byte { sum := sha512.Sum384(s); return append(dst, sum[:]...) }),
		hashing("sha512", func(dst, s []byte) []byte { sum := sha512.Sum512(s); return append(dst, sum[:]...) }),
	}
	return slices.Concat(list, encodingFunctions(),
		withOptional(2, def("substr", bytea, kernel(subBytes), bytea, integer, integer)),
		withOptional(2, def("substring", bytea, kernel(subBytes), bytea, integer, integer)),
		withOptional(3, def("overlay", bytea, kernel(overlayBytes), bytea, bytea, integer, integer)),
	)
}

func byteCount(s []byte) int64 { return int64(len(s)) }

func hashing(name string, appendSum func(dst, s []byte) []byte) function {
	return def(name, bytea, unaryText(func(dst, s []byte) ([]byte, error) { return appendSum(dst, s), nil }), bytea)
}

func countOnes(s []byte) (n int64) {
	for _, b := range s {
		n += int64(bits.OnesCount8(b))
	}
	return n
}

func trimBytes(leading, trailing bool) kernel {
	return binaryText(func(dst, s, set []byte) ([]byte, error) {
		for leading && len(s) > 0 && bytes.IndexByte(set, s[0]) >= 0 {
			s = s[1:]
		}
		for trailing && len(s) > 0 && bytes.IndexByte(set, s[len(s)-1]) >= 0 {
			s = s[:len(s)-1]
		}
		return append(dst, s...), nil
	})
}

// bytesBetween gives those from start up to end that there are, counting from 1.
func bytesBetween(s []byte, start, end int64) []byte {
	clamp := func(place int64) int64 { return min(max(place-1, 0), byteCount(s)) }
	return s[clamp(start):clamp(end)]
}

var errNegativeByteCount = sqlerr.New(sqlerr.SubstringError, "negative substring length not allowed")

func subBytes(c *Call) {
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		start, end := c.args[1].IntAt(row), int64(math.MaxInt64)
		if len(c.args) > 2 {
			if end = start + c.args[2].IntAt(row); end < start {
				return nil, errNegativeByteCount
			}
		}
		return append(dst, bytesBetween(c.args[0].TextAt(row), start, end)...), nil
	})
}

func overlayBytes(c *Call) {
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		s, patch, start := c.args[0].TextAt(row), c.args[1].TextAt(row), c.args[2].IntAt(row)
		end := start + byteCount(patch)
		if len(c.args) > 3 {
			end = start + c.args[3].IntAt(row)
		}
		if start < 1 {
			return nil, errNegativeByteCount
		}
		if _, err := widthOf(types.Int4).fit(end); err != nil {
			return nil, err
		}
		return append(append(append(dst, bytesBetween(s, 1, start)...), patch...), bytesBetween(s, end, math.MaxInt64)...), nil
	})
}

// locateBits finds a field of so many bits by its number. Those of a byte count from its low end.
func locateBits(s []byte, number, size int64) (index, shift int64, err error) {
	if count := byteCount(s) * 8 / size; number < 0 || number >= count {
		return 0, 0, sqlerr.New(sqlerr.ArraySubscriptError, "index %d out of valid range, 0..%d", number, count-1)
	}
	return number * size / 8, number * size % 8, nil
}

func getBits(size int64) kernel {
	return binary(func(s []byte, number int64) (int64, error) {
		index, shift, err := locateBits(s, number, size)
		if err != nil {
			return 0, err
		}
		return int64(s[index]>>shift) & (1<<size - 1), nil
	})
}

func setBits(size int64) kernel {
	return ternaryText(func(dst, s []byte, number, value int64) ([]byte, error) {
		index, shift, err := locateBits(s, number, size)
		if err != nil {
			return nil, err
		}
		if size == 1 && value&^1 != 0 {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "new bit must be 0 or 1")
		}
		changed := s[index]&^byte((1<<size-1)<<shift) | byte(value<<shift)
		return append(append(append(dst, s[:index]...), changed), s[index+1:]...), nil
	})
}

// likeBytes goes back to the last % whenever the rest of the pattern fails.
func likeBytes(wanted bool) kernel {
	return binary(func(s, pattern []byte) (int64, error) {
		var retry, afterPercent []byte
		for len(s) > 0 {
			switch {
			case len(pattern) > 0 && pattern[0] == '%':
				pattern, afterPercent, retry = pattern[1:], pattern[1:], s
			case string(pattern) == `\`:
				return 0, sqlerr.New(sqlerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
			case len(pattern) > 1 && pattern[0] == '\\' && pattern[1] == s[0]:
				pattern, s = pattern[2:], s[1:]
			case len(pattern) > 0 && pattern[0] != '\\' && (pattern[0] == '_' || pattern[0] == s[0]):
				pattern, s = pattern[1:], s[1:]
			case len(retry) == 0:
				return truth(!wanted), nil
			default:
				retry = retry[1:]
				pattern, s = afterPercent, retry
			}
		}
		return truth((len(bytes.TrimLeft(pattern, "%")) == 0) == wanted), nil
	})
}

// likeEscapeBytes respells a pattern so that its escape is the backslash.
func likeEscapeBytes(dst, pattern, escape []byte) ([]byte, error) {
	if len(escape) > 1 {
		return nil, sqlerr.New(sqlerr.InvalidEscapeSequence, "invalid escape string").WithHint("Escape string must be empty or one character.")
	}
	escaped := false
	for _, b := range pattern {
		isEscape := !escaped && len(escape) == 1 && b == escape[0]
		switch {
		case isEscape:
			b = '\\'
		case b == '\\' && !escaped:
			dst = append(dst, b)
		}
		dst, escaped = append(dst, b), isEscape
	}
	return dst, nil
}
