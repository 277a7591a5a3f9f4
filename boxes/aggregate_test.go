package boxes

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestAggregateMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input, keys, calls := drawStream(t, false), drawGroupKeys(t), drawCalls(t, naiveCalls())
		spec := &graph.Aggregate{Keys: keys, Calls: calls.specs()}
		out := newRecorder(t, calls.schema(false, pickColumns(input.schema.Columns, keys)...))
		box := newTwins(t, testNode(spec, out.schema, input.schema), out, &eval.Env{})
		feed(t, box, []testStream{input}, func(seen []testStream) {
			switch {
			case !seen[0].ended():
				out.expectRows(nil)
			case len(keys) == 0:
				out.expectRows([][]train.Value{calls.row(input.rows, 0)})
			default:
				out.expectRows(calls.groups(input.rows, keys))
			}
		})
	})
}

func TestAggregateRejectsOnlyTheGroupsThatOverflow(t *testing.T) {
	const groups = 3 * train.TargetRows
	input := graph.Schema{Columns: []graph.Column{{Type: types.Int8.Type()}, {Type: types.Float8.Type()}}}
	spec := &graph.Aggregate{Keys: []int{0}, Calls: []graph.AggregateCall{{Name: "sum", Args: []int{1}, Filter: graph.None}}}
	out := newRecorder(t, input)
	box, err := newAggregate(testNode(spec, input, input), spec, out)
	if err != nil {
		t.Fatal(err)
	}
	rows := train.New(input.Types())
	var want [][]train.Value
	for key := range int64(groups) {
		row := []train.Value{train.Int(types.Int8, key), {Type: types.Float8.Type(), Float: math.MaxFloat64}}
		rows.AppendValues(row...)
		if key%3 == 0 {
			rows.AppendValues(row...)
		} else {
			want = append(want, row)
		}
	}
	pushAndEnd(t, box, rows)
	out.expectOrderedRows(want)
	if len(out.rejected) != groups/3 || !sqlerr.Is(out.rejected[0], sqlerr.NumericValueOutOfRange) {
		t.Errorf("rejected %d rows, want %d for overflow", len(out.rejected), groups/3)
	}
}

func pushAndEnd(t testing.TB, box Box, rows *train.Train) {
	t.Helper()
	if err := box.Push(0, rows); err != nil {
		t.Fatal(err)
	}
	if err := box.End(0); err != nil {
		t.Fatal(err)
	}
}
