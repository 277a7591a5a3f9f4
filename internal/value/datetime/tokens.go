package datetime

import (
	"math"
	"strconv"
	"strings"
)

type tokenKind uint8

const (
	numberToken tokenKind = iota // 12, 1.5
	clockToken                   // 10:30
	dateToken                    // 2026-03-01, 1/mar/26; also europe/berlin
	signedToken                  // +05:30, -3
	wordToken                    // march, -infinity
)

type token struct {
	kind tokenKind
	text string
}

const (
	maxTokens    = 25
	maxTokenText = 256
	spaces       = " \t\n\v\f\r"
	digits       = "0123456789"
	letters      = "abcdefghijklmnopqrstuvwxyz"
)

func isDigit(c byte) bool { return c-'0' <= 9 }

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// skip is the first position from i on whose byte is not in a set.
func skip(s string, i int, set string) int {
	for i < len(s) && strings.IndexByte(set, s[i]) >= 0 {
		i++
	}
	return i
}

// peek is the byte at i, or 0 past the end.
func peek(s string, i int) byte {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// tokenize cuts a date, a timestamp or an interval into lower-case tokens. Stray punctuation only separates.
func tokenize(tokens []token, s string) ([]token, error) {
	for s = strings.ToLower(s); s != ""; {
		var next token
		switch c := s[0]; {
		case isDigit(c):
			next = numericToken(s)
		case c == '.':
			next = token{numberToken, s[:skip(s, 1, digits)]}
		case isLetter(c):
			next = alphabeticToken(s)
		case c == '+' || c == '-':
			if start := skip(s, 1, spaces); start > 1 {
				s = s[:1] + s[start:]
			}
			if next = (token{wordToken, s[:skip(s, 1, letters)]}); isDigit(peek(s, 1)) {
				next = token{signedToken, s[:skip(s, 1, digits+":.-")]}
			}
		case ' ' <= c && c <= '~' || strings.IndexByte(spaces, c) >= 0:
			s = s[1:]
			continue
		}
		if next.text == "" || next.text == "+" || next.text == "-" || len(next.text) > maxTokenText || len(tokens) == maxTokens {
			return nil, errSyntax
		}
		tokens, s = append(tokens, next), s[len(next.text):]
	}
	return tokens, nil
}

func numericToken(s string) token {
	end := skip(s, 0, digits)
	switch separator := peek(s, end); {
	case separator == ':':
		return token{clockToken, s[:skip(s, end, digits+":.")]}
	case separator != '-' && separator != '/' && separator != '.':
		return token{numberToken, s[:end]}
	case !isDigit(peek(s, end+1)):
		return token{dateToken, s[:skip(s, end, digits+letters+s[end:end+1])]}
	default:
		second := skip(s, end+1, digits)
		if peek(s, second) == separator {
			return token{dateToken, s[:skip(s, second, digits+s[end:end+1])]}
		}
		if separator == '.' {
			return token{numberToken, s[:second]}
		}
		return token{dateToken, s[:second]}
	}
}

func alphabeticToken(s string) token {
	end := skip(s, 0, letters)
	next := peek(s, end)
	if next == '-' || next == '/' || next == '.' || (next == '+' || isDigit(next)) && !isKeyword(s[:end]) {
		return token{dateToken, s[:skip(s, end, digits+letters+"+-/_.:")]}
	}
	return token{wordToken, s[:end]}
}

// leadingInt reads the integer, perhaps signed, with which s begins. If there is none it gives 0 and all of s.
func leadingInt(s string) (n int64, rest string, err error) {
	start := 0
	if c := peek(s, 0); c == '+' || c == '-' {
		start = 1
	}
	end := skip(s, start, digits)
	if end == start {
		return 0, s, nil
	}
	if n, err = strconv.ParseInt(s[:end], 10, 64); err != nil {
		return 0, "", errField
	}
	return n, s[end:], nil
}

func leadingInt32(s string) (n int64, rest string, err error) {
	if n, rest, err = leadingInt(s); !fitsInt32(n) {
		err = errField
	}
	return n, rest, err
}

// fraction reads a point and the digits after it. Nothing at all is 0.
func fraction(s string) (float64, error) {
	if s == "" || s == "." {
		return 0, nil
	}
	f, err := strconv.ParseFloat(s, 64)
	if err != nil || s[0] != '.' {
		return 0, errSyntax
	}
	return f, nil
}

func fractionMicros(s string) (int64, error) {
	f, err := fraction(s)
	return int64(math.RoundToEven(f * 1e6)), err
}

// readClock reads h:m, h:m:s, h:m:s.f or m:s.f. It sets no bound on the hours.
func readClock(s string, minutesFirst bool) (hour, minute, micros int64, err error) {
	if hour, s, err = leadingInt(s); err != nil {
		return 0, 0, 0, err
	}
	if peek(s, 0) != ':' {
		return 0, 0, 0, errSyntax
	}
	if minute, s, err = leadingInt32(s[1:]); err != nil {
		return 0, 0, 0, err
	}
	var second int64
	switch {
	case peek(s, 0) == ':':
		if second, s, err = leadingInt32(s[1:]); err != nil {
			return 0, 0, 0, err
		}
	case s != "" || minutesFirst:
		hour, minute, second = 0, hour, minute
	}
	if micros, err = fractionMicros(s); err == nil && (minute < 0 || minute > 59 || second < 0 || second > 60) {
		err = errField
	}
	return hour, minute, second*Second + micros, err
}
