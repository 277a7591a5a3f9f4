package tabular

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
)

// row is a record of CSV.
type row struct {
	line   int // on which it starts
	fields []string
	quoted []bool // for each field; nil if none is
}

func (r row) isQuoted(field int) bool { return r.quoted != nil && r.quoted[field] }

// csvReader has package encoding/csv cut records into fields. That package knows no bare CR, and turns
// a quoted CRLF into LF. So it is given lines that all end in LF, and the real endings are put back.
type csvReader struct {
	parser *csv.Reader
	source recordLines
	quoted []bool
}

func newCSVReader(text io.Reader, delimiter rune) *csvReader {
	c := &csvReader{source: recordLines{lines: newLines(text)}}
	c.parser = newParser(&c.source, delimiter)
	return c
}

func newParser(text io.Reader, delimiter rune) *csv.Reader {
	parser := csv.NewReader(text)
	parser.Comma, parser.FieldsPerRecord, parser.ReuseRecord = delimiter, -1, true
	parser.TrimLeadingSpace = !unicode.IsSpace(delimiter) // or it would swallow empty fields
	return parser
}

// next returns a row that is valid until the next call, without the spaces around its unquoted fields. It can go on
// after a BadRecord.
func (c *csvReader) next() (row, error) {
	c.source.startRecord()
	fields, err := c.parser.Read()
	r := row{line: c.source.firstLine, fields: fields}
	if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
		r, err = c.withQuotesAsText(r, malformed)
	} else if err == nil && bytes.IndexByte(c.source.raw, '"') >= 0 {
		c.markQuoted(&r, c.parser, r.line)
		c.source.restoreEndings(fields)
	}
	for i, field := range r.fields {
		if !r.isQuoted(i) {
			r.fields[i] = strings.TrimSpace(field)
		}
	}
	return r, err
}

// markQuoted notes which fields start with a quote. The record starts on the parser's line of the given number.
func (c *csvReader) markQuoted(r *row, parser *csv.Reader, firstLine int) {
	c.quoted = c.quoted[:0]
	for i := range r.fields {
		line, column := parser.FieldPos(i)
		c.quoted = append(c.quoted, bytes.HasPrefix(c.source.raw[c.source.starts[line-firstLine]+column-1:], []byte(`"`)))
	}
	r.quoted = c.quoted
}

// withQuotesAsText reads a line such as `5" disk,2`, in which a quote can only be part of a value.
func (c *csvReader) withQuotesAsText(r row, malformed *csv.ParseError) (row, error) {
	text, isOneLine := strings.TrimRight(string(c.source.raw), "\r\n"), len(c.source.starts) == 1
	switch isBare := errors.Is(malformed, csv.ErrBareQuote); {
	case c.source.ended:
		return row{line: r.line}, badRecordf("line %d: a quote is never closed", r.line)
	case isOneLine && isBare:
		lazy := newParser(strings.NewReader(text+"\n"), c.parser.Comma)
		lazy.LazyQuotes = true
		if fields, err := lazy.Read(); err == nil && !strings.HasSuffix(fields[len(fields)-1], "\n") {
			r.fields = fields
			c.markQuoted(&r, lazy, 1)
			return r, nil
		}
	case isOneLine && c.parser.Comma == '\t': // much TSV has no quoting
		r.fields = strings.Split(text, "\t")
		return r, nil
	case !isBare:
		return row{line: r.line}, badRecordf(`line %d: text or a space follows a closing quote; write a quote inside quotes as ""`, malformed.Line)
	}
	return row{line: r.line}, badRecordf(`line %d: a value has a quote in it; put the value in quotes, and write that one as ""`, malformed.Line)
}

// recordLines gives the parser one line at a time, so that it never reads ahead, and keeps the lines of its record.
type recordLines struct {
	lines  *lines
	unread []byte
	buffer []byte
	ended  bool

	firstLine int
	raw       []byte // the record as it was written
	starts    []int  // of its lines in raw
}

func (s *recordLines) startRecord() { s.raw, s.starts = s.raw[:0], s.starts[:0] }

func (s *recordLines) Read(dst []byte) (int, error) {
	if len(s.unread) == 0 {
		if err := s.takeLine(); err != nil {
			return 0, err
		}
	}
	n := copy(dst, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *recordLines) takeLine() error {
	line, err := s.lines.next()
	if s.ended = errors.Is(err, io.EOF); err != nil {
		return err
	}
	if len(s.starts) == 0 {
		s.firstLine, line = s.lines.count, bytes.TrimPrefix(line, []byte("\ufeff")) // in concatenated files, each may have a byte order mark
	}
	text := bytes.TrimRight(line, "\r\n")
	if len(s.starts) > 0 || len(text) > 0 { // the parser skips an empty line between records
		s.starts, s.raw = append(s.starts, len(s.raw)), append(s.raw, line...)
	}
	if len(s.raw) > maxRecord {
		return Faultf("line %d: a quote is not closed within %d MiB", s.firstLine, maxRecord>>20)
	}
	s.buffer = append(append(s.buffer[:0], text...), '\n')
	s.unread = s.buffer
	return nil
}

// restoreEndings gives each line break in the fields the form that it has in the input.
func (s *recordLines) restoreEndings(fields []string) {
	line := 0
	for i, field := range fields {
		if !strings.Contains(field, "\n") {
			continue
		}
		parts := strings.Split(field, "\n")
		for p := range len(parts) - 1 {
			written := s.raw[s.starts[line]:s.starts[line+1]]
			parts[p] += string(written[len(bytes.TrimRight(written, "\r\n")):])
			line++
		}
		fields[i] = strings.Join(parts, "")
	}
}

func (r row) clone() row { return row{r.line, slices.Clone(r.fields), slices.Clone(r.quoted)} }
