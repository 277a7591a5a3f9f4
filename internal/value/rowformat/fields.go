package rowformat

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"aurora-sql/internal/value/codec"
)

// field is a value of one row, unescaped.
type field struct {
	data []byte
	null bool
}

// decodeLine is the slow path: it decodes one line, whatever is in it.
func (d *Decoder) decodeLine() error {
	line, err := d.takeLine()
	switch {
	case err != nil:
		return err
	case d.wantHeader:
		d.wantHeader = false
		return d.checkHeader(line)
	case d.ended && len(line) == 0:
		return nil
	}
	return d.endRow(line, d.convertLine(line))
}

// checkEncoding names the client's own byte if the line was converted from another character set.
func (d *Decoder) checkEncoding(line []byte) error {
	return cmp.Or(d.options.Charset.Check(line), codec.CheckEncoding(line))
}

func (d *Decoder) checkHeader(line []byte) error {
	if err := d.checkEncoding(line); err != nil {
		return d.atLine(err, d.line)
	}
	if !d.options.matchHeader {
		return nil
	}
	count, err := d.split(line)
	if err != nil {
		return err
	}
	if count != len(d.columns) {
		return d.inLine(formatError("wrong number of fields in header line: got %d, expected %d", count, len(d.columns)), line)
	}
	const mismatch = "column name mismatch in header line field %d: got "
	for i, column := range d.columns {
		if d.fields[i].null {
			return d.inLine(formatError(mismatch+`null value ("%s"), expected "%s"`, i+1, d.options.null, column.Name), line)
		}
		if name := d.fields[i].data; string(name) != column.Name {
			return d.inLine(formatError(mismatch+`"%s", expected "%s"`, i+1, name, column.Name), line)
		}
	}
	return nil
}

// convertLine appends a value to each column, until it meets a fault.
func (d *Decoder) convertLine(line []byte) error {
	if err := d.checkEncoding(line); err != nil {
		return d.atLine(err, d.line)
	}
	count, err := d.split(line)
	if err != nil {
		return err
	}
	if count > len(d.columns) && (len(d.columns) > 0 || len(line) > 0) {
		return d.inLine(formatError("extra data after last expected column"), line)
	}
	for i, v := range d.out.Columns {
		if i == count {
			return d.inLine(formatError(`missing data for column "%s"`, d.columns[i].Name), line)
		}
		f := d.fields[i]
		if f.null && !flag(d.options.forceNotNull, i) ||
			!f.null && flag(d.options.forceNull, i) && string(f.data) == d.options.null {
			v.AppendNull()
		} else if err := d.parsers[i](v, f.data); err != nil {
			return d.inColumn(err, i, f.data)
		}
	}
	return nil
}

// split counts the fields of a line, and keeps in d.fields those for which there are columns.
func (d *Decoder) split(line []byte) (count int, err error) {
	// Unescaping never lengthens a field, so this buffer will not move.
	d.fields, d.unescaped = d.fields[:0], slices.Grow(d.unescaped[:0], len(line))
	for rest := line; ; rest = rest[1:] {
		start, length := len(d.unescaped), 0
		if d.options.Format == CSV {
			d.unescaped, length, err = d.options.unquote(d.unescaped, rest)
		} else {
			d.unescaped, length, err = d.options.unescape(d.unescaped, rest)
		}
		null := string(rest[:length]) == d.options.null
		if err != nil && !null {
			return 0, d.inLine(err, line)
		}
		if count++; count <= len(d.columns) {
			d.fields = append(d.fields, field{d.unescaped[start:], null})
		}
		if rest = rest[length:]; len(rest) == 0 {
			return count, nil
		}
	}
}

// unquote appends the value of the CSV field that starts text, and gives the field's length.
func (o *Options) unquote(dst, text []byte) (value []byte, length int, err error) {
	inQuote := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == o.delimiter && !inQuote:
			return dst, i, nil
		case inQuote && c == o.escape && o.escapes(text[i:]):
			i++
			dst = append(dst, text[i])
		case c == o.quote:
			inQuote = !inQuote
		default:
			dst = append(dst, c)
		}
	}
	if inQuote {
		err = formatError("unterminated CSV quoted field")
	}
	return dst, len(text), err
}

// unescape is unquote for the text format.
func (o *Options) unescape(dst, text []byte) (value []byte, length int, err error) {
	start, suspect := len(dst), false
	for length < len(text) && text[length] != o.delimiter {
		c := text[length]
		if c == '\\' {
			if length == len(text)-1 {
				length++
				break
			}
			var size int
			c, size = escapedByte(text[length+1:])
			length += size
			suspect = suspect || c == 0 || c >= 0x80
		}
		dst = append(dst, c)
		length++
	}
	if suspect {
		err = codec.CheckEncoding(dst[start:])
	}
	return dst, length, err
}

// escapedByte reads what follows a backslash.
func escapedByte(text []byte) (c byte, size int) {
	if c, size = readCode(text, "01234567", 3); size > 0 {
		return c, size
	}
	if digits, ok := bytes.CutPrefix(text, []byte("x")); ok {
		if c, size = readCode(digits, "0123456789abcdef", 2); size > 0 {
			return c, size + 1
		}
	}
	if i := strings.IndexByte(escapeLetters, text[0]); i >= 0 {
		return controlCharacters[i], 1
	}
	return text[0], 1
}

// readCode reads a number of at most limit digits, and keeps its low byte.
func readCode(text []byte, digits string, limit int) (code byte, size int) {
	for _, c := range text[:min(limit, len(text))] {
		if c >= 'A' {
			c |= 'a' - 'A'
		}
		value := strings.IndexByte(digits, c)
		if value < 0 {
			break
		}
		code = code*byte(len(digits)) + byte(value)
		size++
	}
	return code, size
}
