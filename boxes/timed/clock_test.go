package timed

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/function/temporal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestClockSendsEachRowWithTheInstantBeforeItChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in, env := boxtest.NewChangelog(rapid.Bool().Draw(t, "retracts")), &eval.Env{Now: -6}
		// A number that is taken for a timestamp is so many microseconds.
		passes := func(column int) *expr.Expr {
			return expr.NewCall("<=", types.Bool.Type(), expr.NewColumn(column, types.Timestamptz.Type()), temporal.Now())
		}
		schema := in.Schema
		schema.Columns = append(slices.Clip(schema.Columns), graph.Column{Type: types.Timestamptz.Type()})
		out := boxtest.NewView(t, schema)
		box := boxtest.NewTwins(t, NewClock, boxtest.Node(&graph.Clock{Comparisons: []*expr.Expr{passes(boxtest.TimeColumn), passes(boxtest.ValueColumn)}}, schema, in.Schema), out, env)
		for range 12 {
			env.Now += rapid.Int64Range(0, 3).Draw(t, "wait")
			if at, set := box.Deadline(); set && at <= env.Now {
				boxtest.NoError(t, box.Ring())
			}
			boxtest.NoError(t, box.Push(0, in.Next(t)))
			var want [][]train.Value
			waits := false
			for _, row := range in.Rows {
				due := temporal.Never
				for _, time := range []train.Value{row[boxtest.TimeColumn], row[boxtest.ValueColumn]} {
					if !time.Null && time.Int > env.Now {
						due, waits = min(due, time.Int), true
					}
				}
				want = append(want, append(slices.Clip(row), train.Int(types.Timestamptz, due-1)))
			}
			out.ExpectRows(want)
			if rapid.Bool().Draw(t, "sweep") {
				box.Original.(*clock).held.sweep()
				box.Restored.(*clock).held.sweep()
			}
			if _, set := box.Deadline(); set != waits || !waits && !in.Schema.Retracts && box.Original.(*clock).held.rows.Len() > 0 {
				t.Fatalf("the box has a deadline or holds rows: %t, want %t", set, waits)
			}
		}
	})
}
