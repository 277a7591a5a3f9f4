package pipeline

import (
	"iter"

	"aurora-sql/exec/table"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// takeContents fixes the rows that the scans of tables and views start with. They include what a transaction
// has written, unless that is to come as a change.
func (ss *Scans) takeContents() error {
	for _, s := range ss.all {
		if s.spec.Contents != nil {
			if err := s.takeContents(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *scan) takeContents() (err error) {
	s.rows = contents.Overlay{Base: contents.New(), Change: contents.New()}
	if s.stream.IsPrivate() {
		s.shape = table.ShapeOf(s.stream.Relation())
	} else {
		heap := s.stream.Heap()
		if s.rows.Base, err = heap.RowsAt(s.contentsAt()); err != nil {
			return err
		}
		s.shape = heap.Shape()
		if evict := s.set.host.EvictSnapshot; evict != nil {
			s.snapshot = heap.Snapshot(s.rows.Base, evict)
		}
	}
	if s.writes != nil && !s.followsWrites() {
		if s.rows.Change, _, err = s.writes.Change(); err != nil {
			return err
		}
	}
	return s.checkUnique()
}

// contentsAt is the position at which the scan reads a table or a view whole.
func (s *scan) contentsAt() int64 {
	if position, earlier := s.set.query.Lookups[s.spec.Stream]; earlier {
		return position
	}
	return s.progress.began.Contents
}

// pushContents pushes the rows that a table or a view had when the query began.
func (s *scan) pushContents() error {
	defer s.dropContents()
	rows, err := s.wantedRows()
	if err != nil {
		return err
	}
	if s.node.Box.Schema.Endless {
		return s.pushTraceable(rows)
	}
	return table.DecodeFirstRows(s.shape, rows, s.spec.Columns, s.spec.Contents.Wanted, s.node.EmitUnlessFinished)
}

func (s *scan) dropContents() {
	s.node.AddScratch(-s.treeBytes)
	s.treeBytes = 0
	if s.rows = (contents.Overlay{}); s.snapshot != nil {
		s.snapshot.Release()
		s.snapshot = nil
	}
}

// pushTraceable pushes rows of contents so that one which fails can be shown whole.
func (s *scan) pushTraceable(rows iter.Seq2[contents.Row, int64]) error {
	defer func() { s.set.current, s.present = nil, nil }()
	noted := func(yield func(contents.Row, int64) bool) {
		for row, count := range rows {
			for range count {
				if s.present = append(s.present, row); !yield(row, 1) {
					return
				}
			}
		}
	}
	return table.DecodeRows(s.shape, noted, s.spec.Columns, func(t *train.Train) (bool, error) {
		defer func() { t.Origins, s.present = nil, s.present[:0] }()
		t.Origins, s.set.current = origins(t.Len), s
		return s.node.EmitUnlessFinished(t)
	})
}
