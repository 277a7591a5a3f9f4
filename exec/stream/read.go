package stream

import (
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

// HasRowsBetween reports whether a commit at or after one position and before another added rows, or may have. If the
// log cannot be read, it also says why.
func (s *Stream) HasRowsBetween(from, before int64) (has bool, err error) {
	if from >= before {
		return false, nil
	}
	reader := s.stored.NewReader(from, nil)
	defer reader.Close()
	for !has && err == nil {
		var ok bool
		if _, ok, err = reader.Peek(before - 1); err == nil && !ok {
			return false, nil
		} else if err == nil {
			var t *train.Train
			t, err = reader.Next()
			has = err == nil && t.Len > 0
		}
	}
	if sqlerr.Is(err, sqlerr.SnapshotTooOld) { // they have been trimmed
		return true, nil
	}
	return true, err
}

// FirstRowsBetween finds the first commit with rows at or after one position and before another, or gives
// that other. If the log cannot be read it gives the earlier of the two.
func (s *Stream) FirstRowsBetween(from, before int64) int64 {
	reader := s.stored.NewReader(from, nil)
	defer reader.Close()
	for {
		stamp, ok, err := reader.Peek(before - 1)
		if err != nil {
			return min(from, before)
		} else if !ok {
			return before
		}
		if t, err := reader.Next(); err != nil || t.Len > 0 {
			return stamp.Position
		}
	}
}

// Backlog is what a stream has after some position.
type Backlog struct {
	Rows  int64
	since int64 // the time of the first commit, or never
}

// Age is how long the oldest commit has been waiting, or 0 if there is none.
func (b Backlog) Age(now int64) int64 { return now - min(b.since, now) }

// Backlogs caches backlogs, since many queries may stand at one position. It is for one goroutine and one instant.
type Backlogs map[streamPosition]Backlog

type streamPosition struct {
	stream   *Stream
	position int64
}

// After gives a stream's backlog after a position.
func (known Backlogs) After(s *Stream, position int64) Backlog {
	if s.stored.Last().Position <= position {
		return Backlog{since: saturating.Never}
	}
	b, ok := known[streamPosition{s, position}]
	if !ok {
		b = Backlog{s.stored.RowsAfter(position), saturating.Never}
		reader := s.stored.NewReader(max(position+1, s.stored.First()), nil)
		defer reader.Close()
		if stamp, ok, _ := reader.Peek(saturating.Never); ok { // the scan itself will meet any error
			b.since = stamp.Time
		}
		known[streamPosition{s, position}] = b
	}
	return b
}
