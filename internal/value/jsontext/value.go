package jsontext

import (
	"bytes"
	"iter"
	"math"
	"strconv"
)

// Type is one of JSON's types. They are in the order in which jsonb sorts them.
type Type uint8

// The types. Their numbers are stored in jsonb.
const (
	Null Type = iota
	String
	Number
	Boolean
	Array
	Object
)

func (t Type) String() string {
	return [...]string{"null", "string", "number", "boolean", "array", "object"}[t]
}

// IsScalar is true of all but arrays and objects.
func (t Type) IsScalar() bool { return t < Array }

// Value is valid JSON with no spaces around it.
type Value []byte

// Trim makes a Value of a text that has passed Check.
func Trim(text []byte) Value { return bytes.Trim(text, " \t\n\r") }

// Decodable returns the error, if any, that Parse would give for a text that has passed Check.
func (p *Parser) Decodable(text []byte) error {
	if !bytes.Contains(text, []byte(`\u`)) {
		return nil
	}
	return p.Parse(text, nil)
}

// Type goes by the first byte.
func (v Value) Type() Type {
	switch v[0] {
	case 'n':
		return Null
	case '"':
		return String
	case 't', 'f':
		return Boolean
	case '[':
		return Array
	case '{':
		return Object
	}
	return Number
}

// Members visits the keys and values of an object, or the elements of an array, whose keys are nil.
func (v Value) Members() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		for rest := skipSeparators(v[1:]); len(rest) > 1; {
			var key, value Value
			if value, rest = cut(rest); v[0] == '{' {
				key = value
				value, rest = cut(rest)
			}
			if !yield(key, value) {
				return
			}
		}
	}
}

func skipSeparators(text []byte) []byte {
	for isSpace(text[0]) || text[0] == ',' || text[0] == ':' {
		text = text[1:]
	}
	return text
}

// cut splits the first value off the inside of an array or object.
func cut(text []byte) (first Value, rest []byte) {
	for at, depth := 0, 0; ; at++ {
		switch c := text[at]; {
		case c == '"':
			at += stringLength(text[at:]) - 1
		case c == '[' || c == '{':
			depth++
		case depth == 0 && (c == ',' || c == ':' || c == ']' || c == '}' || isSpace(c)):
			return text[:at], skipSeparators(text[at:])
		case c == ']' || c == '}':
			depth--
		}
	}
}

func stringLength(text []byte) int {
	at := 1
	for ; text[at] != '"'; at++ {
		if text[at] == '\\' {
			at++
		}
	}
	return at + 1
}

// Len counts the members of an array or object.
func (v Value) Len() (n int) {
	for range v.Members() {
		n++
	}
	return n
}

// AppendText writes a decodable string without its quotes, and any other value as it is.
func (v Value) AppendText(dst []byte) []byte {
	if v.Type() != String {
		return append(dst, v...)
	}
	dst, _ = appendDecoded(dst, v[1:len(v)-1])
	return dst
}

// Spells reports whether a decodable string stands for some text.
func (v Value) Spells(text []byte) bool {
	inside := v[1 : len(v)-1]
	if len(inside) <= len(text) || bytes.IndexByte(inside, '\\') < 0 {
		return bytes.Equal(inside, text) && bytes.IndexByte(inside, '\\') < 0
	}
	var room [64]byte
	return bytes.Equal(v.AppendText(room[:0]), text)
}

// Field is the last value that has a key, or nil.
func (v Value) Field(name []byte) (found Value) {
	if v.Type() == Object {
		for key, value := range v.Members() {
			if key.Spells(name) {
				found = value
			}
		}
	}
	return found
}

// Element counts from 0, or back from -1. It is nil if there is none.
func (v Value) Element(index int) Value {
	if v.Type() != Array {
		return nil
	}
	if index < 0 {
		index += v.Len()
	}
	for _, value := range v.Members() {
		if index--; index == -1 {
			return value
		}
	}
	return nil
}

// Follow is the last value to which a path of keys and indexes leads, or nil.
func (v Value) Follow(path [][]byte) (found Value) {
	switch {
	case len(path) == 0 || v == nil:
		return v
	case v.Type() == Object:
		for key, value := range v.Members() {
			if !key.Spells(path[0]) {
				continue
			}
			if inner := value.Follow(path[1:]); inner != nil {
				found = inner
			}
		}
	case v.Type() == Array:
		if index, ok := ParseIndex(path[0]); ok {
			return v.Element(index).Follow(path[1:])
		}
	}
	return found
}

// ParseIndex reads a step of a path as the index of an element.
func ParseIndex(step []byte) (index int, ok bool) {
	step = bytes.TrimLeft(step, " \t\n\v\f\r")
	if len(step) == 0 || !isDigit(step[len(step)-1]) { // a quick test, which spares most keys the cost of Atoi's error
		return 0, false
	}
	index, err := strconv.Atoi(string(step))
	return index, err == nil && math.MinInt32 <= index && index <= math.MaxInt32
}

// AppendWithoutNulls writes a decodable value without spaces, and without the fields that are null.
func (v Value) AppendWithoutNulls(dst []byte) []byte {
	switch {
	case v.Type() == String:
		var room [64]byte
		return AppendQuoted(dst, v.AppendText(room[:0]))
	case v.Type().IsScalar():
		return append(dst, v...)
	}
	dst = append(dst, v[0])
	start := len(dst)
	for key, value := range v.Members() {
		if key != nil && value.Type() == Null {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		if key != nil {
			dst = append(key.AppendWithoutNulls(dst), ':')
		}
		dst = value.AppendWithoutNulls(dst)
	}
	return append(dst, v[len(v)-1])
}
