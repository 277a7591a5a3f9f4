package stream

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
)

// ReadTrain reads the next train of some stored columns, and gives those that were added later their defaults.
func ReadTrain(reader *commitlog.Reader, slots []int, relation *catalog.Relation) (train.Train, error) {
	stored, err := reader.Next()
	if err != nil {
		return train.Train{}, err
	}
	t := *stored
	for i, slot := range slots {
		if column := relation.InSlot(slot); column >= 0 && reader.Lacks(slot) && err == nil {
			err = backfill(&t, i, relation.Columns[column])
		}
	}
	return t, err
}

// backfill gives a train that was stored before a column was added the default that the column had then.
func backfill(t *train.Train, at int, column catalog.Column) error {
	if column.Backfill == nil {
		return nil
	}
	value, err := codec.ParseBinary(column.Type, column.Backfill)
	if err != nil {
		return err
	}
	t.Columns = slices.Clone(t.Columns)
	t.Columns[at] = train.NewVector(t.Columns[at].Type)
	for range t.Len {
		t.Columns[at].AppendValue(value)
	}
	return nil
}

// HasRowsBetween reports whether a commit at or after one position and before another added rows, or may have.
func (s *Stream) HasRowsBetween(from, before int64) bool {
	reader := s.stored.NewReader(from, nil)
	defer reader.Close()
	for {
		if _, ok, err := reader.Peek(before - 1); err != nil || !ok {
			return err != nil
		}
		if t, err := reader.Next(); err != nil || t.Len > 0 {
			return true
		}
	}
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
