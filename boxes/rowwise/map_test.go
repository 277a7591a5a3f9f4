package rowwise

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The Map under test selects time, time / key, text || '!'.
var (
	testMap = &graph.Map{Exprs: []*expr.Expr{
		streamColumn(boxtest.TimeColumn),
		quotient,
		expr.NewCall("||", types.Text.Type(), streamColumn(boxtest.TextColumn), expr.NewConst(train.Text("!"))),
	}}
	testMapColumns = lists.Pick(boxtest.StreamSchema(true).Columns, []int{boxtest.TimeColumn, boxtest.KeyColumn, boxtest.TextColumn})
)

func TestMapMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input, out := boxtest.DrawStream(t, true), boxtest.NewRecorder(t, graph.Schema{Endless: true, Columns: testMapColumns})
		boxtest.Drive(t, boxtest.NewTwins(t, NewMap, boxtest.Node(testMap, out.Schema, input.Schema), out, &eval.Env{}), []boxtest.Stream{input}, func(seen []boxtest.Stream) {
			var want [][]train.Value
			for _, r := range seen[0].Rows {
				if q, ok := naiveQuotient(r); ok {
					text := r.Values[boxtest.TextColumn]
					text.Text += "!"
					want = append(want, []train.Value{r.Values[boxtest.TimeColumn], q, text})
				}
			}
			out.ExpectOrderedRows(want)
			out.ExpectPassedOn(0, seen[0])
			expectDivisionsByZero(t, out, len(seen[0].Rows)-len(want))
		})
	})
}

func TestMapDoesNotAllocate(t *testing.T) {
	expectNoAllocation(t, steadyPush(t, NewMap, testMap, testMapColumns))
}

func BenchmarkMap(b *testing.B) {
	boxtest.MeasureRows(b, train.TargetRows, steadyPush(b, NewMap, testMap, testMapColumns))
}
