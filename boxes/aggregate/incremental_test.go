package aggregate

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestEndlessAggregateMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in, keys := boxtest.NewChangelog(rapid.Bool().Draw(t, "retracts")), boxtest.DrawGroupKeys(t)
		// Of rows that a call cannot tell apart, it is open which one is retracted, and so how ties fall.
		calls := boxtest.DrawCalls(t, slices.DeleteFunc(boxtest.AllCalls(), func(c boxtest.NaiveCall) bool { return in.Schema.Retracts && c.Order != nil }))
		spec := &graph.Aggregate{Keys: keys, Calls: calls.Specs()}
		out := boxtest.NewView(t, calls.Schema(true, lists.Pick(in.Schema.Columns, keys)...))
		box := boxtest.NewTwins(t, New, boxtest.Node(spec, out.Schema, in.Schema), out, &eval.Env{})
		for range 8 {
			in.Commit(t, box)
			var rows []boxtest.Row
			for _, values := range in.Rows {
				rows = append(rows, boxtest.Row{Values: values})
			}
			if len(keys) == 0 {
				out.ExpectRows([][]train.Value{calls.Row(rows, 0)})
			} else {
				out.ExpectRows(calls.Groups(rows, keys))
			}
			out.ExpectNet()
		}
	})
}

// retractingAggregate groups by the first of two columns of one type, and applies a function to the second.
func retractingAggregate(t *testing.T, kind types.Kind, function string) (out *boxtest.View, box operator.Box, commit func(diff int8, row ...train.Value)) {
	schema := graph.Schema{Endless: true, Retracts: true, Columns: []graph.Column{{Type: kind.Type()}, {Type: kind.Type()}}}
	spec := &graph.Aggregate{Keys: []int{0}, Calls: []graph.AggregateCall{{Name: function, Args: []int{1}, Filter: graph.None}}}
	out = boxtest.NewView(t, schema)
	box = boxtest.Build(t, New, boxtest.Node(spec, schema, schema), out)
	return out, box, func(diff int8, row ...train.Value) {
		changes := train.New(schema.Types())
		changes.AppendValues(row...)
		changes.Diffs = []int8{diff}
		boxtest.NoError(t, box.Push(0, changes))
		boxtest.NoError(t, box.(operator.Settler).Settle())
	}
}

func TestAGroupIsAbsentWhileItsResultFails(t *testing.T) {
	out, _, commit := retractingAggregate(t, types.Float8, "sum")
	one, two := train.Value{Type: types.Float8.Type(), Float: 1e308}, train.Value{Type: types.Float8.Type(), Float: 1.5e308}
	commit(train.Insertion, one, one)
	commit(train.Insertion, one, two)
	if out.ExpectRows(nil); len(out.Rejected) != 1 {
		t.Errorf("rejected %d rows, want 1", len(out.Rejected))
	}
	commit(train.Retraction, one, one)
	out.ExpectRows([][]train.Value{{one, two}})
}

func TestAGroupShowsTheKeyOfARowThatRemains(t *testing.T) {
	out, _, commit := retractingAggregate(t, types.Numeric, "sum")
	short := train.Value{Type: types.Numeric.Type(), Decimal: decimal.New(10, 1)}
	long := train.Value{Type: types.Numeric.Type(), Decimal: decimal.New(100, 2)}
	commit(train.Insertion, short, long)
	commit(train.Insertion, long, short)
	commit(train.Retraction, short, long)
	out.ExpectRows([][]train.Value{{long, short}})
}

func TestGroupsThatEmptyLeaveNoMemory(t *testing.T) {
	_, box, commit := retractingAggregate(t, types.Int8, "max")
	for n := range int64(5000) {
		row := []train.Value{train.Int(types.Int8, n), train.Int(types.Int8, n)}
		commit(train.Insertion, row...)
		commit(train.Retraction, row...)
	}
	if size := box.StateBytes(); size > 2000 {
		t.Errorf("it holds %d bytes for no rows", size)
	}
}
