package rowformat

import (
	"slices"
	"unicode/utf8"

	"aurora-sql/internal/train"
)

// runFields bounds a run, so that its text is still in the nearest cache for the last column.
const runFields = 1024

// span is where a field is in the buffer.
type span struct{ start, end uint32 }

// decodeRun takes a run of plain lines. It reports false if the next line needs the careful path.
func (d *Decoder) decodeRun() bool {
	width := len(d.columns)
	if width == 0 || d.wantHeader || d.search.offset > 0 || d.ending != endsLF && d.ending != endsCRLF {
		return false
	}
	limit := min(d.runLimit, train.TargetRows-d.out.Len, max(runFields/width, 1))
	d.spans = slices.Grow(d.spans[:0], limit*width)[:limit*width]
	lines := d.splitRun(d.spans)
	if lines == 0 {
		return false
	}
	good := lines
	if !utf8.Valid(d.in.buffer[d.in.start:d.runEnd(lines)]) {
		for good = 0; utf8.Valid(d.in.buffer[d.runEnd(good):d.runEnd(good+1)]); {
			good++
		}
	}
	for i := range d.columns {
		good = d.convertColumn(i, good)
	}
	d.in.start = d.runEnd(good)
	d.out.Len += good
	d.line += int64(good)
	if good < lines {
		// The work on the lines after a fault is lost, so runs shorten while faults are frequent.
		d.out.Truncate(d.out.Len)
		d.runLimit = good + 1
		return false
	}
	d.runLimit = min(2*d.runLimit, runFields)
	return lines == limit || d.in.start == d.in.end
}

// runEnd is the position after so many lines of the run.
func (d *Decoder) runEnd(lines int) int {
	if lines == 0 {
		return d.in.start
	}
	end := int(d.spans[lines*len(d.columns)-1].end)
	for d.in.buffer[end] != '\n' { // past a closing quote and a carriage return
		end++
	}
	return end + 1
}

// splitRun finds the fields of plain lines until spans is full, and returns the number of lines.
// In a plain line, each field is a value as it stands or between quotes, or spells NULL.
func (d *Decoder) splitRun(spans []span) (lines int) {
	buffer, stops, width := d.in.buffer, d.in.stops, len(d.columns)
	delimiter, lineEnd := d.options.delimiter, d.ending.bytes()[0]
	start := d.in.start
	cursor := stopsFrom(stops, start)
	for ; len(spans) > 0; spans = spans[width:] {
		if buffer[start] == endMarker[0] && buffer[start+1] == endMarker[1] {
			return lines
		}
		for i := range spans[:width] {
			want := delimiter
			if i == width-1 {
				want = lineEnd
			}
			var stop int
			stop, cursor = cursor.next(stops)
			spans[i] = span{uint32(start), uint32(stop)}
			if buffer[stop] != want {
				if spans[i], stop = d.decoratedField(start, stop); stop < 0 || buffer[stop] != want {
					return lines
				}
				cursor = stopsFrom(stops, stop+1)
			}
			start = stop + 1
		}
		if lineEnd == '\r' {
			if buffer[start] != '\n' {
				return lines
			}
			_, cursor = cursor.next(stops)
			start++
		}
		lines++
	}
	return lines
}

// decoratedField deals with a field whose first stop does not end it. It gives the value and the
// position after the field, or -1 unless the field is \N or simply quoted.
func (d *Decoder) decoratedField(start, stop int) (value span, after int) {
	buffer, o := d.in.buffer, &d.options
	if stop != start {
		return span{}, -1
	}
	if o.Format == Text {
		if o.null != `\N` || o.delimiter == 'N' || buffer[start] != '\\' || buffer[start+1] != 'N' {
			return span{}, -1
		}
		return span{uint32(start), uint32(start + 2)}, start + 2
	}
	if buffer[start] != o.quote || o.quote == '\n' || o.quote == '\r' {
		return span{}, -1
	}
	stop, cursor := stopsFrom(d.in.stops, start+1).next(d.in.stops)
	for buffer[stop] == o.delimiter && o.delimiter != o.escape {
		stop, cursor = cursor.next(d.in.stops)
	}
	if buffer[stop] != o.quote || string(buffer[start+1:stop]) == o.null {
		return span{}, -1
	}
	return span{uint32(start + 1), uint32(stop)}, stop + 1
}
