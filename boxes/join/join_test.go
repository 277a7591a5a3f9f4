package join

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func drawJoin(t *rapid.T) *graph.Join {
	spec := &graph.Join{Type: graph.JoinType(rapid.IntRange(0, 3).Draw(t, "type")), Keep: lists.UpTo[int](2 * boxtest.StreamWidth)}
	for _, column := range boxtest.DrawGroupKeys(t) {
		spec.Keys = append(spec.Keys, graph.JoinKey{Left: column, Right: column, NullsMatch: rapid.Bool().Draw(t, "nullsMatch")})
	}
	if rapid.IntRange(0, 3).Draw(t, "bounded") < 3 {
		low := rapid.Int64Range(-9, 5).Draw(t, "low")
		spec.Bound = &graph.TimeBound{Left: boxtest.TimeColumn, Right: boxtest.TimeColumn, Low: low, High: low + rapid.Int64Range(-1, 15).Draw(t, "width")}
	}
	if rapid.Bool().Draw(t, "residual") {
		spec.Other = expr.NewCall("<", types.Bool.Type(),
			expr.NewColumn(boxtest.ValueColumn, types.Int4.Type()), expr.NewColumn(boxtest.StreamWidth+boxtest.ValueColumn, types.Int4.Type()))
	}
	return spec
}

func rowsJoin(spec *graph.Join, l, r boxtest.Row) bool {
	for _, key := range spec.Keys {
		if a := l.Values[key.Left]; !a.Identical(r.Values[key.Right]) || a.Null && !key.NullsMatch {
			return false
		}
	}
	if apart := r.Time() - l.Time(); spec.Bound != nil && (apart < spec.Bound.Low || apart > spec.Bound.High) {
		return false
	}
	a, b := l.Values[boxtest.ValueColumn], r.Values[boxtest.ValueColumn]
	return spec.Other == nil || !a.Null && !b.Null && a.Int < b.Int
}

// naiveJoin is what a join should have sent, and should still hold, after some input.
type naiveJoin struct {
	rows            [][]train.Value
	late            int
	held, unmatched [2][]int64 // times
}

func joinNaively(spec *graph.Join, seen []boxtest.Stream) (n naiveJoin) {
	var rows [2][]boxtest.Row
	for port, s := range seen {
		rows[port] = slices.DeleteFunc(slices.Clone(s.Rows), func(r boxtest.Row) bool { return spec.Bound != nil && r.IsLate(0) })
		n.late += len(s.Rows) - len(rows[port])
	}
	var matched [2]train.Bitmap
	for i, l := range rows[graph.Left] {
		for j, r := range rows[graph.Right] {
			if rowsJoin(spec, l, r) {
				n.rows = append(n.rows, slices.Concat(l.Values, r.Values))
				matched[graph.Left].Add(i)
				matched[graph.Right].Add(j)
			}
		}
	}
	for port := range rows {
		for i, r := range rows[port] {
			wanted := isOuter(spec, port) && !matched[port].Has(i)
			if mayStillMatch(spec, port, r, seen[1-port]) {
				n.held[port] = append(n.held[port], r.Time())
				if wanted {
					n.unmatched[port] = append(n.unmatched[port], r.Time())
				}
			} else if wanted {
				padded := slices.Repeat([]train.Value{{Null: true}}, 2*boxtest.StreamWidth)
				copy(padded[port*boxtest.StreamWidth:], r.Values)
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

func mayStillMatch(spec *graph.Join, port int, r boxtest.Row, other boxtest.Stream) bool {
	nullKey := slices.ContainsFunc(spec.Keys, func(key graph.JoinKey) bool { return r.Values[key.Left].Null && !key.NullsMatch })
	return !nullKey && !other.Ended() && (spec.Bound == nil || r.Time()+lookAhead(spec, port) >= other.Watermark)
}

func leastOf(first int64, rest []int64) int64 { return slices.Min(append([]int64{first}, rest...)) }

func TestJoinMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec := drawJoin(t)
		left, right := boxtest.DrawStream(t, rapid.Bool().Draw(t, "endless")), boxtest.DrawStream(t, rapid.Bool().Draw(t, "endless"))
		node := boxtest.JoinNode(spec, left.Schema, right.Schema)
		out := boxtest.NewRecorder(t, node.Schema)
		box := boxtest.NewTwins(t, New, node, out, &eval.Env{})
		j := box.Original.(*hashJoin)
		for _, side := range j.sides {
			side.deferred.batchRows = rapid.SampledFrom([]int{1, 4, 1000}).Draw(t, "batch")
			side.deferred.wasted = maxWasted - rapid.SampledFrom([]int{1000, 5, -1}).Draw(t, "credit")
		}
		boxtest.Drive(t, box, []boxtest.Stream{left, right}, func(seen []boxtest.Stream) {
			want := joinNaively(spec, seen)
			out.ExpectRows(want.rows)
			if out.LateRows != want.late {
				t.Fatalf("%d late rows, want %d", out.LateRows, want.late)
			}
			for port, side := range j.sides {
				held := side.store.Len()
				for _, batch := range side.deferred.batches {
					held += batch.unindexed
				}
				if held != len(want.held[port]) {
					t.Fatalf("port %d holds %d rows, want %d", port, held, len(want.held[port]))
				}
				if spec.Bound != nil && node.Schema.Endless && (!seen[0].Ended() || !seen[1].Ended()) {
					checkJoinTimes(t, box, spec, port, seen, want, out.Watermarks[port*boxtest.StreamWidth+boxtest.TimeColumn])
				}
			}
			if held := len(want.held[0]) + len(want.held[1]); j.table.Len() > held && !seen[0].Ended() && !seen[1].Ended() {
				t.Fatalf("%d keys for %d rows", j.table.Len(), held)
			}
		})
	})
}

func checkJoinTimes(t *rapid.T, box *boxtest.Twins, spec *graph.Join, port int, seen []boxtest.Stream, want naiveJoin, promised int64) {
	coming := seen[port].Watermark
	if !isOuter(spec, port) {
		coming = max(coming, shiftTime(leastOf(seen[1-port].Watermark, want.held[1-port]), -lookAhead(spec, port)))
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
		left, right := boxtest.DrawStream(t, true), boxtest.DrawStream(t, false)
		node := boxtest.JoinNode(spec, left.Schema, right.Schema)
		node.Schema.Columns[boxtest.TimeColumn].IsTime = true
		out := boxtest.NewRecorder(t, node.Schema)
		box := boxtest.NewTwins(t, New, node, out, &eval.Env{})
		if err := errors.Join(boxtest.PushRows(box, graph.Right, &boxtest.Stream{Schema: right.Schema}, right.Rows), box.End(graph.Right)); err != nil {
			t.Fatal(err)
		}
		right.Watermark = train.FinalWatermark
		boxtest.Drive(t, box, []boxtest.Stream{left}, func(seen []boxtest.Stream) {
			want := joinNaively(spec, []boxtest.Stream{seen[0], right}).rows
			slices.SortStableFunc(want, func(a, b []train.Value) int { return int(a[boxtest.IDColumn].Int - b[boxtest.IDColumn].Int) })
			out.ExpectOrderedRows(want)
			if !seen[0].Ended() && out.Watermarks[boxtest.TimeColumn] != seen[0].Watermark {
				t.Fatalf("the watermark is %d, want %d", out.Watermarks[boxtest.TimeColumn], seen[0].Watermark)
			}
		})
	})
}

// trainGauge is an Outlet that notes the largest train.
type trainGauge struct {
	boxtest.Discard
	longest, mostText int
}

func (g *trainGauge) Send(port int, t *train.Train) error {
	text := 0
	for _, column := range t.Columns {
		text += len(column.Bytes)
	}
	g.longest, g.mostText = max(g.longest, t.Len), max(g.mostText, text)
	return g.Discard.Send(port, t)
}

func TestJoinCutsItsBlowUpIntoTrains(t *testing.T) {
	for _, width := range []int{1, 20_000} {
		spec := &graph.Join{Keep: []int{boxtest.TextColumn, boxtest.StreamWidth + boxtest.TextColumn}}
		out := &trainGauge{}
		box := boxtest.Build(t, New, boxtest.JoinNode(spec, boxtest.StreamSchema(false), boxtest.StreamSchema(false)), out)
		rows := boxtest.SteadyTrain(strings.Repeat("x", width))
		rows.Truncate(50)
		if err := errors.Join(box.Push(graph.Right, rows), box.Push(graph.Left, rows)); err != nil {
			t.Fatal(err)
		}
		if out.Rows != 50*50 || out.longest > train.TargetRows || out.mostText > 3*train.TargetBytes {
			t.Errorf("width %d: %+v", width, out)
		}
	}
}

func TestJoinRejectsOnlyThePairsThatFail(t *testing.T) {
	int4 := types.Int4.Type()
	quotient := expr.NewCall("/", int4, expr.NewColumn(boxtest.ValueColumn, int4), expr.NewColumn(boxtest.StreamWidth+boxtest.ValueColumn, int4))
	spec := &graph.Join{Keep: []int{boxtest.ValueColumn, boxtest.StreamWidth + boxtest.ValueColumn}}
	spec.Other = expr.NewCall("=", types.Bool.Type(), quotient, expr.NewConst(train.Int(types.Int4, 1)))
	node := boxtest.JoinNode(spec, boxtest.StreamSchema(true), boxtest.StreamSchema(true))
	out := boxtest.NewRecorder(t, node.Schema)
	box := boxtest.Build(t, New, node, out)
	rows := boxtest.SteadyTrain("")
	rows.Truncate(2)
	if err := errors.Join(box.Push(graph.Right, rows), box.Push(graph.Left, rows)); err != nil {
		t.Fatal(err)
	}
	out.ExpectRows([][]train.Value{{train.Int(types.Int4, 1), train.Int(types.Int4, 1)}})
	if len(out.Rejected) != 2 {
		t.Errorf("rejected %v, want two divisions by zero", out.Rejected)
	}
}

// steadyJoin returns a join of two streams whose keys never return, and a step that feeds it a train of each.
func steadyJoin(tb testing.TB, joinType graph.JoinType, bound *graph.TimeBound, key func(int64) int64) (operator.Box, func()) {
	spec := &graph.Join{Type: joinType, Keep: []int{boxtest.TimeColumn, boxtest.ValueColumn, boxtest.TextColumn, boxtest.StreamWidth + boxtest.FloatColumn}}
	spec.Keys, spec.Bound = []graph.JoinKey{{Left: boxtest.KeyColumn, Right: boxtest.KeyColumn}}, bound
	box := boxtest.Build(tb, New, boxtest.JoinNode(spec, boxtest.StreamSchema(true), boxtest.StreamSchema(true)), &boxtest.Discard{})
	rows := boxtest.SteadyTrain("some twenty bytes...")
	return box, func() {
		boxtest.AdvanceTrain(rows, key)
		if err := errors.Join(box.Push(graph.Right, rows), box.Push(graph.Left, rows)); err != nil {
			tb.Fatal(err)
		}
	}
}

func within(d int64) *graph.TimeBound {
	return &graph.TimeBound{Left: boxtest.TimeColumn, Right: boxtest.TimeColumn, Low: -d, High: d}
}

func TestBoundedJoinReusesItsMemory(t *testing.T) {
	box, step := steadyJoin(t, graph.FullJoin, within(3000), boxtest.FreshKeys)
	boxtest.ExpectSteadyState(t, box, step)
}

func BenchmarkJoin(b *testing.B) {
	for name, c := range map[string]struct {
		joinType graph.JoinType
		bound    *graph.TimeBound
		key      func(int64) int64
	}{
		"unbounded":   {graph.InnerJoin, nil, boxtest.FreshKeys},
		"fresh keys":  {graph.InnerJoin, within(10_000), boxtest.FreshKeys},
		"full":        {graph.FullJoin, within(10_000), boxtest.FreshKeys},
		"steady keys": {graph.InnerJoin, within(500), func(time int64) int64 { return time % 1000 }},
		"one key":     {graph.InnerJoin, within(0), func(int64) int64 { return 0 }},
	} {
		b.Run(name, func(b *testing.B) {
			_, step := steadyJoin(b, c.joinType, c.bound, c.key)
			boxtest.MeasureRows(b, 2*train.TargetRows, step)
		})
	}
}

// BenchmarkJoinOfHistory has one key, no watermarks and no order: only the index by time finds matches.
func BenchmarkJoinOfHistory(b *testing.B) {
	const trains = 200
	spec, rows := &graph.Join{Keep: []int{boxtest.IDColumn}, Match: graph.Match{Bound: within(1)}}, boxtest.SteadyTrain("")
	node, random := boxtest.JoinNode(spec, boxtest.StreamSchema(false), boxtest.StreamSchema(false)), rand.New(rand.NewPCG(1, 2))
	boxtest.MeasureRows(b, 2*trains*rows.Len, func() {
		box, err := New(node, spec, &boxtest.Discard{}, &eval.Env{})
		for _, port := range []int{graph.Right, graph.Left} {
			for range trains {
				for row := range rows.Len {
					rows.Columns[boxtest.TimeColumn].Ints[row] = random.Int64N(3 * trains * train.TargetRows)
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
