package boxes

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func drawJoin(t *rapid.T) *graph.Join {
	spec := &graph.Join{Type: graph.JoinType(rapid.IntRange(0, 3).Draw(t, "type")), Keep: lists.UpTo[int](2 * streamWidth)}
	for _, column := range drawGroupKeys(t) {
		spec.Keys = append(spec.Keys, graph.JoinKey{Left: column, Right: column, NullsMatch: rapid.Bool().Draw(t, "nullsMatch")})
	}
	if rapid.IntRange(0, 3).Draw(t, "bounded") < 3 {
		low := rapid.Int64Range(-9, 5).Draw(t, "low")
		spec.Bound = &graph.TimeBound{Left: timeColumn, Right: timeColumn, Low: low, High: low + rapid.Int64Range(-1, 15).Draw(t, "width")}
	}
	if rapid.Bool().Draw(t, "residual") {
		spec.Other = expr.NewCall("<", types.Bool.Type(),
			expr.NewColumn(valueColumn, types.Int4.Type()), expr.NewColumn(streamWidth+valueColumn, types.Int4.Type()))
	}
	return spec
}

func joinNode(spec *graph.Join, left, right graph.Schema) *graph.Box {
	output := graph.Schema{Endless: left.Endless || right.Endless, Columns: pickColumns(slices.Concat(left.Columns, right.Columns), spec.Keep)}
	for i := range output.Columns {
		output.Columns[i].IsTime = output.Columns[i].IsTime && spec.Bound != nil
	}
	return testNode(spec, output, left, right)
}

func rowsJoin(spec *graph.Join, l, r testRow) bool {
	for _, key := range spec.Keys {
		if a := l.values[key.Left]; !a.Identical(r.values[key.Right]) || a.Null && !key.NullsMatch {
			return false
		}
	}
	if apart := r.time() - l.time(); spec.Bound != nil && (apart < spec.Bound.Low || apart > spec.Bound.High) {
		return false
	}
	a, b := l.values[valueColumn], r.values[valueColumn]
	return spec.Other == nil || !a.Null && !b.Null && a.Int < b.Int
}

// naiveJoin is what a join should have sent, and should still hold, after some input.
type naiveJoin struct {
	rows            [][]train.Value
	late            int
	held, unmatched [2][]int64 // times
}

func joinNaively(spec *graph.Join, seen []testStream) (n naiveJoin) {
	var rows [2][]testRow
	for port, s := range seen {
		rows[port] = slices.DeleteFunc(slices.Clone(s.rows), func(r testRow) bool { return spec.Bound != nil && r.isLate(0) })
		n.late += len(s.rows) - len(rows[port])
	}
	var matched [2]train.Bitmap
	for i, l := range rows[graph.Left] {
		for j, r := range rows[graph.Right] {
			if rowsJoin(spec, l, r) {
				n.rows = append(n.rows, slices.Concat(l.values, r.values))
				matched[graph.Left].Add(i)
				matched[graph.Right].Add(j)
			}
		}
	}
	for port := range rows {
		for i, r := range rows[port] {
			wanted := isOuter(spec, port) && !matched[port].Has(i)
			if mayStillMatch(spec, port, r, seen[1-port]) {
				n.held[port] = append(n.held[port], r.time())
				if wanted {
					n.unmatched[port] = append(n.unmatched[port], r.time())
				}
			} else if wanted {
				padded := slices.Repeat([]train.Value{{Null: true}}, 2*streamWidth)
				copy(padded[port*streamWidth:], r.values)
				n.rows = append(n.rows, padded)
			}
		}
	}
	return n
}

func isOuter(spec *graph.Join, port int) bool {
	return spec.Type == graph.FullJoin || spec.Type == graph.LeftJoin+graph.JoinType(port)
}

// lookAhead is how much later than a row on one port its matches can be.
func lookAhead(spec *graph.Join, port int) int64 {
	return [...]int64{spec.Bound.High, -spec.Bound.Low}[port]
}

func mayStillMatch(spec *graph.Join, port int, r testRow, other testStream) bool {
	nullKey := slices.ContainsFunc(spec.Keys, func(key graph.JoinKey) bool { return r.values[key.Left].Null && !key.NullsMatch })
	return !nullKey && !other.ended() && (spec.Bound == nil || r.time()+lookAhead(spec, port) >= other.watermark)
}

func leastOf(first int64, rest []int64) int64 { return slices.Min(append([]int64{first}, rest...)) }

func TestJoinMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := drawJoin(t)
		left, right := drawStream(t, rapid.Bool().Draw(t, "endless")), drawStream(t, rapid.Bool().Draw(t, "endless"))
		node := joinNode(spec, left.schema, right.schema)
		out := newRecorder(t, node.Schema)
		box := newTwins(t, node, out, &eval.Env{})
		j := box.original.(*join)
		for _, side := range j.sides {
			side.deferred.batchRows = rapid.SampledFrom([]int{1, 4, 1000}).Draw(t, "batch")
			side.deferred.loss = maxLoss - rapid.SampledFrom([]int{1000, 5, -1}).Draw(t, "credit")
		}
		feed(t, box, []testStream{left, right}, func(seen []testStream) {
			want := joinNaively(spec, seen)
			out.expectRows(want.rows)
			if out.late != want.late {
				t.Fatalf("%d late rows, want %d", out.late, want.late)
			}
			for port, side := range j.sides {
				held := side.store.Len()
				for _, batch := range side.deferred.batches {
					held += batch.unfiled
				}
				if held != len(want.held[port]) {
					t.Fatalf("port %d holds %d rows, want %d", port, held, len(want.held[port]))
				}
				if spec.Bound != nil && node.Schema.Endless && (!seen[0].ended() || !seen[1].ended()) {
					checkJoinTimes(t, box, spec, port, seen, want, out.watermarks[port*streamWidth+timeColumn])
				}
			}
			if held := len(want.held[0]) + len(want.held[1]); j.table.Len() > held && !seen[0].ended() && !seen[1].ended() {
				t.Fatalf("%d keys for %d rows", j.table.Len(), held)
			}
		})
	})
}

func checkJoinTimes(t *rapid.T, box *twins, spec *graph.Join, port int, seen []testStream, want naiveJoin, promised int64) {
	coming := seen[port].watermark
	if !isOuter(spec, port) {
		coming = max(coming, shiftTime(leastOf(seen[1-port].watermark, want.held[1-port]), -lookAhead(spec, port)))
	}
	if best := leastOf(coming, want.held[port]); promised != best {
		t.Fatalf("port %d: the watermark is %d, want %d", port, promised, best)
	}
	awaited, waiting := box.Awaited(1 - port)
	if times := want.unmatched[port]; waiting != (len(times) > 0) || waiting && awaited != slices.Min(times)+lookAhead(spec, port)+1 {
		t.Fatalf("awaits %d (%v) for unmatched rows at %v", awaited, waiting, times)
	}
}

func TestJoinStreamsPastAFinishedSide(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := drawJoin(t)
		spec.Bound, spec.Type = nil, spec.Type%2
		left, right := drawStream(t, true), drawStream(t, false)
		node := joinNode(spec, left.schema, right.schema)
		node.Schema.Columns[timeColumn].IsTime = true
		out := newRecorder(t, node.Schema)
		box := newTwins(t, node, out, &eval.Env{})
		if err := errors.Join(lend(box, graph.Right, &testStream{schema: right.schema}, right.rows), box.End(graph.Right)); err != nil {
			t.Fatal(err)
		}
		right.watermark = train.FinalWatermark
		feed(t, box, []testStream{left}, func(seen []testStream) {
			want := joinNaively(spec, []testStream{seen[0], right}).rows
			slices.SortStableFunc(want, func(a, b []train.Value) int { return int(a[idColumn].Int - b[idColumn].Int) })
			out.expectOrderedRows(want)
			if !seen[0].ended() && out.watermarks[timeColumn] != seen[0].watermark {
				t.Fatalf("the watermark is %d, want %d", out.watermarks[timeColumn], seen[0].watermark)
			}
		})
	})
}

// steadyTrain is a full train of a drawn stream's columns, whose times and keys advance sets.
func steadyTrain(text string) *train.Train {
	t := train.New(streamSchema(true).Types())
	for i := range int64(train.TargetRows) {
		t.AppendValues(train.Int(types.Int8, i), train.Int(types.Int8, 0), train.Int(types.Int8, 0), train.Int(types.Int4, i%100),
			train.Text(text), train.Value{Type: types.Float8.Type(), Float: float64(i)}, train.Bool(true))
	}
	return t
}

// advanceTrain gives the rows the next times, one apart, and keys that depend on them.
func advanceTrain(t *train.Train, key func(time int64) int64) {
	times := t.Columns[timeColumn]
	start := times.Ints[t.Len-1] + 1
	for row := range t.Len {
		times.Ints[row] = start + int64(row)
		t.Columns[keyColumn].Ints[row] = key(times.Ints[row])
	}
	times.Watermark = times.Ints[t.Len-1]
}

// trainGauge is an Outlet that notes the largest train.
type trainGauge struct {
	discard
	longest, mostText int
}

func (g *trainGauge) Send(port int, t *train.Train) error {
	text := 0
	for _, column := range t.Columns {
		text += len(column.Bytes)
	}
	g.longest, g.mostText = max(g.longest, t.Len), max(g.mostText, text)
	return g.discard.Send(port, t)
}

func TestJoinCutsItsBlowUpIntoTrains(t *testing.T) {
	for _, width := range []int{1, 20_000} {
		spec := &graph.Join{Keep: []int{textColumn, streamWidth + textColumn}}
		out := &trainGauge{}
		box, err := newJoin(joinNode(spec, streamSchema(false), streamSchema(false)), spec, out, &eval.Env{})
		if err != nil {
			t.Fatal(err)
		}
		rows := steadyTrain(strings.Repeat("x", width))
		rows.Truncate(50)
		if err := errors.Join(box.Push(graph.Right, rows), box.Push(graph.Left, rows)); err != nil {
			t.Fatal(err)
		}
		if out.rows != 50*50 || out.longest > train.TargetRows || out.mostText > 3*train.TargetBytes {
			t.Errorf("width %d: %+v", width, out)
		}
	}
}

func TestJoinRejectsOnlyThePairsThatFail(t *testing.T) {
	int4 := types.Int4.Type()
	quotient := expr.NewCall("/", int4, expr.NewColumn(valueColumn, int4), expr.NewColumn(streamWidth+valueColumn, int4))
	spec := &graph.Join{Keep: []int{valueColumn, streamWidth + valueColumn}}
	spec.Other = expr.NewCall("=", types.Bool.Type(), quotient, expr.NewConst(train.Int(types.Int4, 1)))
	node := joinNode(spec, streamSchema(true), streamSchema(true))
	out := newRecorder(t, node.Schema)
	box, err := newJoin(node, spec, out, &eval.Env{})
	if err != nil {
		t.Fatal(err)
	}
	rows := steadyTrain("")
	rows.Truncate(2)
	if err := errors.Join(box.Push(graph.Right, rows), box.Push(graph.Left, rows)); err != nil {
		t.Fatal(err)
	}
	out.expectRows([][]train.Value{{train.Int(types.Int4, 1), train.Int(types.Int4, 1)}})
	if len(out.rejected) != 2 {
		t.Errorf("rejected %v, want two divisions by zero", out.rejected)
	}
}

// steadyJoin returns a join of two streams whose keys never return, and a step that feeds it a train of each.
func steadyJoin(tb testing.TB, joinType graph.JoinType, bound *graph.TimeBound, key func(int64) int64) (Box, func()) {
	spec := &graph.Join{Type: joinType, Keep: []int{timeColumn, valueColumn, textColumn, streamWidth + floatColumn}}
	spec.Keys, spec.Bound = []graph.JoinKey{{Left: keyColumn, Right: keyColumn}}, bound
	box, err := newJoin(joinNode(spec, streamSchema(true), streamSchema(true)), spec, &discard{}, &eval.Env{})
	if err != nil {
		tb.Fatal(err)
	}
	rows := steadyTrain("some twenty bytes...")
	return box, func() {
		advanceTrain(rows, key)
		if err := errors.Join(box.Push(graph.Right, rows), box.Push(graph.Left, rows)); err != nil {
			tb.Fatal(err)
		}
	}
}

func within(d int64) *graph.TimeBound {
	return &graph.TimeBound{Left: timeColumn, Right: timeColumn, Low: -d, High: d}
}

func freshKeys(time int64) int64 { return time }

// expectSteadyState fails if a box's memory grows, or it allocates for each row, once it is warm.
func expectSteadyState(t *testing.T, box Box, step func()) {
	t.Helper()
	for range 30 {
		step()
	}
	warm := box.StateBytes()
	if allocations := testing.AllocsPerRun(60, step); allocations > 4 {
		t.Errorf("%v allocations a train", allocations)
	}
	if now := box.StateBytes(); now > warm*5/4 {
		t.Errorf("the state grew from %d to %d bytes", warm, now)
	}
}

func TestBoundedJoinReusesItsMemory(t *testing.T) {
	box, step := steadyJoin(t, graph.FullJoin, within(3000), freshKeys)
	expectSteadyState(t, box, step)
}

func BenchmarkJoin(b *testing.B) {
	for name, c := range map[string]struct {
		joinType graph.JoinType
		bound    *graph.TimeBound
		key      func(int64) int64
	}{
		"unbounded":   {graph.InnerJoin, nil, freshKeys},
		"fresh keys":  {graph.InnerJoin, within(10_000), freshKeys},
		"full":        {graph.FullJoin, within(10_000), freshKeys},
		"steady keys": {graph.InnerJoin, within(500), func(time int64) int64 { return time % 1000 }},
		"one key":     {graph.InnerJoin, within(0), func(int64) int64 { return 0 }},
	} {
		b.Run(name, func(b *testing.B) {
			_, step := steadyJoin(b, c.joinType, c.bound, c.key)
			measureRows(b, 2*train.TargetRows, step)
		})
	}
}

// BenchmarkJoinOfHistory has one key, no watermarks and no order: only the index by time finds matches.
func BenchmarkJoinOfHistory(b *testing.B) {
	const trains = 200
	spec, rows := &graph.Join{Keep: []int{idColumn}, Match: graph.Match{Bound: within(1)}}, steadyTrain("")
	node, random := joinNode(spec, streamSchema(false), streamSchema(false)), rand.New(rand.NewPCG(1, 2))
	measureRows(b, 2*trains*rows.Len, func() {
		box, err := newJoin(node, spec, &discard{}, &eval.Env{})
		for _, port := range []int{graph.Right, graph.Left} {
			for range trains {
				for row := range rows.Len {
					rows.Columns[timeColumn].Ints[row] = random.Int64N(3 * trains * train.TargetRows)
				}
				err = errors.Join(err, box.Push(port, rows))
			}
			err = errors.Join(err, box.End(port))
		}
		if err != nil {
			b.Fatal(err)
		}
	})
}

func measureRows(b *testing.B, rowsPerStep int, step func()) {
	b.ReportAllocs()
	for b.Loop() {
		step()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rowsPerStep), "ns/row")
}
