package boxes

import (
	"errors"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// ErrSatisfied is returned by a box that has sent its last row and wants no more input. It is not a
// failure: the engine ends the box's output and stops feeding it.
var ErrSatisfied = errors.New("the box needs no more input")

// limit skips some rows, passes on some more, and is then satisfied.
type limit struct {
	out          Outlet
	skip, wanted int64 // what is left of the offset and the count
	rows         []int32
	part         *train.Train
}

func newLimit(node *graph.Box, spec *graph.Limit, out Outlet) (Box, error) {
	return &limit{out: out, skip: spec.Offset, wanted: spec.Count, part: train.New(node.Schema.Types())}, nil
}

func (l *limit) Push(port int, t *train.Train) error {
	if l.wanted == 0 {
		return ErrSatisfied
	}
	start, end := min(l.skip, int64(t.Len)), int64(t.Len)
	l.skip -= start
	if l.wanted != graph.Unlimited {
		end = start + min(end-start, l.wanted)
		l.wanted -= end - start
	}
	if end-start < int64(t.Len) {
		l.rows = l.rows[:0]
		for row := start; row < end; row++ {
			l.rows = append(l.rows, int32(row))
		}
		l.part.Select(t, l.rows)
		t = l.part
	}
	if err := l.out.Send(0, t); err != nil {
		return err
	}
	return l.End(port)
}

func (l *limit) End(int) error {
	if l.wanted == 0 {
		return ErrSatisfied
	}
	return nil
}

func (l *limit) Archive(a *state.Archive) { state.Int(a, &l.skip, &l.wanted) }

func (*limit) StateBytes() int { return 0 }
