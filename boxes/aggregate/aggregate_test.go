package aggregate

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestAggregateMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input, keys, calls := boxtest.DrawStream(t, false), boxtest.DrawGroupKeys(t), boxtest.DrawCalls(t, boxtest.AllCalls())
		spec := &graph.Aggregate{Keys: keys, Calls: calls.Specs()}
		out := boxtest.NewRecorder(t, calls.Schema(false, lists.Pick(input.Schema.Columns, keys)...))
		box := boxtest.NewTwins(t, New, boxtest.Node(spec, out.Schema, input.Schema), out, &eval.Env{})
		boxtest.Drive(t, box, []boxtest.Stream{input}, func(seen []boxtest.Stream) {
			switch {
			case !seen[0].Ended():
				out.ExpectRows(nil)
			case len(keys) == 0:
				out.ExpectRows([][]train.Value{calls.Row(input.Rows, 0)})
			default:
				out.ExpectRows(calls.Groups(input.Rows, keys))
			}
		})
	})
}

func TestAggregateRejectsOnlyTheGroupsThatOverflow(t *testing.T) {
	const groups = 3 * train.TargetRows
	input := graph.Schema{Columns: []graph.Column{{Type: types.Int8.Type()}, {Type: types.Float8.Type()}}}
	spec := &graph.Aggregate{Keys: []int{0}, Calls: []graph.AggregateCall{{Name: "sum", Args: []int{1}, Filter: graph.None}}}
	out := boxtest.NewRecorder(t, input)
	box := boxtest.Build(t, New, boxtest.Node(spec, input, input), out)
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
	boxtest.PushAndEnd(t, box, rows)
	out.ExpectOrderedRows(want)
	if len(out.Rejected) != groups/3 || !sqlerr.Is(out.Rejected[0], sqlerr.NumericValueOutOfRange) {
		t.Errorf("rejected %d rows, want %d for overflow", len(out.Rejected), groups/3)
	}
}
