package join

import (
	"math"
	"slices"

	"aurora-sql/boxes/internal/eventtime"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// waitingSide is the left input of an ASOF or RESAMPLE join, which gives each left row one answer. A row waits
// until the right watermark has passed every time that it can match.
type waitingSide struct {
	bound         graph.TimeBound
	store         *rowstore.Store
	columns, keys []int
	queue         rowstore.Queue // by time
	watermarks    []int64        // by column

	rightWatermark int64
	rightEnded     bool

	ready      *train.Train // the rows being answered
	rows, refs []int32
}

func newWaitingSide(input graph.Schema, match graph.Match) *waitingSide {
	s := &waitingSide{
		bound: *match.Bound, store: rowstore.New(input.Columns), columns: lists.UpTo[int](len(input.Columns)),
		watermarks: slices.Repeat([]int64{train.NoWatermark}, len(input.Columns)), rightWatermark: train.NoWatermark,
		ready: train.New(input.Types()),
	}
	for _, key := range match.Keys {
		s.keys = append(s.keys, key.Left)
	}
	return s
}

// push notes the watermarks of a train on either port, and holds the rows of a left train. For a right train it
// returns the rows that are not late, in a list that is valid until the next call.
func (s *waitingSide) push(port int, t *train.Train, out operator.Outlet) (rightRows []int32, err error) {
	time := [...]int{s.bound.Left, s.bound.Right}[port]
	if s.rows, err = eventtime.AppendOnTime(s.rows[:0], t, time, 0, out); err != nil {
		return nil, err
	}
	if port == graph.Right {
		s.rightWatermark = t.Columns[time].Watermark
		return s.rows, nil
	}
	s.refs = s.store.Add(s.refs[:0], t, s.columns, s.rows)
	for i, row := range s.rows {
		s.queue.Push(t.Columns[time].Ints[row], s.refs[i])
	}
	for i, column := range t.Columns {
		s.watermarks[i] = column.Watermark
	}
	return nil, nil
}

func (s *waitingSide) end(port int) {
	if port == graph.Right {
		s.rightWatermark, s.rightEnded = train.FinalWatermark, true
	} else {
		s.watermarks = slices.Repeat([]int64{train.FinalWatermark}, len(s.watermarks))
	}
}

// rightComplete is the time up to which all the right rows have come, if there is one.
func (s *waitingSide) rightComplete() (through int64, ok bool) {
	if s.rightEnded {
		return math.MaxInt64, true
	}
	return s.rightWatermark - 1, s.rightWatermark != train.NoWatermark
}

// release moves the rows whose wait is over into ready, a train at a time, and calls answer for each train.
func (s *waitingSide) release(answer func() error) error {
	through, ok := s.rightComplete()
	if !ok {
		return nil
	}
	s.refs = s.queue.PopThrough(s.refs[:0], shiftTime(through, saturating.Sub(0, s.bound.High)))
	for refs := s.refs; len(refs) > 0; refs = refs[s.ready.Len:] {
		s.ready.Reset()
		s.store.Gather(s.ready, refs[:s.store.Fit(refs)])
		if err := answer(); err != nil {
			return err
		}
	}
	s.store.Free(s.refs)
	return nil
}

// watermark is the least time, in a column, of the rows that have yet to be answered.
func (s *waitingSide) watermark(column int) int64 {
	if column != s.bound.Left {
		return min(s.watermarks[column], s.store.Least(column))
	}
	if s.queue.Len() == 0 {
		return s.watermarks[column]
	}
	time, _ := s.queue.Peek()
	return min(s.watermarks[column], time)
}

func (s *waitingSide) awaited(port int) (watermark int64, waiting bool) {
	if port != graph.Right || s.queue.Len() == 0 {
		return 0, false
	}
	time, _ := s.queue.Peek()
	return saturating.Add(saturating.Add(time, s.bound.High), 1), true
}

func (s *waitingSide) archive(a *state.Archive) {
	state.Numbers(a, &s.watermarks)
	state.Int(a, &s.rightWatermark)
	state.Bool(a, &s.rightEnded)
	s.queue.Archive(a, s.store.Archive(a))
}

func (s *waitingSide) bytes() int { return s.store.Bytes() + s.queue.Bytes() + lists.Footprint(s.refs) }

// pairUp fills a train with pairs: the columns of a ready row, followed by those of a stored right row.
func (s *waitingSide) pairUp(to *train.Train, pairs *rowPairs, right *rowstore.Store) {
	to.Reset()
	for i, column := range s.ready.Columns {
		to.Columns[i].AppendRows(column, pairs.rows)
	}
	for i, column := range to.Columns[len(s.ready.Columns):] {
		right.Locate(pairs.refs).AppendColumn(column, i)
	}
	to.Len = len(pairs.rows)
}

// withKeys removes from a list of right rows, in place, those that cannot match because of a NULL key.
func withKeys(rows []int32, t *train.Train, keys []graph.JoinKey) []int32 {
	for _, key := range keys {
		if column := t.Columns[key.Right]; !key.NullsMatch && column.MayHaveNulls() {
			rows = slices.DeleteFunc(rows, func(row int32) bool { return column.IsNull(int(row)) })
		}
	}
	return rows
}
