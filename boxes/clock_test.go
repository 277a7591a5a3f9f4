package boxes

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/function/temporal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestClockSendsEachRowWithTheInstantBeforeItChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in, env := newChurn(rapid.Bool().Draw(t, "retracts")), &eval.Env{Now: -6}
		// A number that is taken for a timestamp is so many microseconds.
		passes := func(column int) *expr.Expr {
			return expr.NewCall("<=", types.Bool.Type(), expr.NewColumn(column, types.Timestamptz.Type()), temporal.Now())
		}
		schema := in.schema
		schema.Columns = append(slices.Clip(schema.Columns), graph.Column{Type: types.Timestamptz.Type()})
		out := newMirror(t, schema)
		box := newTwins(t, testNode(&graph.Clock{Comparisons: []*expr.Expr{passes(timeColumn), passes(valueColumn)}}, schema, in.schema), out, env)
		for range 12 {
			env.Now += rapid.Int64Range(0, 3).Draw(t, "wait")
			if at, set := box.Deadline(); set && at <= env.Now {
				succeed(t, box.Ring())
			}
			succeed(t, box.Push(0, in.next(t)))
			var want [][]train.Value
			waits := false
			for _, row := range in.rows {
				due := temporal.Never
				for _, time := range []train.Value{row[timeColumn], row[valueColumn]} {
					if !time.Null && time.Int > env.Now {
						due, waits = min(due, time.Int), true
					}
				}
				want = append(want, append(slices.Clip(row), train.Int(types.Timestamptz, due-1)))
			}
			out.expectRows(want)
			if rapid.Bool().Draw(t, "sweep") {
				box.original.(*clock).sweep()
				box.restored.(*clock).sweep()
			}
			if _, set := box.Deadline(); set != waits || !waits && !in.schema.Retracts && box.original.(*clock).held.Len() > 0 {
				t.Fatalf("the box has a deadline or holds rows: %t, want %t", set, waits)
			}
		}
	})
}
