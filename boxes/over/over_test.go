package over

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func drawFrame(t *rapid.T, spec *graph.Over) graph.Frame {
	frame := graph.Frame{Unit: graph.FrameUnit(rapid.IntRange(0, 2).Draw(t, "unit"))}
	furthest := graph.UnboundedFollowing
	if spec.Pace == graph.ByOrder {
		furthest = graph.Following
	}
	bound := func(from, to graph.BoundKind) (b graph.FrameBound) {
		b.Kind = graph.BoundKind(rapid.IntRange(int(from), int(to)).Draw(t, "bound"))
		offset := rapid.Int64Range(0, 5).Draw(t, "offset")
		switch {
		case b.Kind != graph.Preceding && b.Kind != graph.Following:
		case frame.Unit == graph.Range && len(spec.Order) != 1:
			b.Kind = graph.CurrentRow
		case frame.Unit == graph.Range && spec.Order[0].Column == boxtest.FloatColumn:
			b.Offset = train.Value{Type: types.Float8.Type(), Float: float64(offset)}
		default:
			b.Offset = train.Int(types.Int8, offset)
		}
		return b
	}
	frame.Start = bound(graph.UnboundedPreceding, graph.Following)
	frame.End = bound(max(frame.Start.Kind, graph.Preceding), furthest)
	return frame
}

func drawOverCall(t *rapid.T, spec *graph.Over) boxtest.NaiveOverCall {
	call := boxtest.NaiveOverCall{OverCall: graph.OverCall{Frame: drawFrame(t, spec)}}
	if rapid.Bool().Draw(t, "aggregate") {
		unordered := slices.DeleteFunc(boxtest.AllCalls(), func(c boxtest.NaiveCall) bool { return len(c.Order) > 0 })
		aggregate := rapid.SampledFrom(unordered).Draw(t, "call")
		call.AggregateCall, call.Aggregate = aggregate.AggregateCall, &aggregate
		return call
	}
	names := []string{"nth_value", "last_value", "first_value", "lag", "lead", "row_number", "rank", "dense_rank"}
	if spec.Pace != graph.ByOrder {
		names = append(names, "percent_rank", "cume_dist", "ntile")
	}
	call.Name, call.Type = rapid.SampledFrom(names).Draw(t, "function"), types.Int8.Type()
	switch call.Name {
	case "lag", "lead":
		call.Args, call.Offset = []int{boxtest.IDColumn, boxtest.KeyColumn}[:rapid.IntRange(1, 2).Draw(t, "args")], rapid.Int64Range(-2, 3).Draw(t, "n")
	case "first_value", "last_value", "nth_value":
		call.Args, call.Type, call.Offset = []int{boxtest.TextColumn}, types.Text.Type(), rapid.Int64Range(1, 4).Draw(t, "n")
	case "ntile":
		call.Type, call.Offset = types.Int4.Type(), rapid.Int64Range(1, 7).Draw(t, "n")
	case "percent_rank", "cume_dist":
		call.Type = types.Float8.Type()
	}
	return call
}

func drawOver(t *rapid.T, pace graph.OverPace) (*graph.Over, []boxtest.NaiveOverCall) {
	spec := &graph.Over{Pace: pace, Partition: boxtest.DrawGroupKeys(t), Order: boxtest.DrawOrder(t, boxtest.ValueColumn, boxtest.FloatColumn, boxtest.KeyColumn)}
	switch pace {
	case graph.ByOrder:
		spec.Order = append([]graph.SortKey{{Column: boxtest.TimeColumn}}, spec.Order[:len(spec.Order)/2]...)
	case graph.ByPartition:
		spec.Partition = append([]int{boxtest.TimeColumn}, spec.Partition[:len(spec.Partition)/2]...)
	}
	calls := make([]boxtest.NaiveOverCall, rapid.IntRange(1, 3).Draw(t, "calls"))
	for i := range calls {
		calls[i] = drawOverCall(t, spec)
		spec.Calls = append(spec.Calls, calls[i].OverCall)
	}
	return spec, calls
}

func TestOverMatchesRecomputation(t *testing.T) {
	for name, pace := range map[string]graph.OverPace{"AtEnd": graph.AtEnd, "ByOrder": graph.ByOrder, "ByPartition": graph.ByPartition} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			spec, calls := drawOver(t, pace)
			stream := boxtest.DrawStream(t, pace != graph.AtEnd && rapid.IntRange(0, 5).Draw(t, "endless") < 5)
			node := boxtest.OverNode(spec, stream.Schema)
			out := boxtest.NewRecorder(t, node.Schema)
			box := boxtest.NewTwins(t, New, node, out, &eval.Env{})
			boxtest.Drive(t, box, []boxtest.Stream{stream}, func(seen []boxtest.Stream) {
				sent, held := boxtest.OverNaively(spec, calls, seen[0])
				out.ExpectRows(sent)
				out.ExpectHeldBack(seen[0], held)
				if late := boxtest.CountLate(0, seen[0]); out.LateRows != late {
					t.Fatalf("%d late rows, want %d", out.LateRows, late)
				}
				if awaited, waiting := box.Awaited(0); waiting && awaited <= seen[0].Watermark {
					t.Fatalf("awaits %d at %d", awaited, seen[0].Watermark)
				}
				if b, ok := box.Original.(*byPartition); ok && b.store.Len() != len(held) {
					t.Fatalf("holds %d rows, want %d", b.store.Len(), len(held))
				}
				if b, ok := box.Original.(*byOrder); ok && seen[0].Ended() && b.store.Len() != 0 {
					t.Fatalf("holds %d rows after the end", b.store.Len())
				}
			})
		}))
	}
}

func countOver(frame graph.Frame) graph.OverCall {
	return graph.OverCall{AggregateCall: graph.AggregateCall{Name: "count", Type: types.Int8.Type(), Filter: graph.None}, Frame: frame}
}

// The counts are PostgreSQL's for count(*) OVER (ORDER BY v RANGE offset PRECEDING).
func TestRangeOffsetsOfEachType(t *testing.T) {
	float := func(f float64) train.Value { return train.Value{Type: types.Float8.Type(), Float: f} }
	numeric := func(d decimal.Decimal) train.Value { return train.Value{Type: types.Numeric.Type(), Decimal: d} }
	interval := func(i datetime.Interval) train.Value { return train.Value{Type: types.Interval.Type(), Interval: i} }
	integer, date := func(n int64) train.Value { return train.Int(types.Int8, n) }, func(n int64) train.Value { return train.Int(types.Date, n) }
	for name, c := range map[string]struct {
		offset train.Value
		values []train.Value
		want   []int64
	}{
		"integers that overflow": {integer(math.MaxInt64), []train.Value{integer(math.MinInt64), integer(-2), integer(0)}, []int64{1, 2, 2}},
		"infinite floats":        {float(math.Inf(1)), []train.Value{float(math.Inf(-1)), float(1), float(math.Inf(1)), float(math.NaN())}, []int64{1, 2, 3, 1}},
		"numerics": {
			numeric(decimal.New(5, 1)),
			[]train.Value{numeric(decimal.New(10, 1)), numeric(decimal.New(150, 2)), numeric(decimal.New(201, 2)), numeric(decimal.NaN())},
			[]int64{1, 2, 1, 1},
		},
		"dates": {interval(datetime.Interval{Months: 1}), []train.Value{date(30), date(59), date(90), date(datetime.DateInfinity)}, []int64{1, 2, 2, 1}},
		"intervals": {
			interval(datetime.Interval{Days: 1}),
			[]train.Value{interval(datetime.Interval{}), interval(datetime.Interval{Micros: datetime.Day}), interval(datetime.Interval{Days: 3})},
			[]int64{1, 2, 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			spec := &graph.Over{Order: []graph.SortKey{{}}, Calls: []graph.OverCall{countOver(boxtest.Trailing(graph.Range, c.offset))}}
			node := boxtest.OverNode(spec, graph.Schema{Columns: []graph.Column{{Type: c.values[0].Type}}})
			out, rows := boxtest.NewRecorder(t, node.Schema), train.New(node.Input(0).Types())
			box := boxtest.Build(t, New, node, out)
			var want [][]train.Value
			for i, value := range c.values {
				rows.AppendValues(value)
				want = append(want, []train.Value{value, integer(c.want[i])})
			}
			boxtest.PushAndEnd(t, box, rows)
			out.ExpectOrderedRows(want)
		})
	}
}

func TestOverRejectsOnlyTheRowsThatOverflow(t *testing.T) {
	float := func(f float64) train.Value { return train.Value{Type: types.Float8.Type(), Float: f} }
	sum := graph.AggregateCall{Name: "sum", Args: []int{0}, Type: types.Float8.Type(), Filter: graph.None}
	spec := &graph.Over{Calls: []graph.OverCall{{AggregateCall: sum, Frame: boxtest.Trailing(graph.Rows, train.Int(types.Int8, 1))}}}
	node := boxtest.OverNode(spec, graph.Schema{Columns: []graph.Column{{Type: sum.Type}}})
	out, rows := boxtest.NewRecorder(t, node.Schema), train.New(node.Input(0).Types())
	box := boxtest.Build(t, New, node, out)
	for _, f := range []float64{1e308, 1e308, 1, 2} {
		rows.AppendValues(float(f))
	}
	boxtest.PushAndEnd(t, box, rows)
	out.ExpectOrderedRows([][]train.Value{{float(1e308), float(1e308)}, {float(1), float(1e308)}, {float(2), float(3)}})
	if len(out.Rejected) != 1 {
		t.Errorf("rejected %v, want one overflow", out.Rejected)
	}
}

type steadyOverCase struct {
	call graph.OverCall
	key  func(time int64) int64
}

func steadyOverCases() map[string]steadyOverCase {
	sumOver := func(frame graph.Frame) graph.OverCall {
		call := countOver(frame)
		call.Name, call.Args, call.Type = "sum", []int{boxtest.FloatColumn}, types.Float8.Type()
		return call
	}
	lag := graph.OverCall{AggregateCall: graph.AggregateCall{Name: "lag", Args: []int{boxtest.IDColumn}, Type: types.Int8.Type()}, Offset: 1}
	hundredKeys := func(time int64) int64 { return time % 100 }
	return map[string]steadyOverCase{
		"range":             {sumOver(boxtest.Trailing(graph.Range, train.Int(types.Int8, 5000))), hundredKeys},
		"range, fresh keys": {sumOver(boxtest.Trailing(graph.Range, train.Int(types.Int8, 5000))), boxtest.FreshKeys},
		"rows":              {sumOver(boxtest.Trailing(graph.Rows, train.Int(types.Int8, 10))), hundredKeys},
		"running":           {sumOver(graph.Frame{End: graph.FrameBound{Kind: graph.CurrentRow}}), hundredKeys},
		"lag":               {lag, hundredKeys},
	}
}

func (c steadyOverCase) start(tb testing.TB) (operator.Box, func()) {
	spec := &graph.Over{Pace: graph.ByOrder, Partition: []int{boxtest.KeyColumn}, Order: []graph.SortKey{{Column: boxtest.TimeColumn}}, Calls: []graph.OverCall{c.call}}
	box := boxtest.Build(tb, New, boxtest.OverNode(spec, boxtest.StreamSchema(true)), &boxtest.Discard{})
	rows := boxtest.SteadyTrain("text")
	return box, func() {
		boxtest.AdvanceTrain(rows, c.key)
		if err := box.Push(0, rows); err != nil {
			tb.Fatal(err)
		}
	}
}

func TestOverReusesItsMemory(t *testing.T) {
	for name, c := range steadyOverCases() {
		t.Run(name, func(t *testing.T) {
			box, step := c.start(t)
			boxtest.ExpectSteadyState(t, box, step)
		})
	}
}

func BenchmarkOver(b *testing.B) {
	for name, c := range steadyOverCases() {
		b.Run(name, func(b *testing.B) {
			_, step := c.start(b)
			boxtest.MeasureRows(b, train.TargetRows, step)
		})
	}
}
