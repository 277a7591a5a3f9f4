package boxes

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestEndlessAggregateMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in, keys := newChurn(rapid.Bool().Draw(t, "retracts")), drawGroupKeys(t)
		// Of rows that a call cannot tell apart, it is open which one is taken back, and so how ties fall.
		calls := drawCalls(t, slices.DeleteFunc(naiveCalls(), func(c naiveCall) bool { return in.schema.Retracts && c.Order != nil }))
		spec := &graph.Aggregate{Keys: keys, Calls: calls.specs()}
		out := newMirror(t, calls.schema(true, pickColumns(in.schema.Columns, keys)...))
		box := newTwins(t, testNode(spec, out.schema, in.schema), out, &eval.Env{})
		for range 8 {
			in.commit(t, box)
			var rows []testRow
			for _, values := range in.rows {
				rows = append(rows, testRow{values: values})
			}
			if len(keys) == 0 {
				out.expectRows([][]train.Value{calls.row(rows, 0)})
			} else {
				out.expectRows(calls.groups(rows, keys))
			}
			out.expectNet()
		}
	})
}

// retractingAggregate groups by the first of two columns of one type, and applies a function to the second.
func retractingAggregate(t *testing.T, kind types.Kind, function string) (out *mirror, box Box, commit func(diff int8, row ...train.Value)) {
	schema := graph.Schema{Endless: true, Retracts: true, Columns: []graph.Column{{Type: kind.Type()}, {Type: kind.Type()}}}
	spec := &graph.Aggregate{Keys: []int{0}, Calls: []graph.AggregateCall{{Name: function, Args: []int{1}, Filter: graph.None}}}
	out = newMirror(t, schema)
	box, err := newAggregate(testNode(spec, schema, schema), spec, out)
	succeed(t, err)
	return out, box, func(diff int8, row ...train.Value) {
		changes := train.New(schema.Types())
		changes.AppendValues(row...)
		changes.Diffs = []int8{diff}
		succeed(t, box.Push(0, changes))
		succeed(t, box.(Settler).Settle())
	}
}

func TestAGroupIsAbsentWhileItsResultFails(t *testing.T) {
	out, _, commit := retractingAggregate(t, types.Float8, "sum")
	one, two := train.Value{Type: types.Float8.Type(), Float: 1e308}, train.Value{Type: types.Float8.Type(), Float: 1.5e308}
	commit(added, one, one)
	commit(added, one, two)
	if out.expectRows(nil); len(out.rejected) != 1 {
		t.Errorf("rejected %d rows, want 1", len(out.rejected))
	}
	commit(takenBack, one, one)
	out.expectRows([][]train.Value{{one, two}})
}

func TestAGroupShowsTheKeyOfARowThatRemains(t *testing.T) {
	out, _, commit := retractingAggregate(t, types.Numeric, "sum")
	short := train.Value{Type: types.Numeric.Type(), Decimal: decimal.New(10, 1)}
	long := train.Value{Type: types.Numeric.Type(), Decimal: decimal.New(100, 2)}
	commit(added, short, long)
	commit(added, long, short)
	commit(takenBack, short, long)
	out.expectRows([][]train.Value{{long, short}})
}

func TestGroupsThatEmptyLeaveNoMemory(t *testing.T) {
	_, box, commit := retractingAggregate(t, types.Int8, "max")
	for n := range int64(5000) {
		row := []train.Value{train.Int(types.Int8, n), train.Int(types.Int8, n)}
		commit(added, row...)
		commit(takenBack, row...)
	}
	if size := box.StateBytes(); size > 2000 {
		t.Errorf("it holds %d bytes for no rows", size)
	}
}
