package builtin

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

func unicodeFunctions() []function {
	list := []function{def("unistr", text, unaryText(unescapeUnicode), text)}
	list = append(list, withOptional(1, def("normalize", text, perSite(normalize), text, text))...)
	return append(list, withOptional(1, def("is_normalized", types.Bool, perSite(isNormalized), text, text))...)
}

var (
	normalForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}
	defaultForm = []byte("NFC")

	// Package norm breaks up such a run with this character, and PostgreSQL does not.
	graphemeJoiner = []byte("\u034f")
	errManyMarks   = sqlerr.Unsupported("normalizing more than 30 combining characters in a row")
)

// normalizer gives a function that appends a row's first argument, in the form that the second names.
func normalizer(c *Call) func(dst []byte, row int) ([]byte, error) {
	lookup := memo(func(name string) (norm.Form, error) {
		if form, ok := normalForms[strings.ToUpper(name)]; ok {
			return form, nil
		}
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "invalid normalization form: %s", name)
	})
	var normal []byte
	return func(dst []byte, row int) ([]byte, error) {
		form, err := lookup(c.textOr(1, row, defaultForm))
		s := c.args[0].TextAt(row)
		if normal = form.Append(normal[:0], s...); bytes.Count(normal, graphemeJoiner) > bytes.Count(s, graphemeJoiner) {
			err = errManyMarks
		}
		return append(dst, normal...), err
	}
}

func normalize(c *Call) kernel {
	appendNormal := normalizer(c)
	return func(c *Call) { eachText(c, appendNormal) }
}

func isNormalized(c *Call) kernel {
	appendNormal := normalizer(c)
	var normal []byte
	return func(c *Call) {
		eachRow(c, func(row int) (_ int64, err error) {
			normal, err = appendNormal(normal[:0], row)
			return truth(bytes.Equal(normal, c.args[0].TextAt(row))), err
		})
	}
}

var (
	errSurrogates    = sqlerr.New(sqlerr.SyntaxError, "invalid Unicode surrogate pair")
	errUnicodeEscape = sqlerr.New(sqlerr.SyntaxError, "invalid Unicode escape").
				WithHint(`Unicode escapes must be \XXXX, \+XXXXXX, \uXXXX, or \UXXXXXXXX.`)

	escapeDigits = map[byte]int{'u': 4, '+': 6, 'U': 8}
)

func unescapeUnicode(dst, s []byte) ([]byte, error) {
	for {
		literal, rest, found := bytes.Cut(s, backslash)
		if dst = append(dst, literal...); !found {
			return dst, nil
		}
		if bytes.HasPrefix(rest, backslash) {
			dst, s = append(dst, '\\'), rest[1:]
			continue
		}
		c, rest, err := cutCodePoint(rest)
		if err == nil && utf16.IsSurrogate(c) {
			c, rest, err = completeSurrogate(c, rest)
		}
		if err != nil {
			return nil, err
		}
		dst, s = utf8.AppendRune(dst, c), rest
	}
}

func completeSurrogate(first rune, s []byte) (c rune, rest []byte, err error) {
	const firstLow = 0xdc00
	if first >= firstLow || !bytes.HasPrefix(s, backslash) || bytes.HasPrefix(s[1:], backslash) {
		return 0, nil, errSurrogates
	}
	second, rest, err := cutCodePoint(s[1:])
	if c = utf16.DecodeRune(first, second); err == nil && c == utf8.RuneError {
		err = errSurrogates
	}
	return c, rest, err
}

// cutCodePoint reads what follows a backslash.
func cutCodePoint(s []byte) (c rune, rest []byte, err error) {
	digits := 4
	if len(s) > 0 && escapeDigits[s[0]] > 0 {
		digits, s = escapeDigits[s[0]], s[1:]
	}
	if len(s) < digits {
		return 0, nil, errUnicodeEscape
	}
	code, err := strconv.ParseUint(string(s[:digits]), 16, 32)
	switch {
	case err != nil:
		return 0, nil, errUnicodeEscape
	case code == 0 || code > utf8.MaxRune:
		return 0, nil, sqlerr.New(sqlerr.InvalidParameterValue, "invalid Unicode code point: %04X", code)
	}
	return rune(code), s[digits:], nil
}
