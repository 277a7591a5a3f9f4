package json

import (
	"bytes"
	"context"
	"io"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
)

// NewSplitter cuts a stream into values of up to limit bytes. They may be one to a line, run together or pretty-printed. An
// array at the top, however large, gives its elements.
//
// What is not JSON is given as a message too, up to the next line that may begin another, so that one bad line spoils no
// others. Within an array there is no such place, and the splitter fails.
func NewSplitter(source io.Reader, limit int) *format.Splitter {
	c := &cutter{scanner: scanner{isLenient: true}}
	return format.NewSplitter(source, limit, c.cut)
}

// NewReader reads the objects of a stream that NewSplitter can cut.
func NewReader(source io.Reader, limit int, columns []format.Column, settings format.Settings) *format.Reader {
	return &format.Reader{Splitter: NewSplitter(source, limit), Decoder: objectDecoder{NewDecoder(columns, settings)}}
}

type objectDecoder struct{ *Decoder }

func (d objectDecoder) Decode(_ context.Context, message []byte, into *format.Rows) error {
	return d.DecodeObject(message, into)
}

type cutter struct {
	scanner
	place  place
	indent int  // of the line, or of as much of it as has been passed
	inLine bool // the indentation is over
}

// place says what a cutter has last passed.
type place uint8

const (
	outsideArray place = iota
	afterBracket
	afterElement
	afterComma
)

// longestToken is more than the scanner looks ahead of a fault that it reports.
const longestToken = 16

var errUnfinished = diagnose([]byte("["))

func (c *cutter) cut(data []byte, atEOF bool) (message []byte, used int, err error) {
	c.text = data[:len(data)+format.Padding]
	switch first := c.text[0]; {
	case len(data) == 0 && atEOF && c.place != outsideArray:
		return nil, 0, errUnfinished
	case len(data) == 0:
		return nil, 0, nil
	case isSpace(first):
		return nil, c.passSpaces(), nil
	case c.place == outsideArray && first == '[':
		c.place = afterBracket
	case c.place == outsideArray:
		used = c.topLevelEnd(data, atEOF)
		return c.take(data, used), used, nil
	case first == ']' && c.place != afterComma:
		c.place = outsideArray
	case first == ',' && c.place == afterElement:
		c.place = afterComma
	case c.place == afterElement:
		return nil, 0, sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type json").
			WithDetail(`Expected "," or "]" after an element of the array.`)
	default:
		return c.element(data, atEOF)
	}
	c.inLine = true
	return nil, 1, nil
}

func (c *cutter) take(data []byte, size int) []byte {
	if size == 0 {
		return nil
	}
	c.inLine = true
	return bytes.TrimRight(data[:size], "\r\n")
}

func (c *cutter) passSpaces() (at int) {
	for ; isSpace(c.text[at]); at++ {
		if c.text[at] == '\n' {
			c.indent, c.inLine = 0, false
		} else if !c.inLine {
			c.indent++
		}
	}
	return at
}

// mayBeCutShort reports whether what the scanner has said might change with more data.
func mayBeCutShort(end int, data []byte, atEOF bool) bool {
	return !atEOF && max(end, ^end)+longestToken > len(data)
}

func (c *cutter) element(data []byte, atEOF bool) (message []byte, used int, err error) {
	end := c.valueEnd(0, 1)
	switch {
	case mayBeCutShort(end, data, atEOF):
		return nil, 0, nil
	case end < 0:
		shown := bytes.ToValidUTF8(data[:min(^end+longestToken, len(data))], []byte("?"))
		return nil, ^end, diagnose(append([]byte("[0,"), shown...))
	}
	c.place = afterElement
	return c.take(data, end), end, nil
}

// topLevelEnd finds the end of a message that is in no array, or gives 0 if it needs more data.
func (c *cutter) topLevelEnd(data []byte, atEOF bool) int {
	end := c.valueEnd(0, 0)
	next := end
	for next >= 0 && c.text[next] != '\n' && isSpace(c.text[next]) {
		next++
	}
	switch {
	case mayBeCutShort(next, data, atEOF):
		return 0
	case next == len(data), next >= 0 && (c.text[next] == '\n' || c.text[next] == '{' && c.text[0] == '{'):
		return end
	}
	return c.malformedEnd(data, atEOF)
}

// malformedEnd finds the next line that is no part of a malformed message. The lines within a pretty-printed object are
// indented further than its first, or close it.
func (c *cutter) malformedEnd(data []byte, atEOF bool) int {
	for at := 0; ; {
		length := bytes.IndexByte(data[at:], '\n')
		if length < 0 {
			break
		}
		end := at + length
		if at = skipSpaces(c.text, end); at == len(data) {
			break
		}
		indent := at - bytes.LastIndexByte(data[:at], '\n') - 1
		if data[0] != '{' || indent <= c.indent && data[at] != '}' && data[at] != ']' {
			return end
		}
	}
	if atEOF {
		return len(data)
	}
	return 0
}
