package rowformat

import "bytes"

// These let others read CSV by the rules of COPY, but a record at a time, and with no end marker.

// RecordLength measures the CSV record that a text begins with, up to the first line ending that is not quoted, or else the
// end of the text.
func (o *Options) RecordLength(text []byte) int {
	line := text
	if end := bytes.IndexByte(line[:min(len(line), shortLine)], '\n'); end >= 0 {
		line = bytes.TrimSuffix(line[:end], []byte("\r"))
	}
	if len(line) <= shortLine && bytes.IndexByte(line, o.quote) < 0 && bytes.IndexByte(line, '\r') < 0 {
		return len(line)
	}
	inQuote := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inQuote && c == o.escape && o.escapes(text[i:]):
			i++
		case c == o.quote:
			inQuote = !inQuote
		case !inQuote && (c == '\n' || c == '\r'):
			return i
		}
	}
	return len(text)
}

// Record is what remains to be read of one CSV record. It keeps its memory from one to the next.
type Record struct {
	options  *Options
	rest     []byte
	hasMore  bool
	unquoted []byte
}

// Reset begins a record, which has at least one field.
func (r *Record) Reset(options *Options, text []byte) {
	r.options, r.rest, r.hasMore = options, text, true
}

// HasMore reports whether a field remains.
func (r *Record) HasMore() bool { return r.hasMore }

// Next reads a field. Its value is valid until the next call.
func (r *Record) Next() (value []byte, isNull bool, err error) {
	o, length := r.options, 0
	for length < len(r.rest) && r.rest[length] != o.delimiter && r.rest[length] != o.quote {
		length++
	}
	if value = r.rest[:length]; length < len(r.rest) && r.rest[length] == o.quote {
		r.unquoted, length, err = o.unquote(r.unquoted[:0], r.rest)
		value = r.unquoted
	}
	isNull = string(r.rest[:length]) == o.null
	r.rest, r.hasMore = r.rest[min(length+1, len(r.rest)):], length < len(r.rest)
	return value, isNull, err
}

// Quote is the character that quotes a CSV field.
func (o *Options) Quote() byte { return o.quote }
