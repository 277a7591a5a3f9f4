package sqlfront

import "strings"

type tokenKind uint8

const (
	endToken     tokenKind = iota
	wordToken              // a keyword or a name without quotes
	quotedName             // "name"
	plainString            // 'text', in one piece
	otherString            // with a prefix, in dollar quotes or continued on another line
	numberToken            // without a sign
	paramToken             // $n
	symbolToken            // punctuation, or a run of operator characters
	unicodeName            // U&"name"
	junkNumber             // runs into a letter, as 0x10 does
	unterminated           // a string, name or comment that takes the rest of the text
)

// lexer finds the bounds of tokens. It must agree with PostgreSQL's scanner on where strings and comments end, or deep
// expressions could hide from measureDepth. What tokens mean, and most of what can be wrong with them, it leaves to
// that scanner.
type lexer struct {
	text       string
	start, end int // of the last token
}

func (l *lexer) token() string { return l.text[l.start:l.end] }

// peek returns the byte n past the end of the last token, or 0.
func (l *lexer) peek(n int) byte {
	if l.end+n < len(l.text) {
		return l.text[l.end+n]
	}
	return 0
}

func (l *lexer) skipWhile(accept func(byte) bool) {
	for l.end < len(l.text) && accept(l.text[l.end]) {
		l.end++
	}
}

func (l *lexer) next() tokenKind {
	if !l.skipBlanks() {
		return l.giveUp()
	}
	l.start = l.end
	switch c := l.peek(0); {
	case l.end == len(l.text):
		return endToken
	case isDigit(c) || c == '.' && isDigit(l.peek(1)):
		return l.number()
	case c == '\'':
		return l.string(plainString, false)
	case c == '"':
		return l.name(quotedName)
	case isLetter(c):
		return l.word()
	case c == '$':
		return l.dollar()
	case isOperator(c):
		for l.end++; isOperator(l.peek(0)) && !l.at("--") && !l.at("/*"); {
			l.end++
		}
	case l.at("::") || l.at(".."):
		l.end += 2
	default:
		l.end++
	}
	return symbolToken
}

func (l *lexer) at(prefix string) bool { return strings.HasPrefix(l.text[l.end:], prefix) }

func (l *lexer) giveUp() tokenKind {
	l.end = len(l.text)
	return unterminated
}

// skipBlanks skips white space and comments, and fails in a comment that does not end.
func (l *lexer) skipBlanks() bool {
	for l.skipLineBlanks(); l.at("/*"); l.skipLineBlanks() {
		l.start = l.end
		l.end += 2
		for depth := 1; depth > 0; {
			switch {
			case l.end == len(l.text):
				return false
			case l.at("/*"):
				depth, l.end = depth+1, l.end+2
			case l.at("*/"):
				depth, l.end = depth-1, l.end+2
			default:
				l.end++
			}
		}
	}
	return true
}

// skipLineBlanks skips white space and -- comments.
func (l *lexer) skipLineBlanks() {
	for l.skipWhile(isSpace); l.at("--"); l.skipWhile(isSpace) {
		l.skipWhile(func(c byte) bool { return c != '\n' && c != '\r' })
	}
}

func (l *lexer) word() tokenKind {
	switch c := l.peek(0) | 0x20; {
	case l.peek(1) == '\'' && strings.IndexByte("ebxn", c) >= 0:
		l.end++
		return l.string(otherString, c == 'e')
	case c == 'u' && l.peek(1) == '&' && l.peek(2) == '\'':
		l.end += 2
		return l.string(otherString, false)
	case c == 'u' && l.peek(1) == '&' && l.peek(2) == '"':
		l.end += 2
		return l.name(unicodeName)
	}
	l.skipWhile(func(c byte) bool { return isAlphanumeric(c) || c == '$' })
	return wordToken
}

func (l *lexer) number() tokenKind {
	l.skipWhile(isDigit)
	if l.peek(0) == '.' && l.peek(1) != '.' {
		l.end++
		l.skipWhile(isDigit)
	}
	if l.peek(0)|0x20 == 'e' {
		digits := 1
		if l.peek(1) == '+' || l.peek(1) == '-' {
			digits++
		}
		if isDigit(l.peek(digits)) {
			l.end += digits
			l.skipWhile(isDigit)
		}
	}
	return l.unlessJunk(numberToken)
}

func (l *lexer) unlessJunk(kind tokenKind) tokenKind {
	if !isLetter(l.peek(0)) {
		return kind
	}
	l.skipWhile(isAlphanumeric)
	return junkNumber
}

func (l *lexer) name(kind tokenKind) tokenKind {
	if !l.quoted('"', false) {
		return l.giveUp()
	}
	return kind
}

// string consumes a string, with any further pieces that follow it on new lines.
func (l *lexer) string(kind tokenKind, backslashes bool) tokenKind {
	for l.quoted('\'', backslashes) {
		end := l.end
		l.skipLineBlanks()
		if l.peek(0) != '\'' || !strings.ContainsAny(l.text[end:l.end], "\n\r") {
			l.end = end
			return kind
		}
		kind = otherString
	}
	return l.giveUp()
}

// quoted moves from an opening quote past the closing one, if there is one.
func (l *lexer) quoted(quote byte, backslashes bool) bool {
	for l.end++; l.end < len(l.text); l.end++ {
		switch c := l.text[l.end]; {
		case c == quote && l.peek(1) != quote:
			l.end++
			return true
		case c == quote, c == '\\' && backslashes:
			l.end++
		}
	}
	return false
}

func (l *lexer) dollar() tokenKind {
	l.end++
	if isDigit(l.peek(0)) {
		l.skipWhile(isDigit)
		return l.unlessJunk(paramToken)
	}
	l.skipWhile(isAlphanumeric)
	if l.peek(0) != '$' {
		l.end = l.start + 1
		return symbolToken
	}
	l.end++
	tag := l.token()
	length := strings.Index(l.text[l.end:], tag)
	if length < 0 {
		return l.giveUp()
	}
	l.end += length + len(tag)
	return otherString
}

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isLetter(c byte) bool       { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isSpace(c byte) bool        { return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f' }
func isOperator(c byte) bool     { return strings.IndexByte("+-*/<>=~!@#%^&|`?", c) >= 0 }
