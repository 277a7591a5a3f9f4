package boxes

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

var boundColumns = []graph.Column{
	{Name: "window_start", Type: types.Int8.Type(), IsTime: true},
	{Name: "window_end", Type: types.Int8.Type(), IsTime: true},
}

func drawWindows(t *rapid.T) graph.Windows {
	w := graph.Windows{Size: rapid.Int64Range(1, 20).Draw(t, "size"), Origin: rapid.Int64Range(-9, 9).Draw(t, "origin")}
	if w.Advance = w.Size; rapid.IntRange(0, 3).Draw(t, "slides") > 0 {
		w.Advance = rapid.Int64Range(1, 7).Draw(t, "advance")
	}
	return w
}

func drawGrouping(t *rapid.T, calls naiveCallList) graph.Grouping {
	return graph.Grouping{Time: timeColumn, Slack: rapid.Int64Range(0, 3).Draw(t, "window slack"), Keys: drawGroupKeys(t), Calls: calls.specs()}
}

// gridPoints lists the instants origin + n*step from well before a stream's rows to well after them.
func gridPoints(s testStream, origin, step int64) (points []int64) {
	end := int64(100)
	for _, r := range s.rows {
		end = max(end, r.time()+100)
	}
	for at := origin - 150/step*step; at < end; at += step {
		points = append(points, at)
	}
	return points
}

// naiveWindow is one window of a Tumble, Slide or Resample grid, recomputed.
type naiveWindow struct {
	start, end int64 // as sent
	closes     int64 // the least watermark that closes it
	rows       []testRow
}

// checkWindows holds a box to the windows that it should have sent, promised and be waiting for.
func checkWindows(p *panes, out *recorder, calls naiveCallList, windows []naiveWindow, watermark int64) {
	var want [][]train.Value
	var open []naiveWindow
	held, awaited := 0, int64(math.MaxInt64)
	for _, w := range windows {
		if w.closes <= watermark {
			want = append(want, calls.groups(w.rows, p.Keys, w.start, w.end)...)
		} else if open = append(open, w); len(w.rows) > 0 {
			held, awaited = held+len(w.rows), min(awaited, w.closes)
		}
	}
	out.expectRows(want)
	starts := len(p.Keys)
	if !slices.IsSortedFunc(out.rows, func(a, b []train.Value) int { return int(a[starts].Int - b[starts].Int) }) {
		out.t.Fatalf("the windows are out of order")
	}
	if got := out.watermarks[starts:]; len(open) > 0 && watermark != train.NoWatermark &&
		(got[0] != open[0].start || got[1] != open[0].end) {
		out.t.Fatalf("watermarks %v, want %d and %d", got[:2], open[0].start, open[0].end)
	}
	if got, waiting := p.Awaited(0); waiting != (held > 0) || waiting && got != awaited {
		out.t.Fatalf("Awaited = %d, %t, want %d, %t", got, waiting, awaited, held > 0)
	}
	if p.set.Len() > 3*held || p.table.Len() > held || p.slider != nil && p.slider.table.Len() > held {
		out.t.Fatalf("%d slots and %d panes for %d rows in open windows", p.set.Len(), p.table.Len(), held)
	}
}

func naiveTimeWindows(s testStream, spec *graph.TimeWindow) (windows []naiveWindow, late int) {
	skipped := map[int]bool{}
	for _, start := range gridPoints(s, spec.Windows.Origin, spec.Windows.Advance) {
		w := naiveWindow{start: start, end: start + spec.Windows.Size, closes: start + spec.Windows.Size + spec.Slack}
		for i, r := range s.rows {
			if r.time() < w.start || r.time() >= w.end {
				continue
			}
			if w.closes <= r.arrival {
				skipped[i] = true
			} else {
				w.rows = append(w.rows, r)
			}
		}
		windows = append(windows, w)
	}
	return windows, len(skipped)
}

func TestTimeWindowMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		endless := rapid.IntRange(0, 4).Draw(t, "endless") != 2
		input, calls := drawStream(t, endless), drawCalls(t, naiveCalls())
		spec := &graph.TimeWindow{
			Grouping: drawGrouping(t, calls), Windows: drawWindows(t),
		}
		out := newRecorder(t, calls.schema(endless, append(pickColumns(input.schema.Columns, spec.Keys), boundColumns...)...))
		box := newTwins(t, testNode(spec, out.schema, input.schema), out, &eval.Env{})
		feed(t, box, []testStream{input}, func(seen []testStream) {
			windows, late := naiveTimeWindows(seen[0], spec)
			checkWindows(box.original.(*timeWindow).panes, out, calls, windows, seen[0].watermark)
			if out.late != late {
				t.Fatalf("%d rows were late, want %d", out.late, late)
			}
		})
	})
}

// relay is an Outlet that records what a box sends and passes it on to another.
type relay struct {
	*recorder
	to *twins
}

func (r relay) Send(port int, t *train.Train) error {
	return errors.Join(r.recorder.Send(port, t), r.to.Push(0, t))
}

func TestLabelThenGroupingIsTheSameAsAWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		input, calls := drawStream(t, true), drawCalls(t, naiveCalls())
		label := &graph.Label{Time: timeColumn, Windows: drawWindows(t)}
		spec := &graph.TimeWindow{
			Grouping: graph.Grouping{Time: streamWidth, Keys: drawGroupKeys(t), Calls: calls.specs()}, Windows: label.Windows, Labelled: true,
		}
		labelled := newRecorder(t, graph.Schema{Endless: true, Columns: slices.Concat(input.schema.Columns, boundColumns)})
		out := newRecorder(t, calls.schema(true, append(pickColumns(input.schema.Columns, spec.Keys), boundColumns...)...))
		grouping := newTwins(t, testNode(spec, out.schema, labelled.schema), out, &eval.Env{})
		box := newTwins(t, testNode(label, labelled.schema, input.schema), relay{labelled, grouping}, &eval.Env{})
		feed(t, box, []testStream{input}, func(seen []testStream) {
			labelled.expectOrderedRows(naiveLabels(seen[0], label.Windows))
			windows, _ := naiveTimeWindows(seen[0], spec)
			if seen[0].ended() && grouping.End(0) != nil {
				t.Fatal("End failed")
			}
			var want [][]train.Value
			for _, w := range windows {
				if w.closes <= seen[0].watermark {
					want = append(want, calls.groups(w.rows, spec.Keys, w.start, w.end)...)
				}
			}
			out.expectRows(want)
		})
	})
}

func naiveLabels(s testStream, w graph.Windows) (rows [][]train.Value) {
	starts := gridPoints(s, w.Origin, w.Advance)
	for _, r := range s.rows {
		for _, start := range starts {
			if start <= r.time() && r.time() < start+w.Size {
				rows = append(rows, append(slices.Clone(r.values), train.Int(types.Int8, start), train.Int(types.Int8, start+w.Size)))
			}
		}
	}
	return rows
}

func TestStragglerIsLateOnceForAllItsLabels(t *testing.T) {
	input := graph.Schema{Endless: true, Columns: boundColumns[:1]}
	spec := &graph.TimeWindow{Windows: graph.Windows{Size: 30, Advance: 10}, Labelled: true}
	out := newRecorder(t, graph.Schema{Endless: true, Columns: boundColumns})
	box, err := newTimeWindow(testNode(spec, out.schema, input), spec, out)
	if err != nil {
		t.Fatal(err)
	}
	starts := &train.Vector{Type: types.Int8.Type(), Ints: []int64{0, 10, 20}, Arrivals: []int64{20, 20}, Watermark: 20}
	pushAndEnd(t, box, &train.Train{Columns: []*train.Vector{starts}, Len: 3, Origins: []int32{4, 4, 4}})
	out.compare(showRows(out.rows), []string{"20 50 "})
	if out.late != 1 {
		t.Errorf("the row was late %d times", out.late)
	}
}

// countInWindows makes a box that counts the rows of a lone time column.
func countInWindows(t testing.TB, kind types.Kind, windows graph.Windows) (Box, *recorder) {
	t.Helper()
	time := graph.Column{Type: kind.Type(), IsTime: true}
	spec := &graph.TimeWindow{Windows: windows, Grouping: graph.Grouping{Calls: []graph.AggregateCall{{Name: "count", Filter: graph.None}}}}
	out := newRecorder(t, graph.Schema{Columns: []graph.Column{time, time, {Type: types.Int8.Type()}}})
	box, err := newTimeWindow(testNode(spec, out.schema, graph.Schema{Columns: []graph.Column{time}}), spec, out)
	if err != nil {
		t.Fatal(err)
	}
	return box, out
}

func TestTimeWindowAtTheEndsOfTime(t *testing.T) {
	tests := []struct {
		name     string
		time     train.Value
		want     []string
		rejected sqlerr.Code
	}{
		{"greatest bigint", train.Int(types.Int8, math.MaxInt64), []string{"9223372036854775800 9223372036854775807 1 "}, ""},
		{"least bigint", train.Int(types.Int8, math.MinInt64), []string{"-9223372036854775808 -9223372036854775800 1 "}, ""},
		{"greatest integer", train.Int(types.Int4, math.MaxInt32), nil, sqlerr.NumericValueOutOfRange},
		{"infinity", train.Int(types.Timestamp, datetime.Infinity), nil, sqlerr.DatetimeFieldOverflow},
		{"NULL", train.Null(types.Int8.Type()), nil, sqlerr.NullValueNotAllowed},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			box, out := countInWindows(t, test.time.Type.Kind, graph.Windows{Size: 10, Advance: 10})
			rows := train.New([]types.Type{test.time.Type})
			rows.AppendValues(test.time)
			pushAndEnd(t, box, rows)
			out.compare(showRows(out.rows), test.want)
			if err := errors.Join(out.rejected...); test.rejected == "" && err != nil || test.rejected != "" && !sqlerr.Is(err, test.rejected) {
				t.Errorf("rejected with %v, want SQLSTATE %q", err, test.rejected)
			}
		})
	}
}

func TestEndlessBurstOfWindowsCanBeStopped(t *testing.T) {
	box, out := countInWindows(t, types.Int8, graph.Windows{Size: 1 << 60, Advance: 1})
	rows := train.New([]types.Type{types.Int8.Type()})
	rows.AppendValues(train.Int(types.Int8, 0))
	out.stop = errors.New("canceled")
	if err := errors.Join(box.Push(0, rows), box.End(0)); !errors.Is(err, out.stop) || len(out.rows) != train.TargetRows {
		t.Errorf("got %v after %d rows, want the outlet's error after one train", err, len(out.rows))
	}
}

// steadyWindows returns a box and a function that pushes it the next train of a steady stream.
func steadyWindows(tb testing.TB, windows graph.Windows, keys []int, rowsPerKey int64) (Box, func()) {
	tb.Helper()
	number := graph.Column{Type: types.Int8.Type()}
	input := graph.Schema{Endless: true, Columns: []graph.Column{boundColumns[0], number}}
	spec := &graph.TimeWindow{Windows: windows, Grouping: graph.Grouping{Keys: keys, Calls: []graph.AggregateCall{
		{Name: "count", Filter: graph.None}, {Name: "max", Args: []int{1}, Filter: graph.None},
	}}}
	output := graph.Schema{Columns: slices.Concat(pickColumns(input.Columns, keys), boundColumns, []graph.Column{number, number})}
	box, err := newTimeWindow(testNode(spec, output, input), spec, &discard{})
	if err != nil {
		tb.Fatal(err)
	}
	return box, driftingPush(tb, box, input, rowsPerKey)
}

// driftingPush returns a function that pushes the next train of a stream of times and keys. The stream
// has one row for each unit of time, and its keys drift: each gets rowsPerKey rows and never returns.
func driftingPush(tb testing.TB, box Box, input graph.Schema, rowsPerKey int64) func() {
	rows, now := train.New(input.Types()), int64(0)
	times, ids := rows.Columns[0], rows.Columns[1]
	rows.Len, times.Ints, ids.Ints = train.TargetRows, make([]int64, train.TargetRows), make([]int64, train.TargetRows)
	return func() {
		base := now / rowsPerKey
		for i := range times.Ints {
			times.Ints[i], ids.Ints[i] = now, base+now*37&63
			now++
		}
		times.Watermark = now
		if err := box.Push(0, rows); err != nil {
			tb.Fatal(err)
		}
	}
}

func TestSteadyWindowsReuseTheirMemory(t *testing.T) {
	for _, advance := range []int64{4096, 512} {
		box, push := steadyWindows(t, graph.Windows{Size: 4096, Advance: advance}, []int{1}, 16)
		expectSteady(t, box, push)
	}
}

func expectSteady(t *testing.T, box Box, push func()) {
	t.Helper()
	for range 50 {
		push()
	}
	before := box.StateBytes()
	if allocs := testing.AllocsPerRun(200, push); allocs > 0 || box.StateBytes() > before+before/10 {
		t.Errorf("%v allocations a train, and state went from %d to %d bytes", allocs, before, box.StateBytes())
	}
}

func benchmarkWindows(b *testing.B, windows graph.Windows, keys []int) {
	_, push := steadyWindows(b, windows, keys, 16)
	benchmarkPush(b, push)
}

func BenchmarkTumble(b *testing.B) {
	windows := graph.Windows{Size: 100_000, Advance: 100_000}
	b.Run("keyed", func(b *testing.B) { benchmarkWindows(b, windows, []int{1}) })
	b.Run("unkeyed", func(b *testing.B) { benchmarkWindows(b, windows, nil) })
}

func BenchmarkSlide(b *testing.B) {
	b.Run("keyed", func(b *testing.B) { benchmarkWindows(b, graph.Windows{Size: 100_000, Advance: 20_000}, []int{1}) })
	b.Run("deep", func(b *testing.B) { benchmarkWindows(b, graph.Windows{Size: 1_000_000, Advance: 100}, nil) })
}

// BenchmarkTumbleShuffled is a finite input in which hardly two rows running share a window.
func BenchmarkTumbleShuffled(b *testing.B) {
	rows := train.New([]types.Type{types.Int8.Type()})
	for _, time := range rand.New(rand.NewPCG(1, 2)).Perm(1 << 18) {
		rows.AppendValues(train.Int(types.Int8, int64(time)))
	}
	b.ReportAllocs()
	for b.Loop() {
		box, _ := countInWindows(b, types.Int8, graph.Windows{Size: 100, Advance: 100})
		pushAndEnd(b, box, rows)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows.Len), "ns/row")
}
