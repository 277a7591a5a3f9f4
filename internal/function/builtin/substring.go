package builtin

import (
	"bytes"
	"crypto/md5"
	"encoding/hex"
	"math"
	"slices"
	"strconv"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

func substringFunctions() []function {
	const integer = types.Int4
	startsWith := binary(func(s, prefix []byte) (int64, error) { return truth(bytes.HasPrefix(s, prefix)), nil })
	list := []function{
		def("left", text, binaryText(leftPart), text, integer),
		def("right", text, binaryText(rightPart), text, integer),
		def("position", integer, binary(position), text, text),
		def("strpos", integer, binary(position), text, text),
		def("starts_with", types.Bool, startsWith, text, text),
		def("^@", types.Bool, startsWith, text, text),
		def("split_part", text, kernel(splitParts), text, text, integer),
		def("replace", text, perSite(func(c *Call) kernel { return ternaryText(c.replace) }), text, text, text),
		def("repeat", text, perSite(func(c *Call) kernel { return binaryText(c.repeat) }), text, integer),
		def("overlay", text, kernel(overlay), text, text, integer),
		def("overlay", text, kernel(overlay), text, text, integer, integer),
		def("md5", text, unaryText(digest), text),
		def("to_hex", text, hexadecimal(math.MaxUint32), integer),
		def("to_hex", text, hexadecimal(math.MaxUint64), types.Int8),
	}
	for _, name := range []string{"substr", "substring"} {
		list = append(list,
			def(name, text, binaryText(suffix), text, integer),
			def(name, text, ternaryText(substring), text, integer, integer),
		)
	}
	for name, trim := range map[string]func([]byte, func(rune) bool) []byte{"btrim": bytes.TrimFunc, "ltrim": bytes.TrimLeftFunc, "rtrim": bytes.TrimRightFunc} {
		list = append(list, def(name, text, trimming(trim), text), def(name, text, trimming(trim), text, text))
	}
	for name, before := range map[string]bool{"lpad": true, "rpad": false} {
		list = append(list, def(name, text, padding(before), text, integer), def(name, text, padding(before), text, integer, text))
	}
	return list
}

var (
	space = []byte(" ")

	errNegativeLength = sqlerr.New(sqlerr.SubstringError, "negative substring length not allowed")
)

// textOr is a string argument that may have been left out.
func (c *Call) textOr(arg, row int, otherwise []byte) []byte {
	if arg < len(c.args) {
		return c.args[arg].TextAt(row)
	}
	return otherwise
}

// intOr is an integer argument that may have been left out.
func (c *Call) intOr(arg, row int, otherwise int64) int64 {
	if arg < len(c.args) {
		return c.args[arg].IntAt(row)
	}
	return otherwise
}

func suffix(dst, s []byte, start int64) ([]byte, error) {
	return append(dst, s[advance(s, start-1):]...), nil
}

func substring(dst, s []byte, start, count int64) ([]byte, error) {
	if count < 0 {
		return nil, errNegativeLength
	}
	s = s[advance(s, start-1):]
	return append(dst, s[:advance(s, count+min(start-1, 0))]...), nil
}

func leftPart(dst, s []byte, n int64) ([]byte, error) {
	if n < 0 {
		n += length(s)
	}
	return append(dst, s[:advance(s, n)]...), nil
}

func rightPart(dst, s []byte, n int64) ([]byte, error) {
	if n >= 0 {
		n -= length(s)
	}
	return append(dst, s[advance(s, -n):]...), nil
}

func position(s, sought []byte) (int64, error) {
	i := bytes.Index(s, sought)
	if i < 0 {
		return 0, nil
	}
	return length(s[:i]) + 1, nil
}

func overlay(c *Call) {
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		s, insert, start := c.args[0].TextAt(row), c.args[1].TextAt(row), c.args[2].IntAt(row)
		if start <= 0 {
			return nil, errNegativeLength
		}
		end, err := int4.add(start, c.intOr(3, row, length(insert)))
		if err != nil {
			return nil, err
		}
		return suffix(append(append(dst, s[:advance(s, start-1)]...), insert...), s, end)
	})
}

// index is bytes.Index, with its commonest case one call shorter.
func index(s, sought []byte) int {
	if len(sought) == 1 {
		return bytes.IndexByte(s, sought[0])
	}
	return bytes.Index(s, sought)
}

func (c *Call) replace(dst, s, from, to []byte) ([]byte, error) {
	if len(from) == 0 {
		return append(dst, s...), nil
	}
	if growth := int64(len(to) - len(from)); growth > 0 {
		size := int64(len(s)) + growth*int64(bytes.Count(s, from))
		if err := c.reserve(dst, size); err != nil {
			return nil, err
		}
		dst = slices.Grow(dst, int(size))
	}
	for {
		i := index(s, from)
		if i < 0 {
			return append(dst, s...), nil
		}
		dst, s = append(append(dst, s[:i]...), to...), s[i+len(from):]
	}
}

func (c *Call) repeat(dst, s []byte, times int64) ([]byte, error) {
	size := int64(len(s)) * max(times, 0)
	if err := c.reserve(dst, size); err != nil || size == 0 {
		return dst, err
	}
	start, end := len(dst), len(dst)+int(size)
	dst = append(slices.Grow(dst, int(size)), s...)
	for len(dst) < end {
		dst = append(dst, dst[start:min(len(dst), start+end-len(dst))]...)
	}
	return dst, nil
}

func trimming(trim func([]byte, func(rune) bool) []byte) kernel {
	return func(c *Call) {
		var cutset []byte
		isCut := func(r rune) bool { return c.spend(len(cutset)) == nil && bytes.ContainsRune(cutset, r) }
		eachText(c, func(dst []byte, row int) ([]byte, error) {
			cutset = c.textOr(1, row, space)
			kept := trim(c.args[0].TextAt(row), isCut)
			return append(dst, kept...), c.stopped
		})
	}
}

func padding(before bool) kernel {
	return func(c *Call) {
		eachText(c, func(dst []byte, row int) ([]byte, error) {
			s, width := c.args[0].TextAt(row), c.args[1].IntAt(row)
			return c.pad(dst, s[:advance(s, width)], width, c.textOr(2, row, space), before)
		})
	}
}

// pad brings a string up to a width.
func (c *Call) pad(dst, s []byte, width int64, fill []byte, before bool) ([]byte, error) {
	missing := width - length(s)
	if missing <= 0 || len(fill) == 0 {
		return append(dst, s...), nil
	}
	if !before {
		dst, s = append(dst, s...), nil
	}
	period := length(fill)
	dst, err := c.repeat(dst, fill, missing/period)
	return append(append(dst, fill[:advance(fill, missing%period)]...), s...), err
}

func digest(dst, s []byte) ([]byte, error) {
	sum := md5.Sum(s)
	return hex.AppendEncode(dst, sum[:]), nil
}

// hexadecimal shows a negative number in two's complement, cut to the bits of a mask.
func hexadecimal(mask uint64) kernel {
	return unaryText(func(dst []byte, n int64) ([]byte, error) { return strconv.AppendUint(dst, uint64(n)&mask, 16), nil })
}
