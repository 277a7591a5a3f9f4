package boxes

import (
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// The diffs of a row.
const (
	takenBack int8 = -1
	added     int8 = 1
)

// tally holds distinct rows, and for each a count that its user keeps.
type tally struct {
	*rowstore.Set
	counts  []int64 // by reference
	columns []int   // the input's for each of the set's
	refs    []rowstore.Ref
}

func newTally(input graph.Schema) tally {
	return tally{Set: rowstore.NewSet(input.Columns), columns: lists.UpTo[int](len(input.Columns))}
}

// find gives a reference for each of some rows, lent until the next find. A new row's count is 0.
func (y *tally) find(t *train.Train, rows []int32) []rowstore.Ref {
	y.refs = y.Insert(y.refs[:0], t, y.columns, rows)
	y.counts = lists.Extend(y.counts, y.Span())
	return y.refs
}

// freeUnused frees those of some rows whose count is 0. The list, which it spoils, may repeat a row.
func (y *tally) freeUnused(refs []rowstore.Ref) {
	unused := refs[:0]
	for _, ref := range refs {
		if y.counts[ref] == 0 {
			y.counts[ref], unused = 1, append(unused, ref)
		}
	}
	y.free(unused)
}

func (y *tally) free(refs []rowstore.Ref) {
	for _, ref := range refs {
		y.counts[ref] = 0
	}
	if y.Free(refs); y.Span() == 0 {
		y.counts = nil
	}
}

func (y *tally) archive(a *state.Archive) (refs *state.IDs) {
	refs = y.Archive(a)
	state.IntsBy(a, refs, &y.counts)
	return refs
}

func (y *tally) bytes() int { return y.Bytes() + lists.Footprint(y.counts) }

// changeSender sends held rows as changes, a train at a time.
type changeSender struct {
	outbox
	appendsOnly bool
	store       *rowstore.Store
	refs        []rowstore.Ref // the rows whose diffs are in the outbox
	text        int            // bytes in their strings
}

// put sends a row so many times. It must stay in the store until the next flush.
func (s *changeSender) put(ref rowstore.Ref, diff int8, times int64) error {
	for range times {
		if s.refs = append(s.refs, ref); !s.appendsOnly {
			s.rows.Diffs = append(s.rows.Diffs, diff)
		}
		if s.text += s.store.Width(ref); len(s.refs) < train.TargetRows && s.text < train.TargetBytes {
			continue
		}
		if err := s.flush(); err != nil {
			return err
		}
	}
	return nil
}

func (s *changeSender) flush() error {
	s.store.Gather(s.rows, s.refs)
	s.refs, s.text = s.refs[:0], 0
	return s.outbox.flush()
}
