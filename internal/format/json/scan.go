package json

import (
	"unicode/utf16"
	"unicode/utf8"

	"aurora-sql/internal/value/jsontext"
)

// scanner checks JSON, and finds where its parts end. It only says where a text goes wrong, and leaves it to package
// jsontext to say how. Its methods take a position and give the next, or else the complement of that of the fault, which
// is negative.
type scanner struct {
	// text ends in format.Padding zeros. No token has one, so they stop every loop, and whole blocks can be read anywhere.
	text []byte
	// isLenient lets strings have what a text value cannot: invalid UTF-8, \u0000 and half of a surrogate pair.
	isLenient bool
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }

func skipSpaces(text []byte, at int) int {
	for isSpace(text[at]) {
		at++
	}
	return at
}

// stringEnd passes over the rest of a string, from anywhere between its characters.
func (s *scanner) stringEnd(at int) int {
	for text := s.text; at >= 0; {
		switch at = plainEnd(text, at); {
		case text[at] == '"':
			return at + 1
		case text[at] == '\\':
			at = s.escapeEnd(at)
		case text[at] < ' ':
			return ^at
		default:
			at = s.lettersEnd(at)
		}
	}
	return at
}

// lettersEnd passes over characters that are not ASCII.
func (s *scanner) lettersEnd(at int) int {
	for s.text[at] >= utf8.RuneSelf {
		_, size := utf8.DecodeRune(s.text[at:])
		if size == 1 && !s.isLenient {
			return ^at
		}
		at += size
	}
	return at
}

func (s *scanner) escapeEnd(at int) int {
	const size = len(`\u0000`)
	switch s.text[at+1] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return at + 2
	}
	code, ok := jsontext.ReadCode(s.text[at:])
	if ok && (s.isLenient || code != 0 && !utf16.IsSurrogate(code)) {
		return at + size
	}
	if low, isCode := jsontext.ReadCode(s.text[at+size:]); ok && isCode && utf16.DecodeRune(code, low) != utf8.RuneError {
		return at + 2*size
	}
	return ^at
}

// digitsEnd passes over one digit or more.
func digitsEnd(text []byte, at int) int {
	if !isDigit(text[at]) {
		return ^at
	}
	for at++; isDigit(text[at]); {
		at++
	}
	return at
}

func numberEnd(text []byte, at int) int {
	if text[at] == '-' {
		at++
	}
	if text[at] == '0' {
		at++
	} else {
		at = digitsEnd(text, at)
	}
	if at >= 0 && text[at] == '.' {
		at = digitsEnd(text, at+1)
	}
	if at >= 0 && text[at]|0x20 == 'e' {
		if at++; text[at] == '+' || text[at] == '-' {
			at++
		}
		at = digitsEnd(text, at)
	}
	return at
}

// valueEnd passes over a value that lies within so many arrays and objects.
func (s *scanner) valueEnd(at, depth int) int {
	switch text := s.text; text[at] {
	case '"':
		return s.stringEnd(at + 1)
	case '{', '[':
		return s.containerEnd(at, depth+1)
	case 't', 'n':
		if literal := string(text[at : at+4]); literal == "true" || literal == "null" {
			return at + 4
		}
	case 'f':
		if string(text[at:at+5]) == "false" {
			return at + 5
		}
	}
	return numberEnd(s.text, at)
}

func (s *scanner) containerEnd(at, depth int) int {
	text := s.text
	closer := text[at] + ('}' - '{') // as ] is from [
	if depth > jsontext.MaxDepth {
		return ^at
	}
	if at = skipSpaces(text, at+1); text[at] == closer {
		return at + 1
	}
	for {
		if closer == '}' {
			if _, at = s.label(at); at < 0 {
				return at
			}
		}
		if at = s.valueEnd(at, depth); at < 0 {
			return at
		}
		switch at = skipSpaces(text, at); text[at] {
		case closer:
			return at + 1
		case ',':
			at = skipSpaces(text, at+1)
		default:
			return ^at
		}
	}
}

// label passes over the name of a field and its colon, up to the value. It also says where the name's quotes end.
func (s *scanner) label(at int) (nameEnd, value int) {
	if s.text[at] != '"' {
		return 0, ^at
	}
	if nameEnd = s.stringEnd(at + 1); nameEnd < 0 {
		return 0, nameEnd
	}
	if at = skipSpaces(s.text, nameEnd); s.text[at] != ':' {
		return 0, ^at
	}
	return nameEnd, skipSpaces(s.text, at+1)
}
