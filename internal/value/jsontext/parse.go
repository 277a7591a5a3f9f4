// Package jsontext reads and writes JSON as text, which is how the type json holds it.
//
// A Parser checks text from outside. The functions that look into a value take only text that has
// passed, and so cannot fail.
package jsontext

import (
	"aurora-sql/internal/base/sqlerr"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 1000

// ErrTooDeep is the error for passing MaxDepth.
var ErrTooDeep = sqlerr.New(sqlerr.StatementTooComplex, "JSON value is nested too deeply").
	WithDetail("Arrays and objects may be nested %d deep.", MaxDepth)

// Sink receives the parts of a value, in order. The slices that it gets are valid only during the call.
type Sink interface {
	Null()
	Bool(value bool)
	Number(text []byte) error
	String(text []byte)
	Open()
	Key(name []byte)
	CloseArray()
	CloseObject()
}

// Parser reads JSON, and keeps its memory from one text to the next.
type Parser struct {
	text     []byte
	at       int
	sink     Sink
	decodes  bool
	unquoted []byte
}

// Check tests the syntax alone. It lets pass escapes such as \u0000, which no string can hold.
func (p *Parser) Check(text []byte) error { return p.run(text, nil, false) }

// Parse also decodes every string, and tells a sink, unless that is nil.
func (p *Parser) Parse(text []byte, sink Sink) error { return p.run(text, sink, true) }

func (p *Parser) run(text []byte, sink Sink, decodes bool) error {
	if sink == nil {
		sink = discard{}
	}
	p.text, p.at, p.sink, p.decodes = text, 0, sink, decodes
	err := p.value(0)
	if p.peek(); err == nil && p.at < len(text) {
		err = p.expected("end of input")
	}
	p.text = nil
	return err
}

// peek passes over spaces, and gives the next byte, or 0 at the end.
func (p *Parser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; !isSpace(c) {
			return c
		}
	}
	return 0
}

func (p *Parser) take(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

func (p *Parser) value(depth int) error {
	switch c := p.peek(); {
	case c == '"':
		text, err := p.quoted()
		p.sink.String(text)
		return err
	case c == '-' || isDigit(c):
		text, err := p.number()
		if err != nil {
			return err
		}
		return p.sink.Number(text)
	case c != '[' && c != '{':
		return p.literal()
	case depth == MaxDepth:
		return ErrTooDeep
	case c == '[':
		return p.array(depth + 1)
	}
	return p.object(depth + 1)
}

func (p *Parser) literal() error {
	end := p.wordEnd(p.at)
	switch string(p.text[p.at:end]) {
	case "null":
		p.sink.Null()
	case "true", "false":
		p.sink.Bool(p.text[p.at] == 't')
	default:
		return p.expected("JSON value")
	}
	p.at = end
	return nil
}

func (p *Parser) array(depth int) error {
	p.at++
	p.sink.Open()
	for first := true; !p.take(']'); first = false {
		if !first && !p.take(',') {
			return p.expected(`"," or "]"`)
		}
		if err := p.value(depth); err != nil {
			return err
		}
	}
	p.sink.CloseArray()
	return nil
}

func (p *Parser) object(depth int) error {
	p.at++
	p.sink.Open()
	for wanted, first := `string or "}"`, true; !p.take('}'); wanted, first = "string", false {
		if !first && !p.take(',') {
			return p.expected(`"," or "}"`)
		}
		if p.peek() != '"' {
			return p.expected(wanted)
		}
		name, err := p.quoted()
		if err != nil {
			return err
		}
		if p.sink.Key(name); !p.take(':') {
			return p.expected(`":"`)
		}
		if err := p.value(depth); err != nil {
			return err
		}
	}
	p.sink.CloseObject()
	return nil
}

func (p *Parser) number() ([]byte, error) {
	start, at, valid := p.at, p.at, true
	skip := func(a, b byte) bool {
		found := at < len(p.text) && (p.text[at] == a || p.text[at] == b)
		if found {
			at++
		}
		return found
	}
	digits := func() {
		first := at
		for at < len(p.text) && isDigit(p.text[at]) {
			at++
		}
		valid = valid && at > first
	}
	if skip('-', '-'); !skip('0', '0') {
		digits()
	}
	if skip('.', '.') {
		digits()
	}
	if skip('e', 'E') {
		skip('+', '-')
		digits()
	}
	if p.at = p.wordEnd(at); !valid || p.at > at {
		return nil, invalidToken(p.text[start:p.at])
	}
	return p.text[start:at], nil
}

func (p *Parser) wordEnd(at int) int {
	for ; at < len(p.text); at++ {
		if c := p.text[at]; !isDigit(c) && (c|0x20)-'a' >= 26 && c != '_' && c < 0x80 {
			break
		}
	}
	return at
}

// expected describes the next token, which is out of place or else no token at all.
func (p *Parser) expected(what string) error {
	c := p.peek()
	start := p.at
	var err error
	switch {
	case p.at == len(p.text):
		return syntaxError("The input string ended unexpectedly.")
	case c == '"':
		_, err = p.quoted()
	case c == '-' || isDigit(c):
		_, err = p.number()
	default:
		p.at = max(p.wordEnd(start), start+1)
		switch string(p.text[start:p.at]) {
		case "[", "]", "{", "}", ",", ":", "true", "false", "null":
		default:
			err = invalidToken(p.text[start:p.at])
		}
	}
	if err != nil {
		return err
	}
	return syntaxError(`Expected %s, but found "%s".`, what, p.text[start:p.at])
}

func invalidToken(token []byte) error { return syntaxError(`Token "%s" is invalid.`, token) }

func syntaxError(format string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type json").WithDetail(format, args...)
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }

type discard struct{}

func (discard) Null()               {}
func (discard) Bool(bool)           {}
func (discard) Number([]byte) error { return nil }
func (discard) String([]byte)       {}
func (discard) Open()               {}
func (discard) Key([]byte)          {}
func (discard) CloseArray()         {}
func (discard) CloseObject()        {}
