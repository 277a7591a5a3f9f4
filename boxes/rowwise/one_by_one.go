package rowwise

import (
	"slices"

	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/predicate"
	"aurora-sql/internal/value/train"
)

// oneByOne feeds a box a row at a time, so that it evaluates nothing for the rows after the last that is wanted.
type oneByOne struct {
	operator.Box
	row *train.Train
}

// lazyIfLocking gives the operator of a box in that form, if the box takes advisory locks.
func lazyIfLocking(node *graph.Box, spec graph.Spec, box operator.Box) operator.Box {
	if !slices.ContainsFunc(spec.Expressions(), predicate.TakesLocks) || node.Schema.Endless {
		return box
	}
	return &oneByOne{box, train.New(node.Input(0).Types())}
}

func (o *oneByOne) Push(port int, t *train.Train) error {
	for row := range t.Len {
		o.row.Select(t, []int32{int32(row)})
		if err := o.Box.Push(port, o.row); err != nil {
			return err
		}
	}
	return nil
}
