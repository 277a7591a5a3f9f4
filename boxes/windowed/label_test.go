package windowed

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// relay is an Outlet that records what a box sends and passes it on to another.
type relay struct {
	*boxtest.Recorder
	to *boxtest.Twins
}

func (r relay) Send(port int, t *train.Train) error {
	return errors.Join(r.Recorder.Send(port, t), r.to.Push(0, t))
}

func TestLabelThenGroupingIsTheSameAsAWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input, calls := boxtest.DrawStream(t, true), boxtest.DrawCalls(t, boxtest.AllCalls())
		label := &graph.Label{Time: boxtest.TimeColumn, Windows: drawWindows(t)}
		spec := &graph.TimeWindow{
			Grouping: graph.Grouping{Time: boxtest.StreamWidth, Keys: boxtest.DrawGroupKeys(t), Calls: calls.Specs()}, Windows: label.Windows, Labelled: true,
		}
		labelled := boxtest.NewRecorder(t, graph.Schema{Endless: true, Columns: slices.Concat(input.Schema.Columns, boundColumns)})
		out := boxtest.NewRecorder(t, calls.Schema(true, append(lists.Pick(input.Schema.Columns, spec.Keys), boundColumns...)...))
		grouping := boxtest.NewTwins(t, NewTimeWindow, boxtest.Node(spec, out.Schema, labelled.Schema), out, &eval.Env{})
		box := boxtest.NewTwins(t, NewLabel, boxtest.Node(label, labelled.Schema, input.Schema), relay{labelled, grouping}, &eval.Env{})
		boxtest.Drive(t, box, []boxtest.Stream{input}, func(seen []boxtest.Stream) {
			labelled.ExpectOrderedRows(naiveLabels(seen[0], label.Windows))
			windows, _ := naiveTimeWindows(seen[0], spec)
			if seen[0].Ended() && grouping.End(0) != nil {
				t.Fatal("End failed")
			}
			var want [][]train.Value
			for _, w := range windows {
				if w.closes <= seen[0].Watermark {
					want = append(want, calls.Groups(w.rows, spec.Keys, w.start, w.end)...)
				}
			}
			out.ExpectRows(want)
		})
	})
}

func naiveLabels(s boxtest.Stream, w graph.Windows) (rows [][]train.Value) {
	starts := gridPoints(s, w.Origin, w.Advance)
	for _, r := range s.Rows {
		for _, start := range starts {
			if start <= r.Time() && r.Time() < start+w.Size {
				rows = append(rows, append(slices.Clone(r.Values), train.Int(types.Int8, start), train.Int(types.Int8, start+w.Size)))
			}
		}
	}
	return rows
}

func TestStragglerIsLateOnceForAllItsLabels(t *testing.T) {
	input := graph.Schema{Endless: true, Columns: boundColumns[:1]}
	spec := &graph.TimeWindow{Windows: graph.Windows{Size: 30, Advance: 10}, Labelled: true}
	out := boxtest.NewRecorder(t, graph.Schema{Endless: true, Columns: boundColumns})
	box := boxtest.Build(t, NewTimeWindow, boxtest.Node(spec, out.Schema, input), out)
	starts := &train.Vector{Type: types.Int8.Type(), Ints: []int64{0, 10, 20}, Arrivals: []int64{20, 20}, Watermark: 20}
	boxtest.PushAndEnd(t, box, &train.Train{Columns: []*train.Vector{starts}, Len: 3, Origins: []int32{4, 4, 4}})
	out.ExpectLines([]string{"20 50 "})
	if out.LateRows != 1 {
		t.Errorf("the row was late %d times", out.LateRows)
	}
}
