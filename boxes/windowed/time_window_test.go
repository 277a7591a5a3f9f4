package windowed

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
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

func drawGrouping(t *rapid.T, calls boxtest.NaiveCalls) graph.Grouping {
	return graph.Grouping{Time: boxtest.TimeColumn, Slack: rapid.Int64Range(0, 3).Draw(t, "window slack"), Keys: boxtest.DrawGroupKeys(t), Calls: calls.Specs()}
}

// gridPoints lists the instants origin + n*step from well before a stream's rows to well after them.
func gridPoints(s boxtest.Stream, origin, step int64) (points []int64) {
	end := int64(100)
	for _, r := range s.Rows {
		end = max(end, r.Time()+100)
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
	rows       []boxtest.Row
}

// checkWindows holds a box to the windows that it should have sent, promised and be waiting for.
func checkWindows(t *rapid.T, p *panes, out *boxtest.Recorder, calls boxtest.NaiveCalls, windows []naiveWindow, watermark int64) {
	var want [][]train.Value
	var open []naiveWindow
	held, awaited := 0, int64(math.MaxInt64)
	for _, w := range windows {
		if w.closes <= watermark {
			want = append(want, calls.Groups(w.rows, p.Keys, w.start, w.end)...)
		} else if open = append(open, w); len(w.rows) > 0 {
			held, awaited = held+len(w.rows), min(awaited, w.closes)
		}
	}
	out.ExpectRows(want)
	starts := len(p.Keys)
	if !slices.IsSortedFunc(out.Rows, func(a, b []train.Value) int { return int(a[starts].Int - b[starts].Int) }) {
		t.Fatalf("the windows are out of order")
	}
	if got := out.Watermarks[starts:]; len(open) > 0 && watermark != train.NoWatermark &&
		(got[0] != open[0].start || got[1] != open[0].end) {
		t.Fatalf("watermarks %v, want %d and %d", got[:2], open[0].start, open[0].end)
	}
	if got, waiting := p.Awaited(0); waiting != (held > 0) || waiting && got != awaited {
		t.Fatalf("Awaited = %d, %t, want %d, %t", got, waiting, awaited, held > 0)
	}
	if p.set.Len() > 3*held || p.table.Len() > held || p.slider != nil && p.slider.table.Len() > held {
		t.Fatalf("%d slots and %d panes for %d rows in open windows", p.set.Len(), p.table.Len(), held)
	}
}

func naiveTimeWindows(s boxtest.Stream, spec *graph.TimeWindow) (windows []naiveWindow, late int) {
	skipped := map[int]bool{}
	for _, start := range gridPoints(s, spec.Windows.Origin, spec.Windows.Advance) {
		w := naiveWindow{start: start, end: start + spec.Windows.Size, closes: start + spec.Windows.Size + spec.Slack}
		for i, r := range s.Rows {
			if r.Time() < w.start || r.Time() >= w.end {
				continue
			}
			if w.closes <= r.Arrival {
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
		input, calls := boxtest.DrawStream(t, endless), boxtest.DrawCalls(t, boxtest.AllCalls())
		spec := &graph.TimeWindow{
			Grouping: drawGrouping(t, calls), Windows: drawWindows(t),
		}
		out := boxtest.NewRecorder(t, calls.Schema(endless, append(lists.Pick(input.Schema.Columns, spec.Keys), boundColumns...)...))
		box := boxtest.NewTwins(t, NewTimeWindow, boxtest.Node(spec, out.Schema, input.Schema), out, &eval.Env{})
		boxtest.Drive(t, box, []boxtest.Stream{input}, func(seen []boxtest.Stream) {
			windows, late := naiveTimeWindows(seen[0], spec)
			checkWindows(t, box.Original.(*timeWindow).panes, out, calls, windows, seen[0].Watermark)
			if out.LateRows != late {
				t.Fatalf("%d rows were late, want %d", out.LateRows, late)
			}
		})
	})
}

// countInWindows makes a box that counts the rows of a lone time column.
func countInWindows(t testing.TB, kind types.Kind, windows graph.Windows) (operator.Box, *boxtest.Recorder) {
	t.Helper()
	time := graph.Column{Type: kind.Type(), IsTime: true}
	spec := &graph.TimeWindow{Windows: windows, Grouping: graph.Grouping{Calls: []graph.AggregateCall{{Name: "count", Filter: graph.None}}}}
	out := boxtest.NewRecorder(t, graph.Schema{Columns: []graph.Column{time, time, {Type: types.Int8.Type()}}})
	box := boxtest.Build(t, NewTimeWindow, boxtest.Node(spec, out.Schema, graph.Schema{Columns: []graph.Column{time}}), out)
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
			boxtest.PushAndEnd(t, box, rows)
			out.ExpectLines(test.want)
			if err := errors.Join(out.Rejected...); test.rejected == "" && err != nil || test.rejected != "" && !sqlerr.Is(err, test.rejected) {
				t.Errorf("rejected with %v, want SQLSTATE %q", err, test.rejected)
			}
		})
	}
}

func TestEndlessBurstOfWindowsCanBeStopped(t *testing.T) {
	box, out := countInWindows(t, types.Int8, graph.Windows{Size: 1 << 60, Advance: 1})
	rows := train.New([]types.Type{types.Int8.Type()})
	rows.AppendValues(train.Int(types.Int8, 0))
	out.Stop = errors.New("canceled")
	if err := errors.Join(box.Push(0, rows), box.End(0)); !errors.Is(err, out.Stop) || len(out.Rows) != train.TargetRows {
		t.Errorf("got %v after %d rows, want the outlet's error after one train", err, len(out.Rows))
	}
}

// steadyWindows returns a box and a function that pushes it the next train of a steady stream.
func steadyWindows(tb testing.TB, windows graph.Windows, keys []int, rowsPerKey int64) (operator.Box, func()) {
	tb.Helper()
	number := graph.Column{Type: types.Int8.Type()}
	input := graph.Schema{Endless: true, Columns: []graph.Column{boundColumns[0], number}}
	spec := &graph.TimeWindow{Windows: windows, Grouping: graph.Grouping{Keys: keys, Calls: []graph.AggregateCall{
		{Name: "count", Filter: graph.None}, {Name: "max", Args: []int{1}, Filter: graph.None},
	}}}
	output := graph.Schema{Columns: slices.Concat(lists.Pick(input.Columns, keys), boundColumns, []graph.Column{number, number})}
	box := boxtest.Build(tb, NewTimeWindow, boxtest.Node(spec, output, input), &boxtest.Discard{})
	return box, driftingPush(tb, box, input, rowsPerKey)
}

// driftingPush returns a function that pushes the next train of a stream of times and keys. The stream
// has one row for each unit of time, and its keys drift: each gets rowsPerKey rows and never returns.
func driftingPush(tb testing.TB, box operator.Box, input graph.Schema, rowsPerKey int64) func() {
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

func expectSteady(t *testing.T, box operator.Box, push func()) {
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
	boxtest.MeasureRows(b, train.TargetRows, push)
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
		boxtest.PushAndEnd(b, box, rows)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows.Len), "ns/row")
}
