package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
)

// lastLine is the last record of a text file that has been dealt with. Reading resumes at its start, to see that it is
// still the same.
type lastLine struct {
	Offset   int64 `json:"offset"`
	Line     int64 `json:"line"`
	Length   int   `json:"length"` // 0 if it was too long
	Rejected bool  `json:"rejected,omitempty"`
	// Header is how many bytes come before the file's first record.
	Header int64 `json:"header,omitempty"`
}

var errExtended = sqlerr.New(sqlerr.DataException, "the line has been extended since its start was read as a row").
	WithHint("Write a file under a hidden name and then rename it, or raise the option settle.")

// lineReader reads the records of a text file.
type lineReader struct {
	*reading
	in     *format.Splitter
	decode decodeFunc
	// These are added to the splitter's places, if part of the file has been left out.
	offsetShift, lineShift int64
	unpacked               salvage // unused unless the file is compressed
}

// salvage has what can be decompressed of a damaged file end as a whole one does, so that its last records are not held back.
type salvage struct {
	io.Reader
	size   int64 // so far
	damage error
}

func (s *salvage) Read(buffer []byte) (int, error) {
	n, err := s.Reader.Read(buffer)
	if s.size += int64(n); err != nil && !errors.Is(err, io.EOF) {
		s.damage, err = err, io.EOF
	}
	return n, err
}

func readLines(ctx context.Context, r *reading) error {
	text, repeated, err := r.resumeLines()
	if err != nil {
		return err
	}
	l := &lineReader{reading: r, unpacked: salvage{Reader: text}}
	if r.codec != nil {
		text = &l.unpacked
	}
	if l.in, l.decode, err = openLines(r.spec, text); err != nil {
		return err
	}
	for ; ; repeated-- {
		record, fault := l.in.Next()
		switch {
		case errors.Is(fault, io.EOF) && l.unpacked.damage == nil:
			return nil
		case fault != nil && !l.in.SkipTooLong():
			r.stoppedAt = l.in.Line() + l.lineShift
			return cmp.Or(l.unpacked.damage, fault)
		case repeated > 1:
			err = ctx.Err()
		case repeated == 1:
			err = l.revisit(ctx, record)
		default:
			err = l.take(ctx, record, fault, 1)
		}
		if err != nil {
			return err
		}
	}
}

// resumeLines gives a text that begins with some records which have been dealt with, and says how many. It leaves out all
// but the last of them where it can.
func (r *reading) resumeLines() (text io.Reader, repeated int64, err error) {
	last, name := r.progress.Last, r.spec.Options.Text("format")
	if r.progress.Records == 0 || r.codec != nil || name == "json" && r.mayBeInArray(last.Offset) {
		text, err = r.unpacked()
		return text, r.progress.Records, err
	}
	// The mark keeps the first bytes of the record from being taken for one.
	var header io.Reader = strings.NewReader(format.ByteOrderMark)
	if name == "csv" && last.Header > 0 {
		header = io.NewSectionReader(r, 0, last.Header)
	}
	return io.MultiReader(header, r.from(last.Offset)), 1, nil
}

func (r *reading) mayBeInArray(offset int64) bool {
	start := max(offset-256, 0)
	before, _ := io.ReadAll(io.NewSectionReader(r, start, offset-start)) // r keeps a failure
	before = bytes.TrimSpace(before)
	return len(before) == 0 || bytes.ContainsAny(before[len(before)-1:], "[,")
}

// revisit looks again at the last record that was dealt with, whose writer may not have finished it then.
func (l *lineReader) revisit(ctx context.Context, record []byte) error {
	last := l.progress.Last
	l.offsetShift, l.lineShift = last.Offset-l.in.Offset(), last.Line-l.in.Line()
	switch {
	case len(record) <= last.Length:
		return nil
	case last.Rejected:
		return l.take(ctx, record, nil, 0)
	}
	l.reject(last.Line, record, errExtended)
	l.progress.Last.Length = len(record)
	return nil
}

// take passes on a record, or rejects it if it has a fault, and counts it as so many more.
func (l *lineReader) take(ctx context.Context, record []byte, fault error, count int64) error {
	last := lastLine{Offset: l.in.Offset() + l.offsetShift, Line: l.in.Line() + l.lineShift, Length: len(record), Header: l.progress.Last.Header}
	if l.progress.Records == 0 {
		last.Header = last.Offset
	}
	// Only JSON shows by itself whether a record is whole.
	cutShort := l.mayBeCutShort(record, last.Offset)
	if l.stoppedAt = last.Line; cutShort != nil && l.spec.Options.Text("format") != "json" {
		return cutShort
	}
	if err := l.moveTo(last.Line); err != nil {
		return err
	}
	if fault == nil {
		fault = l.decode(ctx, record, l.rows)
	}
	switch {
	case fault == nil:
	case cutShort != nil:
		return cutShort
	default:
		l.reject(last.Line, record, fault)
		last.Rejected = true
	}
	l.progress.Last = last
	return l.advance(count)
}

// mayBeCutShort gives the reason if a record is the last of a text that may not be whole, and no line ending shows that the
// record is. Such an ending, of up to two bytes, shows nothing for JSON of several lines.
func (l *lineReader) mayBeCutShort(record []byte, offset int64) error {
	size, reason := l.unpacked.size, l.unpacked.damage
	if l.codec == nil && !l.isSettled {
		size, reason = l.size, errUnfinished
	}
	unread := size - offset - int64(len(record))
	if reason == nil || unread > 2 || unread > 0 && (l.spec.Options.Text("format") != "json" || !bytes.Contains(record, []byte("\n"))) {
		return nil
	}
	return reason
}
