package boxes

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The step halves each time that is not 0, so that different rows come to the same values.
func TestLoopMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stream, distinct := drawStream(t, false), rapid.Bool().Draw(t, "distinct")
		bigint := types.Int8.Type()
		output, value := graph.Schema{Columns: []graph.Column{{Type: bigint}}}, expr.NewColumn(0, bigint)
		constant := func(n int64) *expr.Expr { return expr.NewConst(train.Int(types.Int8, n)) }
		step := &graph.Box{Spec: &graph.Feed{Columns: []int{0}}, Schema: output}
		for _, spec := range []graph.Spec{
			&graph.Filter{Predicate: expr.NewCall("<>", types.Bool.Type(), value, constant(0)), Keep: []int{0}},
			&graph.Map{Exprs: []*expr.Expr{expr.NewCall("/", bigint, value, constant(2))}},
			&graph.Output{},
		} {
			step = &graph.Box{Spec: spec, Inputs: []graph.Port{{Box: step}}, Schema: output}
		}
		spec := &graph.Loop{Step: graph.New(step), Args: [][]int{{timeColumn}}, Distinct: distinct}
		out := newRecorder(t, output)
		box := newLoop(testNode(spec, output, stream.schema), spec, out, &eval.Env{})
		rows, sent := train.New(stream.schema.Types()), map[int64]bool{}
		var want [][]train.Value
		for _, r := range stream.rows {
			if rows.AppendValues(r.values...); rapid.Bool().Draw(t, "cut") {
				succeed(t, box.Push(0, rows))
				rows.Reset()
			}
			for n, more := r.time(), true; more && (!distinct || !sent[n]); n, more = n/2, n != 0 {
				want, sent[n] = append(want, []train.Value{train.Int(types.Int8, n)}), true
			}
		}
		succeed(t, box.Push(0, rows))
		succeed(t, box.End(0))
		out.expectRows(want)
	})
}
