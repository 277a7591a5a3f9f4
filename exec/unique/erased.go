package unique

import (
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
)

// The key of a row that has been erased no longer counts. A set forgets it by reading the log again.

// Hide has a set that has yet to be used leave out the rows that its transaction has erased.
func (s *Set) Hide(rows commitlog.RowSet) {
	if s != nil {
		s.hidden = rows
	}
}

// Reload is called when rows have been erased. A nil set has nothing to do.
func (s *Set) Reload() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	wasLoaded := s.loaded
	s.loaded, s.generations, s.hidden = false, nil, nil
	if s.measure(); wasLoaded {
		_ = s.load() // the next writer meets the same error
	}
}

// keepTrimmed reduces the keys that a checkpoint has given to those of rows that the log no longer has, which nobody can have erased.
func (s *Set) keepTrimmed() {
	last := s.stored.TrimmedTime()
	t, columns := train.New(s.types), lists.UpTo[int](len(s.types))
	var p probe
	for _, g := range s.generations {
		all, times := g.keys, g.times
		g.keys, g.times = keys.NewTable(s.types), nil
		for next := 0; next < len(times); {
			var ids []int32
			for ; next < len(times) && len(ids) < train.TargetRows; next++ {
				if times[next] <= last {
					ids, g.times = append(ids, int32(next)), append(g.times, times[next])
				}
			}
			t.Reset()
			all.AppendKeys(t.Columns, ids)
			t.Len = len(ids)
			p.take(t, columns)
			p.insert(g.keys)
		}
	}
}
