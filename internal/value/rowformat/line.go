package rowformat

import "bytes"

// lineEnding is how lines end. The first line decides it for all.
type lineEnding uint8

const (
	endsUnknown lineEnding = iota
	endsLF
	endsCR
	endsCRLF
)

func (e lineEnding) bytes() string { return [...]string{"", "\n", "\r", "\r\n"}[e] }

// lineSearch is the progress made on a line that has not all arrived.
type lineSearch struct {
	offset  int
	inQuote bool
	breaks  int64 // line breaks within quotes, which count as lines
}

// shortLine is the length up to which an unfinished line is searched afresh once more has arrived,
// which lets it join a run.
const shortLine = 1024

// takeLine takes the next line, without its ending. The end marker sets d.ended.
func (d *Decoder) takeLine() ([]byte, error) {
	length, skip, err := d.findLineEnd()
	if err == errNeedInput { //nolint:errorlint // it is never wrapped
		if d.search.offset < shortLine {
			d.search = lineSearch{}
		}
		return nil, err
	}
	d.line += 1 + d.search.breaks
	d.search = lineSearch{}
	if err != nil {
		return nil, d.atLine(err, d.line)
	}
	line := d.in.pending()[:length]
	d.in.start += length + skip
	return line, nil
}

// findLineEnd gives the length of the next line and of its ending.
func (d *Decoder) findLineEnd() (length, skip int, err error) {
	data, search, csv := d.in.pending(), &d.search, d.options.Format == CSV
	if csv && search.offset == 0 && len(data) > 0 {
		if err := d.checkEndMarker(data); err != nil || d.ended {
			return 0, 0, err
		}
	}
	for {
		search.offset = nextStop(d.in.stops, d.in.start+search.offset) - d.in.start
		rest := data[search.offset:]
		if len(rest) == 0 {
			if d.in.atEOF {
				return len(data), 0, nil
			}
			return 0, 0, errNeedInput
		}
		step := 1
		switch {
		case csv:
			step, err = d.followQuotes(rest)
		case rest[0] == '\\':
			step, err = min(2, len(rest)), d.checkEndMarker(rest)
		}
		if err != nil || d.ended {
			return search.offset, 0, err
		}
		if !search.inQuote && (rest[0] == '\n' || rest[0] == '\r') {
			skip, err = d.checkLineEnding(rest)
			return search.offset, skip, err
		}
		search.offset += step
	}
}

// followQuotes notes the effect of the stop at the start of rest, and says how many bytes it covers.
func (d *Decoder) followQuotes(rest []byte) (step int, err error) {
	search, o := &d.search, &d.options
	if search.inQuote && rest[0] == o.escape && o.escape != o.quote {
		if len(rest) == 1 && !d.in.atEOF {
			return 0, errNeedInput
		}
		if o.escapes(rest) {
			return 2, nil
		}
	}
	if rest[0] == o.quote {
		search.inQuote = !search.inQuote
	}
	// Until it knows that lines end in a bare newline, PostgreSQL counts carriage returns.
	if search.inQuote && (rest[0] == '\n' && d.ending == endsLF || rest[0] == '\r' && d.ending != endsLF) {
		search.breaks++
	}
	return 1, nil
}

// escapes reports whether quoted CSV text starts with an escape and the byte that it protects.
func (o *Options) escapes(text []byte) bool {
	return len(text) > 1 && text[0] == o.escape && (text[1] == o.quote || text[1] == o.escape)
}

// checkLineEnding measures the line ending at the start of rest, which must be like the others.
func (d *Decoder) checkLineEnding(rest []byte) (int, error) {
	found, name, letter := endsLF, "newline", 'n'
	if rest[0] == '\r' {
		found, name, letter = endsCR, "carriage return", 'r'
		if d.ending == endsUnknown || d.ending == endsCRLF {
			if len(rest) == 1 && !d.in.atEOF {
				return 0, errNeedInput
			}
			if len(rest) > 1 && rest[1] == '\n' {
				found = endsCRLF
			}
		}
	}
	switch {
	case d.ending == endsUnknown || d.ending == found:
		d.ending = found
		return len(found.bytes()), nil
	case d.options.Format == CSV:
		return 0, formatError("unquoted %s found in data", name).WithHint("Use quoted CSV field to represent %s.", name)
	}
	return 0, formatError("literal %s found in data", name).WithHint(`Use "\%c" to represent %s.`, letter, name)
}

var (
	errMarkerCorrupt = formatError("end-of-copy marker corrupt")
	errMarkerEnding  = formatError("end-of-copy marker does not match previous newline style")
)

// checkEndMarker looks at what a backslash starts, and sets d.ended if it is the end marker.
func (d *Decoder) checkEndMarker(rest []byte) error {
	marker := endMarker
	if d.ending == endsCRLF {
		marker += "\r"
	}
	if !d.in.atEOF && len(rest) <= len(marker) && marker[:len(rest)] == string(rest) {
		return errNeedInput
	}
	if !bytes.HasPrefix(rest, []byte(endMarker)) {
		return nil
	}
	after, whole := bytes.CutPrefix(rest, []byte(marker))
	if whole && len(after) > 0 && (after[0] == '\n' || after[0] == '\r') {
		if d.ending != endsUnknown && (after[0] == '\r') != (d.ending == endsCR) {
			return errMarkerEnding
		}
		d.ended = true
		return nil
	}
	switch {
	case d.options.Format == CSV: // where it is only data
		return nil
	case bytes.HasPrefix(rest, []byte(endMarker+"\n")):
		return errMarkerEnding
	}
	return errMarkerCorrupt
}
