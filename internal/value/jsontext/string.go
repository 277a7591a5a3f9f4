package jsontext

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"aurora-sql/internal/base/sqlerr"
)

// A backslash and one of escapeLetters stand for the byte at the same place in escapedBytes.
const (
	escapeLetters = `"\bfnrt/`
	escapedBytes  = "\"\\\b\f\n\r\t/"
)

const codeLength = len(`\u0000`)

var errZeroEscape = sqlerr.New(sqlerr.UntranslatableCharacter, "unsupported Unicode escape sequence").
	WithDetail(`\u0000 cannot be converted to text.`)

func needsEscape(c byte) bool { return c < ' ' || c == '"' || c == '\\' }

// plainLength counts the leading bytes that stand for themselves in a string.
func plainLength(text []byte) int {
	for i, c := range text {
		if needsEscape(c) {
			return i
		}
	}
	return len(text)
}

// quoted reads a string, and gives what is between its quotes.
func (p *Parser) quoted() (_ []byte, err error) {
	start, escapes := p.at, false
	for p.at++; ; escapes = true {
		p.at += plainLength(p.text[p.at:])
		rest := p.text[p.at:]
		switch {
		case len(rest) == 0 || string(rest) == `\`:
			return nil, invalidToken(p.text[start:])
		case rest[0] == '"':
			inside := p.text[start+1 : p.at]
			if p.at++; !escapes || !p.decodes {
				return inside, nil
			}
			p.unquoted, err = appendDecoded(p.unquoted[:0], inside)
			return p.unquoted, err
		case rest[0] != '\\':
			return nil, syntaxError("Character with value 0x%02x must be escaped.", rest[0])
		case rest[1] == 'u':
			if _, ok := ReadCode(rest); !ok {
				return nil, syntaxError(`"\u" must be followed by four hexadecimal digits.`)
			}
			p.at += codeLength
		case strings.IndexByte(escapeLetters, rest[1]) >= 0:
			p.at += 2
		default:
			letter, _ := utf8.DecodeRune(rest[1:])
			return nil, syntaxError(`Escape sequence "\%c" is invalid.`, letter)
		}
	}
}

// ReadCode reads an escape of the form \u00e4.
func ReadCode(text []byte) (code rune, ok bool) {
	if len(text) < codeLength || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	var pair [2]byte
	_, err := hex.Decode(pair[:], text[2:codeLength])
	return rune(pair[0])<<8 | rune(pair[1]), err == nil
}

// appendDecoded takes the inside of a string whose syntax is right.
func appendDecoded(dst, inside []byte) ([]byte, error) {
	for {
		at := bytes.IndexByte(inside, '\\')
		if at < 0 {
			return append(dst, inside...), nil
		}
		dst, inside = append(dst, inside[:at]...), inside[at:]
		code, isCode := ReadCode(inside)
		if !isCode {
			dst, inside = append(dst, escapedBytes[strings.IndexByte(escapeLetters, inside[1])]), inside[2:]
			continue
		}
		if inside = inside[codeLength:]; code == 0 {
			return dst, errZeroEscape
		}
		if utf16.IsSurrogate(code) {
			low, _ := ReadCode(inside)
			if code = utf16.DecodeRune(code, low); code == utf8.RuneError {
				return dst, syntaxError("Unicode low surrogate must follow a high surrogate.")
			}
			inside = inside[codeLength:]
		}
		dst = utf8.AppendRune(dst, code)
	}
}

// AppendQuoted writes a string as JSON.
func AppendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	for {
		plain := plainLength(text)
		if dst = append(dst, text[:plain]...); plain == len(text) {
			return append(dst, '"')
		}
		if i := strings.IndexByte(escapedBytes, text[plain]); i >= 0 {
			dst = append(dst, '\\', escapeLetters[i])
		} else {
			dst = hex.AppendEncode(append(dst, `\u00`...), text[plain:plain+1])
		}
		text = text[plain+1:]
	}
}
