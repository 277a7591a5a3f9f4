// Package rowwise has the operators that hold no rows: each sends what a train gives before it takes the next.
// They are Filter, Map, Union, Restream, Values, Series, Sample and Lock.
package rowwise

import (
	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

// filter sends the rows for which a predicate is true to one port, and those for which it is false
// to another.
type filter struct {
	operator.Stateless
	out       operator.Outlet
	predicate *eval.Predicate
	keep      []int
	kept      train.Train // the input, less the columns that were only there to be tested
	selected  *train.Train
}

// NewFilter makes the operator that tests each row with a predicate.
func NewFilter(node *graph.Box, spec *graph.Filter, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	predicate, err := eval.CompilePredicate(spec.Predicate, env)
	if err != nil {
		return nil, err
	}
	return lazyIfLocking(node, spec, &filter{out: out, predicate: predicate, keep: spec.Keep, selected: train.New(node.Schema.Types())}), nil
}

func (f *filter) Push(_ int, t *train.Train) error {
	var trueRows, falseRows []int32
	var failures []eval.RowError
	wantsFalse := f.out.Connected(graph.FalsePort)
	if wantsFalse {
		trueRows, falseRows, failures = f.predicate.Split(t)
	} else {
		trueRows, failures = f.predicate.Select(t)
	}
	if err := emit.RejectAll(f.out, t, failures); err != nil {
		return err
	}

	f.kept = train.Train{Columns: f.kept.Columns[:0], Len: t.Len, Diffs: t.Diffs, Origins: t.Origins}
	for _, column := range f.keep {
		f.kept.Columns = append(f.kept.Columns, t.Columns[column])
	}
	if err := f.send(graph.TruePort, trueRows); err != nil || !wantsFalse {
		return err
	}
	return f.send(graph.FalsePort, falseRows)
}

// send sends a train even if no row is left in it, so that its watermarks still advance.
func (f *filter) send(port int, rows []int32) error {
	if len(rows) == f.kept.Len {
		return f.out.Send(port, &f.kept)
	}
	f.selected.Select(&f.kept, rows)
	return f.out.Send(port, f.selected)
}
