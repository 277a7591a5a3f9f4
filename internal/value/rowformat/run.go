package rowformat

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"aurora-sql/internal/value/train"
)

// runFields bounds a run, so that its text is still in the nearest cache for the last column.
const runFields = 1024

// run is some plain lines, in which each field is a value as it stands or between quotes, or spells NULL.
type run struct {
	lines   int
	isStuck bool // the next line is not plain
	// A field lies between two neighbours in bounds, exclusive. The first of those is at
	// line*lineStep + column*columnStep. Before the start of the buffer, it wraps round.
	bounds               []uint32
	lineStep, columnStep int
}

// decodeRun is the fast path: it decodes a run. It reports false if the next line needs the slow path.
func (d *Decoder) decodeRun() bool {
	width := len(d.columns)
	if width == 0 || d.wantHeader || d.search.offset > 0 || d.ending != endsLF && d.ending != endsCRLF {
		return false
	}
	limit := min(d.runLimit, train.TargetRows-d.out.Len, max(runFields/width, 1))
	room := (limit+2)*(width+1) + 2*blockSize // also enough for one line of quoted fields, at three stops each
	d.stops = append(slices.Grow(d.stops[:0], room), uint32(d.in.start)-1)
	d.stops = d.stops[:1+listStops(d.stops[1:room], d.in.stops[:d.in.end/blockSize+1], d.in.start)]
	if !d.splitUnquoted(limit) {
		d.splitQuoted(limit)
	}
	lines := d.run.lines
	good := lines
	if !d.in.isASCII && !utf8.Valid(d.in.buffer[d.in.start:d.runEnd(lines)]) {
		for good = 0; utf8.Valid(d.in.buffer[d.runEnd(good):d.runEnd(good+1)]); {
			good++
		}
	}
	for i := 0; i < width && good > 0; i++ {
		good = d.convertColumn(i, good)
	}
	d.in.start = d.runEnd(good)
	d.out.Len += good
	d.line += int64(good)
	if good < lines || d.run.isStuck {
		// The work on the lines after a fault is lost, so runs shorten while faults are frequent.
		d.out.Truncate(d.out.Len)
		d.runLimit = good + 1
		return false
	}
	d.runLimit = min(2*d.runLimit, runFields)
	return lines > 0
}

// runEnd is the position after so many lines of the run.
func (d *Decoder) runEnd(lines int) int {
	if lines == 0 {
		return d.in.start
	}
	end := int(d.run.bounds[(lines-1)*d.run.lineStep+(len(d.columns)-1)*d.run.columnStep+1])
	for d.in.buffer[end] != '\n' { // past a closing quote and a carriage return
		end++
	}
	return end + 1
}

// splitUnquoted finds a run whose stops all end fields, and so serve as its bounds. It need not look at each stop: if
// the lines end at the right ones, it is enough to count the delimiters.
func (d *Decoder) splitUnquoted(limit int) bool {
	buffer, stops, width, ending := d.in.buffer, d.stops, len(d.columns), d.ending.bytes()
	step := width + len(ending) - 1
	for len(stops) > 1 && int(stops[len(stops)-1]) >= d.in.end {
		stops = stops[:len(stops)-1]
	}
	lines := min(limit, (len(stops)-1)/step)
	mayBeMarker := width == 1 || width == 2 && strings.IndexByte(endMarker, d.options.delimiter) >= 0
	for at := step; at <= lines*step; at += step {
		end := stops[at]
		if buffer[end] != '\n' || len(ending) > 1 && (end == 0 || buffer[end-1] != '\r') ||
			mayBeMarker && d.isAtEndMarker(stops[at-step]+1) {
			return false
		}
	}
	d.run = run{lines: lines, bounds: stops, lineStep: step, columnStep: 1}
	return lines > 0 && bytes.Count(buffer[d.in.start:stops[lines*step]], []byte{d.options.delimiter}) == lines*(width-1)
}

func (d *Decoder) isAtEndMarker(start uint32) bool {
	return d.in.buffer[start] == endMarker[0] && d.in.buffer[start+1] == endMarker[1]
}

// Instead of a number of stops, a split may give these.
const (
	tooFewStops = 0
	notPlain    = -1
)

// splitQuoted finds a run field by field, allowing for \N and simple quotes.
func (d *Decoder) splitQuoted(limit int) {
	step := 2 * len(d.columns)
	d.bounds = slices.Grow(d.bounds[:0], limit*step)[:limit*step]
	d.run = run{bounds: d.bounds, lineStep: step, columnStep: 2}
	for stops := d.stops; d.run.lines < limit; d.run.lines++ {
		taken := d.splitLine(d.bounds[d.run.lines*step:][:step], stops)
		if taken <= tooFewStops {
			d.run.isStuck = taken == notPlain
			return
		}
		stops = stops[taken:]
	}
}

// splitLine finds the fields of the line after the first stop, and returns how many stops it has.
func (d *Decoder) splitLine(bounds, stops []uint32) (taken int) {
	buffer, ending := d.in.buffer, d.ending.bytes()
	if d.isAtEndMarker(stops[0] + 1) {
		return notPlain
	}
	for i := 0; i < len(bounds); i += 2 {
		want := d.options.delimiter
		if i == len(bounds)-2 {
			want = ending[0]
		}
		if taken++; taken >= len(stops) {
			return tooFewStops
		}
		before, end := stops[taken-1], stops[taken]
		if bounds[i], bounds[i+1] = before, end; buffer[end] == want {
			continue
		}
		if end != before+1 {
			return d.unexpectedByte(end)
		}
		inner, after := d.quotedField(bounds[i:i+2], stops[taken:])
		if inner <= tooFewStops {
			return inner
		}
		if taken += inner; taken >= len(stops) {
			return tooFewStops
		}
		if buffer[after] != want {
			return d.unexpectedByte(after)
		}
	}
	switch {
	case len(ending) == 1:
		return taken
	case taken+1 >= len(stops):
		return tooFewStops
	case buffer[stops[taken]+1] != '\n':
		return d.unexpectedByte(stops[taken] + 1)
	}
	return taken + 1
}

// unexpectedByte is the outcome for an unexpected byte, which may only be the end of the input so far.
func (d *Decoder) unexpectedByte(position uint32) int {
	if int(position) == d.in.end {
		return tooFewStops
	}
	return notPlain
}

// quotedField finds the bounds of a field that starts with a stop. It returns the number of stops in
// the field, and the position after it.
func (d *Decoder) quotedField(bounds, stops []uint32) (inner int, after uint32) {
	buffer, o, start := d.in.buffer, &d.options, stops[0]
	if o.Format == Text && o.null == `\N` && o.delimiter != 'N' && buffer[start] == '\\' && buffer[start+1] == 'N' {
		bounds[1] = start + 2
		return 1, start + 2
	}
	if o.Format == Text || buffer[start] != o.quote || o.quote == '\n' || o.quote == '\r' {
		return d.unexpectedByte(start), 0
	}
	for i, stop := range stops[1:] {
		switch {
		case buffer[stop] == o.delimiter && o.delimiter != o.escape:
		case buffer[stop] != o.quote || string(buffer[start+1:stop]) == o.null:
			return d.unexpectedByte(stop), 0
		default:
			bounds[0], bounds[1] = start, stop
			return i + 2, stop + 1
		}
	}
	return tooFewStops, 0
}
