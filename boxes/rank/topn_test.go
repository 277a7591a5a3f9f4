package rank

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

func drawTopN(t *rapid.T) *graph.TopN {
	return &graph.TopN{
		Partition: boxtest.DrawGroupKeys(t), Order: boxtest.DrawOrder(t, boxtest.ValueColumn, boxtest.FloatColumn, boxtest.KeyColumn),
		Ranking:  rapid.SampledFrom([]graph.Ranking{graph.RowNumber, graph.Rank, graph.DenseRank}).Draw(t, "ranking"),
		Offset:   rapid.SampledFrom([]int64{0, 0, 1, 4}).Draw(t, "offset"),
		Last:     rapid.SampledFrom([]int64{1, 3, 2, 6, 20, 0, graph.Unlimited}).Draw(t, "last"),
		Numbered: rapid.Bool().Draw(t, "numbered"),
	}
}

// topNaively ranks all the rows that an Over would send, and keeps some.
func topNaively(spec *graph.TopN, seen boxtest.Stream) (top [][]train.Value, held []boxtest.Row) {
	var call boxtest.NaiveOverCall
	call.Name = string(spec.Ranking)
	ranked, held := boxtest.OverNaively(&graph.Over{Partition: spec.Partition, Order: spec.Order, Pace: spec.Pace}, []boxtest.NaiveOverCall{call}, seen)
	for _, row := range ranked {
		if place := row[boxtest.StreamWidth].Int; place <= spec.Offset || spec.Last != graph.Unlimited && place > spec.Last {
			continue
		}
		if !spec.Numbered {
			row = row[:boxtest.StreamWidth]
		}
		top = append(top, row)
	}
	return top, held
}

func TestTopNIsKeptCurrent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := drawTopN(t)
		in, node, standing := boxtest.DrawChangelog(t, func(input graph.Schema) *graph.Box { return boxtest.TopNNode(spec, input) })
		out := boxtest.NewView(t, node.Schema)
		box := boxtest.NewTwins(t, NewTopN, node, out, &eval.Env{})
		for range 15 {
			in.Commit(t, box)
			want, _ := topNaively(spec, standing())
			out.ExpectRows(want)
			if !in.Schema.Retracts && spec.Offset == 0 {
				out.ExpectNet()
			}
			if held := box.Original.(*incrementalTopN).partitions.Store().Len(); !in.Schema.Retracts && spec.Offset == 0 && held != len(want) {
				t.Fatalf("holds %d rows to show %d", held, len(want))
			}
		}
	})
}

func TestTopNSendsEachWindowOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec, stream := drawTopN(t), boxtest.DrawStream(t, rapid.IntRange(0, 3).Draw(t, "endless") > 0)
		if stream.Schema.Endless {
			spec.Pace, spec.Partition = graph.ByPartition, append([]int{boxtest.TimeColumn}, spec.Partition...)
		}
		node := boxtest.TopNNode(spec, stream.Schema)
		out := boxtest.NewRecorder(t, node.Schema)
		box := boxtest.NewTwins(t, NewTopN, node, out, &eval.Env{})
		store := box.Original.(*finalTopN).partitions.Store()
		boxtest.Drive(t, box, []boxtest.Stream{stream}, func(seen []boxtest.Stream) {
			want, held := topNaively(spec, seen[0])
			out.ExpectRows(want)
			if late := boxtest.CountLate(0, seen[0]); out.LateRows != late {
				t.Fatalf("%d late rows, want %d", out.LateRows, late)
			}
			needed, _ := topNaively(spec, boxtest.Stream{Rows: held, Watermark: train.FinalWatermark})
			if spec.Offset == 0 && store.Len() != len(needed) {
				t.Fatalf("holds %d rows, want %d", store.Len(), len(needed))
			}
			if awaited, waiting := box.Awaited(0); waiting && awaited <= seen[0].Watermark {
				t.Fatalf("awaits %d at %d", awaited, seen[0].Watermark)
			}
		})
	})
}

// steadyTopN keeps the latest rows of a hundred keys, so that every row enters.
func steadyTopN(tb testing.TB, last int64) (operator.Box, func()) {
	spec := &graph.TopN{
		Partition: []int{boxtest.KeyColumn}, Order: []graph.SortKey{{Column: boxtest.TimeColumn, Descending: true}},
		Ranking: graph.RowNumber, Last: last, Numbered: true,
	}
	box, rows := boxtest.Build(tb, NewTopN, boxtest.TopNNode(spec, boxtest.NewChangelog(false).Schema), &boxtest.Discard{}), boxtest.SteadyTrain("text")
	return box, func() {
		boxtest.AdvanceTrain(rows, func(time int64) int64 { return time % 100 })
		boxtest.NoError(tb, box.Push(0, rows))
		boxtest.NoError(tb, box.(operator.Settler).Settle())
	}
}

func TestTopNReusesItsMemory(t *testing.T) {
	for _, last := range []int64{1, 10} {
		box, step := steadyTopN(t, last)
		boxtest.ExpectSteadyState(t, box, step)
	}
}

func BenchmarkTopN(b *testing.B) {
	_, step := steadyTopN(b, 10)
	boxtest.MeasureRows(b, train.TargetRows, step)
}
