package rowstore

import (
	"slices"

	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Fit says how many rows from the start of refs fit in one train: at least one, if there are any.
func (s *Store) Fit(refs []Ref) int {
	text := 0
	for i, ref := range refs {
		if i == train.TargetRows || text >= train.TargetBytes {
			return i
		}
		if ref != None {
			text += s.Width(ref)
		}
	}
	return len(refs)
}

// Gather appends the given rows to a train whose first columns are the store's.
func (s *Store) Gather(to *train.Train, refs []Ref) {
	located := s.Locate(refs)
	for column := range s.types {
		located.AppendColumn(to.Columns[column], column)
	}
	to.Len += len(refs)
}

// Located holds the locations of some rows, as runs of rows from one train.
type Located struct {
	rows []int32
	runs []run
}

type run struct {
	from *train.Train // nil for None
	end  int
}

// Locate finds some rows. The answer is good until the next Add, Free, Gather or Locate.
func (s *Store) Locate(refs []Ref) *Located {
	rows, runs := slices.Grow(s.located.rows[:0], len(refs))[:len(refs)], s.located.runs[:0]
	var chunk int32
	for i, ref := range refs {
		at := place{chunk: None}
		if ref != None {
			at = s.places[ref]
		}
		if rows[i] = at.row; i == 0 || at.chunk != chunk {
			if chunk, runs = at.chunk, append(runs, run{}); chunk != None {
				runs[len(runs)-1].from = s.chunks[chunk].rows
			}
		}
		runs[len(runs)-1].end = i + 1
	}
	s.located = Located{rows, runs}
	return &s.located
}

// AppendColumn appends one column of the rows to a vector, with NULL for None.
func (l *Located) AppendColumn(to *train.Vector, column int) {
	layout, start := to.Type.Layout(), 0
	for _, r := range l.runs {
		rows := l.rows[start:r.end]
		if start = r.end; r.from == nil {
			for range rows {
				to.AppendNull()
			}
			continue
		}
		switch from := r.from.Columns[column]; {
		case from.MayHaveNulls() || len(from.Arrivals) > 0 || len(rows) > shortRun:
			to.AppendRows(from, rows)
		case layout == types.Ints:
			for _, row := range rows {
				to.Ints = append(to.Ints, from.Ints[row])
			}
		case layout == types.Strings:
			for _, row := range rows {
				to.AppendText(from.Text(int(row)))
			}
		default:
			to.AppendRows(from, rows)
		}
	}
}

// shortRun is the length up to which a run is copied inline rather than by a call to AppendRows.
const shortRun = 8
