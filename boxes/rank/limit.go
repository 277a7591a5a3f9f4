package rank

import (
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// limit skips some rows, passes on some more, and then returns operator.ErrSatisfied.
type limit struct {
	out          operator.Outlet
	skip, wanted int64 // what is left of the offset and the count
	rows         []int32
	part         *train.Train
}

// NewLimit makes the operator of LIMIT and OFFSET.
func NewLimit(node *graph.Box, spec *graph.Limit, out operator.Outlet, _ *eval.Env) (operator.Box, error) {
	return &limit{out: out, skip: spec.Offset, wanted: spec.Count, part: train.New(node.Schema.Types())}, nil
}

func (l *limit) Push(port int, t *train.Train) error {
	if l.wanted == 0 {
		return operator.ErrSatisfied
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
		return operator.ErrSatisfied
	}
	return nil
}

func (l *limit) Archive(a *state.Archive) { state.Int(a, &l.skip, &l.wanted) }

func (*limit) StateBytes() int { return 0 }
