package loop_test

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes"
	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The step halves each time that is not 0, so that different rows come to the same values.
func TestLoopMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stream, distinct := boxtest.DrawStream(t, false), rapid.Bool().Draw(t, "distinct")
		bigint := types.Int8.Type()
		output, value := graph.Schema{Columns: []graph.Column{{Type: bigint}}}, expr.NewColumn(0, bigint)
		constant := func(n int64) *expr.Expr { return expr.NewConst(train.Int(types.Int8, n)) }
		step := &graph.Box{Spec: &graph.LoopInput{Columns: []int{0}}, Schema: output}
		for _, spec := range []graph.Spec{
			&graph.Filter{Predicate: expr.NewCall("<>", types.Bool.Type(), value, constant(0)), Keep: []int{0}},
			&graph.Map{Exprs: []*expr.Expr{expr.NewCall("/", bigint, value, constant(2))}},
			&graph.Output{},
		} {
			step = &graph.Box{Spec: spec, Inputs: []graph.Port{{Box: step}}, Schema: output}
		}
		spec := &graph.Loop{Step: graph.New(step), Args: [][]int{{boxtest.TimeColumn}}, Distinct: distinct}
		out := boxtest.NewRecorder(t, output)
		box, err := boxes.New(boxtest.Node(spec, output, stream.Schema), out, &eval.Env{})
		boxtest.NoError(t, err)
		rows, sent := train.New(stream.Schema.Types()), map[int64]bool{}
		var want [][]train.Value
		for _, r := range stream.Rows {
			if rows.AppendValues(r.Values...); rapid.Bool().Draw(t, "cut") {
				boxtest.NoError(t, box.Push(0, rows))
				rows.Reset()
			}
			for n, more := r.Time(), true; more && (!distinct || !sent[n]); n, more = n/2, n != 0 {
				want, sent[n] = append(want, []train.Value{train.Int(types.Int8, n)}), true
			}
		}
		boxtest.NoError(t, box.Push(0, rows))
		boxtest.NoError(t, box.End(0))
		out.ExpectRows(want)
	})
}
