package pipeline

import (
	"cmp"
	"slices"

	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/value/train"
)

// pushHistory pushes all that the stream has up to a position, and then what a transaction adds to that.
func (s *scan) pushHistory(position int64) error {
	if s.reader, s.hasRead = s.newReader(), true; s.set.frozen {
		s.reader.Freeze(s.erasures)
	}
	if err := s.pushUpTo(position); err != nil || s.writes == nil {
		return err
	}
	if s.written == nil {
		return s.writes.EachDerived(s.progress.began.Time, s.pushPast)
	}
	s.reader.Close()
	s.reader, s.written = s.written, nil
	return s.pushUpTo(saturating.Never)
}

func (s *scan) pushUpTo(position int64) error {
	for !s.node.Finished() {
		if ok, err := s.peek(position); err != nil || !ok {
			return err
		}
		stored, err := s.nextFrom(s.reader)
		if err := cmp.Or(err, s.checkColumns()); err != nil {
			return err
		}
		if err := s.pushPast(&stored); err != nil {
			return err
		}
	}
	return nil
}

// pushPast pushes a stored train as history, in which no row is late.
func (s *scan) pushPast(t *train.Train) error {
	s.heads = slices.Grow(s.heads[:0], len(t.Columns))[:len(t.Columns)]
	s.train = train.Train{Columns: s.train.Columns[:0], Len: t.Len}
	for i, column := range t.Columns {
		s.heads[i] = *column
		s.heads[i].Watermark, s.heads[i].Arrivals = train.NoWatermark, nil
		s.train.Columns = append(s.train.Columns, &s.heads[i])
	}
	return s.node.Emit(&s.train)
}
