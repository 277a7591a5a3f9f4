package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxRecord stops an unclosed quote from taking an endless input into memory.
const maxRecord = 64 << 20

// splitter cuts text into records of fields. Package encoding/csv knows no bare CR, and either refuses
// a quote inside a field or lets an unclosed one swallow the file.
type splitter struct {
	in        *bufio.Reader
	delimiter rune
	line      int // the lines that have ended
	afterCR   bool
	field     []byte
	fields    []string
}

// read gives the next character, with every kind of line end as \n.
func (s *splitter) read() (rune, error) {
	r, _, err := s.in.ReadRune()
	if r == '\n' && s.afterCR {
		r, _, err = s.in.ReadRune()
	}
	if s.afterCR = r == '\r'; r == '\r' || r == '\n' {
		s.line++
		return '\n', err
	}
	return r, err
}

// next lends the fields of a record, without the space around them, and says on which line it starts.
func (s *splitter) next() (fields []string, line int, err error) {
	s.fields, line = s.fields[:0], s.line+1
	for end := s.delimiter; end == s.delimiter; {
		var field string
		field, end, err = s.readField(line)
		if errors.Is(err, io.EOF) && (len(s.fields) > 0 || field != "") {
			return append(s.fields, field), line, nil
		} else if err != nil {
			return nil, line, err
		}
		s.fields = append(s.fields, field)
	}
	return s.fields, line, nil
}

func (s *splitter) readField(line int) (field string, end rune, err error) {
	s.field = s.field[:0]
	return s.readRest(line)
}

// readRest adds to the field until that ends.
func (s *splitter) readRest(line int) (field string, end rune, err error) {
	for {
		switch end, err = s.read(); {
		case err != nil || end == s.delimiter || end == '\n':
			return strings.TrimRightFunc(string(s.field), unicode.IsSpace), end, err
		case len(s.field) == 0 && end == '"':
			return s.readQuoted(line)
		case len(s.field) > maxRecord:
			return "", 0, Faultf("line %d is longer than 64 MiB", line)
		case len(s.field) > 0 || !unicode.IsSpace(end) && end != '\ufeff': // each of some joined files may have a BOM
			s.field = utf8.AppendRune(s.field, end)
		}
	}
}

func (s *splitter) readQuoted(line int) (field string, end rune, err error) {
	for {
		end, err = s.read()
		if errors.Is(err, io.EOF) || len(s.field) > maxRecord {
			return "", 0, Faultf("line %d: a quote is never closed", line)
		} else if err != nil {
			return "", 0, err
		}
		if end == '"' {
			if end, err = s.read(); err != nil || end != '"' {
				break
			}
		}
		s.field = utf8.AppendRune(s.field, end)
	}
	var gap []byte
	for ; err == nil && end != s.delimiter && end != '\n'; end, err = s.read() {
		switch gap = utf8.AppendRune(gap, end); {
		case unicode.IsSpace(end) && len(gap) <= maxRecord:
		case s.delimiter == '\t' && !bytes.ContainsAny(s.field, "\t\n\""): // much TSV has no quoting, so the quotes were text
			s.field = fmt.Appendf(nil, `"%s"%s`, s.field, gap)
			return s.readRest(line)
		default:
			return "", 0, Faultf(`line %d: text follows a closing quote; write a quote inside quotes as ""`, s.line+1)
		}
	}
	return string(s.field), end, err
}
