package boxes

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func drawTopN(t *rapid.T) *graph.TopN {
	return &graph.TopN{
		Partition: drawGroupKeys(t), Order: drawOrder(t, valueColumn, floatColumn, keyColumn),
		Ranking:  rapid.SampledFrom([]graph.Ranking{graph.RowNumber, graph.Rank, graph.DenseRank}).Draw(t, "ranking"),
		Offset:   rapid.SampledFrom([]int64{0, 0, 1, 4}).Draw(t, "offset"),
		Last:     rapid.SampledFrom([]int64{1, 3, 2, 6, 20, 0, graph.Unlimited}).Draw(t, "last"),
		Numbered: rapid.Bool().Draw(t, "numbered"),
	}
}

func topNNode(spec *graph.TopN, input graph.Schema) *graph.Box {
	output := graph.Schema{Endless: input.Endless, Retracts: input.Endless && spec.Pace == graph.AtEnd, Columns: slices.Clone(input.Columns)}
	if spec.Numbered {
		output.Columns = append(output.Columns, graph.Column{Type: types.Int8.Type()})
	}
	return testNode(spec, output, input)
}

// topNaively ranks all the rows that an Over would send, and keeps some.
func topNaively(spec *graph.TopN, seen testStream) (top [][]train.Value, held []testRow) {
	var call naiveOverCall
	call.Name = string(spec.Ranking)
	ranked, held := overNaively(&graph.Over{Partition: spec.Partition, Order: spec.Order, Pace: spec.Pace}, []naiveOverCall{call}, seen)
	for _, row := range ranked {
		if place := row[streamWidth].Int; place <= spec.Offset || spec.Last != graph.Unlimited && place > spec.Last {
			continue
		}
		if !spec.Numbered {
			row = row[:streamWidth]
		}
		top = append(top, row)
	}
	return top, held
}

// drawChurn gives an input to a box that is kept current. Its ties go by arrival unless it is a table's.
func drawChurn(t *rapid.T, node func(graph.Schema) *graph.Box) (in *churn, _ *graph.Box, standing func() testStream) {
	in = newChurn(rapid.IntRange(0, 2).Draw(t, "retracts") > 0)
	box, isTable := node(in.schema), in.schema.Retracts && rapid.Bool().Draw(t, "table")
	if !isTable {
		box.Inputs[0].Box = testNode(&graph.Expire{}, in.schema, streamSchema(true))
	}
	return in, box, func() testStream {
		s := testStream{watermark: train.FinalWatermark}
		for _, row := range in.rows {
			s.rows = append(s.rows, testRow{values: row, arrival: train.NoWatermark})
		}
		if isTable {
			s.rows = sortNaively(ascending([]int{idColumn}), s.rows)
		}
		return s
	}
}

func TestTopNIsKeptCurrent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := drawTopN(t)
		in, node, standing := drawChurn(t, func(input graph.Schema) *graph.Box { return topNNode(spec, input) })
		out := newMirror(t, node.Schema)
		box := newTwins(t, node, out, &eval.Env{})
		for range 15 {
			in.commit(t, box)
			want, _ := topNaively(spec, standing())
			out.expectRows(want)
			if !in.schema.Retracts && spec.Offset == 0 {
				out.expectNet()
			}
			if held := box.original.(*topNChanges).store.Len(); !in.schema.Retracts && spec.Offset == 0 && held != len(want) {
				t.Fatalf("holds %d rows to show %d", held, len(want))
			}
		}
	})
}

func TestTopNSendsEachWindowOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec, stream := drawTopN(t), drawStream(t, rapid.IntRange(0, 3).Draw(t, "endless") > 0)
		if stream.schema.Endless {
			spec.Pace, spec.Partition = graph.ByPartition, append([]int{timeColumn}, spec.Partition...)
		}
		node := topNNode(spec, stream.schema)
		out := newRecorder(t, node.Schema)
		box := newTwins(t, node, out, &eval.Env{})
		store := box.original.(*topNFinal).store
		feed(t, box, []testStream{stream}, func(seen []testStream) {
			want, held := topNaively(spec, seen[0])
			out.expectRows(want)
			if late := countLate(0, seen[0]); out.late != late {
				t.Fatalf("%d late rows, want %d", out.late, late)
			}
			needed, _ := topNaively(spec, testStream{rows: held, watermark: train.FinalWatermark})
			if spec.Offset == 0 && store.Len() != len(needed) {
				t.Fatalf("holds %d rows, want %d", store.Len(), len(needed))
			}
			if awaited, waiting := box.Awaited(0); waiting && awaited <= seen[0].watermark {
				t.Fatalf("awaits %d at %d", awaited, seen[0].watermark)
			}
		})
	})
}

// steadyTopN keeps the latest rows of a hundred keys, so that every row enters.
func steadyTopN(tb testing.TB, last int64) (Box, func()) {
	spec := &graph.TopN{
		Partition: []int{keyColumn}, Order: []graph.SortKey{{Column: timeColumn, Descending: true}},
		Ranking: graph.RowNumber, Last: last, Numbered: true,
	}
	box, rows := newTopN(topNNode(spec, newChurn(false).schema), spec, &discard{}), steadyTrain("text")
	return box, func() {
		advanceTrain(rows, func(time int64) int64 { return time % 100 })
		succeed(tb, box.Push(0, rows))
		succeed(tb, box.(Settler).Settle())
	}
}

func TestTopNReusesItsMemory(t *testing.T) {
	for _, last := range []int64{1, 10} {
		box, step := steadyTopN(t, last)
		expectSteadyState(t, box, step)
	}
}

func BenchmarkTopN(b *testing.B) {
	_, step := steadyTopN(b, 10)
	measureRows(b, train.TargetRows, step)
}
