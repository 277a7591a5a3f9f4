package join

import (
	"math"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// joinSide is one input of a join, and those of its rows that the other input may yet match.
//
// Without a time bound, every row has time 0 and the side's watermark never moves.
type joinSide struct {
	keys      []int
	notNull   []int // a row with NULL in one of these columns matches nothing
	time      int   // the bounded column, or graph.None
	low, high int64 // the bounds on a match's time minus the row's own
	outer     bool  // its unmatched rows are sent, padded with NULLs

	timeColumns []int
	watermarks  []int64 // by column
	ended       bool

	held    []int // the input column for each of the store's
	store   *rowstore.Store
	index   rowstore.Index  // finds the held rows, if the join has a time bound
	chains  rowstore.Chains // finds them if it has none
	matched train.Bitmap    // by reference, if outer
	// Held rows wait here, by time, to expire. Those that may then have to be sent padded are in unmatched, and
	// those that need only be freed are in expiring.
	unmatched, expiring rowstore.Queue
	deferred            deferredRows
}

func newJoinSide(port int, input graph.Schema, spec *graph.Join) *joinSide {
	s := &joinSide{time: graph.None, timeColumns: input.TimeColumns(), watermarks: slices.Repeat([]int64{train.NoWatermark}, len(input.Columns))}
	s.outer = spec.Type == graph.FullJoin || spec.Type == [...]graph.JoinType{graph.LeftJoin, graph.RightJoin}[port]
	for _, key := range spec.Keys {
		column := [...]int{key.Left, key.Right}[port]
		s.keys = append(s.keys, column)
		if !key.NullsMatch {
			s.notNull = append(s.notNull, column)
		}
	}
	if bound := spec.Bound; bound != nil {
		s.time, s.low, s.high = bound.Left, bound.Low, bound.High
		if port == graph.Right {
			s.time, s.low, s.high = bound.Right, saturating.Sub(0, bound.High), saturating.Sub(0, bound.Low)
		}
		s.notNull = append(s.notNull, s.time)
	}
	s.deferred.batchRows = train.TargetRows
	return s
}

// hold makes the side store an input column, and returns its number in the store.
func (s *joinSide) hold(column int) int {
	if !slices.Contains(s.held, column) {
		s.held = append(s.held, column)
	}
	return slices.Index(s.held, column)
}

func (s *joinSide) bounded() bool { return s.time != graph.None }

func (s *joinSide) timeOf(t *train.Train, row int32) int64 {
	if !s.bounded() {
		return 0
	}
	return t.Columns[s.time].Ints[row]
}

// retainsAll is the fast path of classify. It reports that no row of a train is late, has a NULL that rules out a
// match, or is before the horizon.
func (s *joinSide) retainsAll(t *train.Train, horizon int64) bool {
	if t.Len == 0 || slices.ContainsFunc(s.notNull, func(column int) bool { return t.Columns[column].MayHaveNulls() }) {
		return false
	}
	return !s.bounded() || len(t.Columns[s.time].Arrivals) == 0 && slices.Min(t.Columns[s.time].Ints[:t.Len]) >= horizon
}

// watermark is that of the bounded column: no row that is not late will come before it.
func (s *joinSide) watermark() int64 {
	if !s.bounded() {
		return train.NoWatermark
	}
	return s.watermarks[s.time]
}

// horizon is the least time of a row of this side that a row still to come on the other can match.
func (s *joinSide) horizon(other *joinSide) int64 { return s.earliestMatching(other.watermark()) }

// earliestMatching is the least time of a row of this side that matches a time of the other.
func (s *joinSide) earliestMatching(time int64) int64 {
	return shiftTime(time, saturating.Sub(0, s.high))
}

// earliest is the least time of any row, held or still to come.
func (s *joinSide) earliest() int64 {
	earliest := min(s.watermark(), s.deferred.earliestTime())
	for _, queue := range [...]*rowstore.Queue{&s.unmatched, &s.expiring} {
		if queue.Len() > 0 {
			time, _ := queue.Peek()
			earliest = min(earliest, time)
		}
	}
	return earliest
}

// indexRow adds a stored row to the index, and queues it for expiry.
func (s *joinSide) indexRow(ref rowstore.Ref, key int32, time int64, matched bool) {
	if s.bounded() {
		s.index.Add(key, time, ref)
	} else {
		s.chains.Add(key, ref)
	}
	if s.outer && !matched {
		s.matched.Remove(int(ref))
		s.unmatched.Push(time, ref)
	} else if s.bounded() {
		s.expiring.Push(time, ref)
	}
}

// first is the first held row of a key, or rowstore.None.
func (s *joinSide) first(key int32) rowstore.Ref {
	if s.bounded() {
		return s.index.First(key)
	}
	return s.chains.First(key)
}

// next is the held row after another of the same key, or rowstore.None.
func (s *joinSide) next(ref rowstore.Ref) rowstore.Ref {
	if s.bounded() {
		return s.index.Next(ref)
	}
	return s.chains.Next(ref)
}

// firstUnmatched is the time of the earliest row that is still unmatched.
func (s *joinSide) firstUnmatched() (time int64, ok bool) {
	for s.unmatched.Len() > 0 {
		time, ref := s.unmatched.Peek()
		if !s.matched.Has(int(ref)) {
			return time, true
		}
		s.unmatched.Pop()
		s.expiring.Push(time, ref)
	}
	return 0, false
}

func (s *joinSide) dropAll() {
	s.store.Reset()
	s.deferred = deferredRows{}
	s.index, s.chains = rowstore.Index{}, rowstore.Chains{}
	s.matched, s.unmatched, s.expiring = nil, rowstore.Queue{}, rowstore.Queue{}
}

func (s *joinSide) archiveProgress(a *state.Archive) {
	state.Numbers(a, &s.watermarks)
	state.Bool(a, &s.ended)
}

func (s *joinSide) archiveRows(a *state.Archive, keys *state.IDs) {
	refs := s.store.Archive(a)
	if s.bounded() {
		s.index.Archive(a, keys, refs)
	} else {
		s.chains.Archive(a, keys, refs)
	}
	a.Subset(refs, &s.matched)
	s.unmatched.Archive(a, refs)
	s.expiring.Archive(a, refs)
}

func (s *joinSide) bytes() int {
	return s.store.Bytes() + s.index.Bytes() + s.chains.Bytes() +
		lists.Footprint(s.matched) + s.unmatched.Bytes() + s.expiring.Bytes() + s.deferred.bytes
}

// shiftTime adds to a time, but leaves the least and greatest int64 alone, since they stand for the infinities.
func shiftTime(time, by int64) int64 {
	if time == math.MinInt64 || time == math.MaxInt64 {
		return time
	}
	return saturating.Add(time, by)
}
