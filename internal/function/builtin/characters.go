package builtin

import (
	endian "encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

// Strings are valid UTF-8 and have no NUL. Most are ASCII, which is tested eight bytes at a time.

const (
	text = types.Text

	everyByte = 0x0101010101010101
	highBits  = 0x80 * everyByte
)

func characterFunctions() []function {
	return []function{
		def("length", types.Int4, kernel(lengths), text),
		def("char_length", types.Int4, kernel(lengths), text),
		def("character_length", types.Int4, kernel(lengths), text),
		def("octet_length", types.Int4, total(byteCount), text),
		def("bit_length", types.Int4, total(func(s []byte) int64 { return 8 * int64(len(s)) }), text),
		def("lower", text, changeCase('A', unicode.ToLower), text).lettered(),
		def("upper", text, changeCase('a', unicode.ToUpper), text).lettered(),
		def("initcap", text, perSite(capitalize), text).lettered(),
		def("reverse", text, unaryText(reverse), text),
		def("translate", text, perSite(translate), text, text, text),
		def("ascii", types.Int4, total(firstCodePoint), text),
		def("chr", text, unaryText(character), types.Int4),
	}
}

func isASCII(s []byte) bool {
	var all uint64
	for order := endian.LittleEndian; len(s) >= 32; s = s[32:] {
		all |= order.Uint64(s) | order.Uint64(s[8:]) | order.Uint64(s[16:]) | order.Uint64(s[24:])
	}
	for ; len(s) >= 8; s = s[8:] {
		all |= endian.LittleEndian.Uint64(s)
	}
	for _, b := range s {
		all |= uint64(b)
	}
	return all&highBits == 0
}

// asciiColumn gives the bytes of all an operand's rows, if it is a column of nothing but ASCII.
func asciiColumn(o *Operand) ([]byte, bool) {
	all := o.Bytes[o.Offsets[0]:o.Offsets[o.Len()]]
	return all, !o.Constant && isASCII(all)
}

// length counts characters.
func length(s []byte) int64 {
	if isASCII(s) {
		return int64(len(s))
	}
	var count int64
	for _, b := range s {
		count += truth(utf8.RuneStart(b))
	}
	return count
}

// advance is the number of bytes in the first n characters, or in as many as there are.
func advance(s []byte, n int64) int {
	head := s[:max(0, min(n, int64(len(s))))]
	if len(head) == len(s) || isASCII(head) {
		return len(head)
	}
	for i, b := range s {
		if n -= truth(utf8.RuneStart(b)); n < 0 {
			return i
		}
	}
	return len(s)
}

func lengths(c *Call) {
	arg := c.args[0]
	if _, ok := asciiColumn(arg); !ok {
		eachRow(c, func(row int) (int64, error) { return length(arg.TextAt(row)), nil })
		return
	}
	out := Resize[int64](c.out, c.rows)
	for row := range out {
		out[row] = int64(arg.Offsets[row+1] - arg.Offsets[row])
	}
}

// changeCase maps a column of ASCII in one pass.
func changeCase(first byte, toCase func(rune) rune) perSite {
	return func(c *Call) kernel {
		mapping := c.onLetters(toCase)
		byRow := unaryText(func(dst, s []byte) ([]byte, error) { return appendMapped(dst, s, mapping), nil })
		return func(c *Call) {
			arg := c.args[0]
			all, ok := asciiColumn(arg)
			if !ok {
				byRow(c)
				return
			}
			c.out.Bytes = appendFlipped(c.out.Bytes, all, first)
			for _, offset := range arg.Offsets[1:] {
				c.out.Offsets = append(c.out.Offsets, offset-arg.Offsets[0])
			}
		}
	}
}

// onLetters limits a change of case to the characters that the call may take for letters.
func (c *Call) onLetters(toCase func(rune) rune) func(rune) rune {
	if !c.asciiOnly {
		return toCase
	}
	return func(r rune) rune {
		if r >= utf8.RuneSelf {
			return r
		}
		return toCase(r)
	}
}

// appendFlipped changes the case of the 26 letters that begin at first, in ASCII text.
func appendFlipped(dst, s []byte, first byte) []byte {
	start := len(dst)
	dst = append(append(dst, s...), "padding"...)
	for rest := dst[start:]; len(rest) >= 8; rest = rest[8:] {
		word := endian.LittleEndian.Uint64(rest)
		fromFirst := word + uint64(0x80-first)*everyByte // sets the high bit of each byte >= first
		letters := fromFirst &^ (fromFirst - 26*everyByte) & highBits
		endian.LittleEndian.PutUint64(rest, word^letters>>2)
	}
	return dst[:start+len(s)]
}

// appendMapped leaves out the characters that are mapped to a negative number.
func appendMapped(dst, s []byte, mapping func(rune) rune) []byte {
	for len(s) > 0 {
		r, size := utf8.DecodeRune(s)
		if r = mapping(r); r >= 0 {
			dst = utf8.AppendRune(dst, r)
		}
		s = s[size:]
	}
	return dst
}

func capitalize(c *Call) kernel {
	upper, lower := c.onLetters(unicode.ToUpper), c.onLetters(unicode.ToLower)
	return unaryText(func(dst, s []byte) ([]byte, error) {
		inWord := false
		return appendMapped(dst, s, func(r rune) rune {
			mapping := upper
			if inWord {
				mapping = lower
			}
			inWord = (r < utf8.RuneSelf || !c.asciiOnly) && (unicode.IsLetter(r) || unicode.IsDigit(r))
			return mapping(r)
		}), nil
	})
}

func reverse(dst, s []byte) ([]byte, error) {
	for len(s) > 0 {
		_, size := utf8.DecodeLastRune(s)
		dst, s = append(dst, s[len(s)-size:]...), s[:len(s)-size]
	}
	return dst, nil
}

func translate(c *Call) kernel {
	toRunes := func(s string) ([]rune, error) { return []rune(s), nil }
	sources, targets := memo(toRunes), memo(toRunes)
	return ternaryText(func(dst, s, fromText, toText []byte) ([]byte, error) {
		from, _ := sources(fromText)
		to, _ := targets(toText)
		dst = appendMapped(dst, s, func(r rune) rune {
			if c.spend(len(from)) != nil {
				return -1
			}
			switch i := slices.Index(from, r); {
			case i < 0:
				return r
			case i < len(to):
				return to[i]
			}
			return -1
		})
		return dst, c.stopped
	})
}

func firstCodePoint(s []byte) int64 {
	if len(s) == 0 {
		return 0
	}
	r, _ := utf8.DecodeRune(s)
	return int64(r)
}

func character(dst []byte, code int64) ([]byte, error) {
	switch {
	case code < 0:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "character number must be positive")
	case code == 0:
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "null character not permitted")
	case code > unicode.MaxRune:
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "requested character too large for encoding: %d", code)
	case !utf8.ValidRune(rune(code)):
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "requested character not valid for encoding: %d", code)
	}
	return utf8.AppendRune(dst, rune(code)), nil
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func flagIf(on bool, text string) string {
	if on {
		return text
	}
	return ""
}
