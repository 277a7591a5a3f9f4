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

// The Map under test selects time, time / key, text || '!'.
var (
	testMap = &graph.Map{Exprs: []*expr.Expr{
		streamColumn(timeColumn),
		quotient,
		expr.NewCall("||", types.Text.Type(), streamColumn(textColumn), expr.NewConst(train.Text("!"))),
	}}
	testMapColumns = pickColumns(streamSchema(true).Columns, []int{timeColumn, keyColumn, textColumn})
)

func TestMapMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input, out := drawStream(t, true), newRecorder(t, graph.Schema{Endless: true, Columns: testMapColumns})
		feed(t, newTwins(t, testNode(testMap, out.schema, input.schema), out, &eval.Env{}), []testStream{input}, func(seen []testStream) {
			var want [][]train.Value
			for _, r := range seen[0].rows {
				if q, ok := naiveQuotient(r); ok {
					text := r.values[textColumn]
					text.Text += "!"
					want = append(want, []train.Value{r.values[timeColumn], q, text})
				}
			}
			out.expectOrderedRows(want)
			out.expectPassedOn(0, seen[0])
			out.expectDivisionsByZero(len(seen[0].rows) - len(want))
		})
	})
}

func TestMapDoesNotAllocate(t *testing.T) {
	expectNoAllocation(t, steadyPush(t, testMap, testMapColumns))
}

func BenchmarkMap(b *testing.B) { benchmarkPush(b, steadyPush(b, testMap, testMapColumns)) }
