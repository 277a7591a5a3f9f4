package join

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func drawResampleMatch(t *rapid.T) graph.Match {
	low := rapid.Int64Range(-25, 3).Draw(t, "low")
	match := graph.Match{Bound: &graph.TimeBound{
		Left: boxtest.TimeColumn, Right: boxtest.TimeColumn, Low: low, High: low + rapid.Int64Range(0, 50).Draw(t, "width"),
	}}
	if rapid.Bool().Draw(t, "keyed") {
		match.Keys = []graph.JoinKey{{Left: boxtest.KeyColumn, Right: boxtest.KeyColumn, NullsMatch: rapid.Bool().Draw(t, "nulls match")}}
	}
	if rapid.IntRange(0, 2).Draw(t, "other") == 2 {
		match.Other = expr.NewTest(expr.Or,
			expr.NewColumn(boxtest.FlagColumn, types.Bool.Type()), expr.NewColumn(boxtest.StreamWidth+boxtest.FlagColumn, types.Bool.Type()))
	}
	return match
}

// resampleMatches is the meaning of a match that drawResampleMatch drew.
func resampleMatches(match graph.Match, left, right boxtest.Row) bool {
	for _, key := range match.Keys {
		if value := left.Values[key.Left]; !value.Identical(right.Values[key.Right]) || value.Null && !key.NullsMatch {
			return false
		}
	}
	apart := right.Time() - left.Time()
	return !right.IsLate(0) && match.Bound.Low <= apart && apart <= match.Bound.High &&
		(match.Other == nil || left.Values[boxtest.FlagColumn].Int+right.Values[boxtest.FlagColumn].Int > 0)
}

// answerable gives the left rows whose matches have all come, and the least time of those still to be sent.
func answerable(match graph.Match, left, right boxtest.Stream) (final []boxtest.Row, earliest int64) {
	earliest = left.Watermark
	for _, l := range left.Rows {
		switch {
		case l.IsLate(0):
		case l.Time()+match.Bound.High >= right.Watermark:
			earliest = min(earliest, l.Time())
		default:
			final = append(final, l)
		}
	}
	return final, earliest
}

// naiveResampleJoin gives the rows that are final, and the least time of the left rows still to be sent.
func naiveResampleJoin(spec *graph.ResampleJoin, calls boxtest.NaiveCalls, left, right boxtest.Stream) (rows [][]train.Value, earliest int64) {
	final, earliest := answerable(spec.Match, left, right)
	for _, l := range final {
		var matches []boxtest.Row
		for _, r := range right.Rows {
			if len(spec.Arguments) > 0 {
				r.Values = slices.Clone(r.Values)
				r.Values[boxtest.ValueColumn] = l.Values[boxtest.ValueColumn]
			}
			if resampleMatches(spec.Match, l, r) {
				matches = append(matches, r)
			}
		}
		if len(spec.Arguments) > 0 {
			slices.SortStableFunc(matches, func(a, b boxtest.Row) int { return int(a.Time() - b.Time()) })
		}
		rows = append(rows, calls.Row(matches, l.Time(), l.Values...))
	}
	return rows, earliest
}

func TestResampleJoinMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		endless := rapid.IntRange(0, 4).Draw(t, "endless") != 2
		inputs := []boxtest.Stream{boxtest.DrawStream(t, endless), boxtest.DrawStream(t, endless)}
		calls := boxtest.DrawCalls(t, boxtest.AllResamplingCalls())
		spec := &graph.ResampleJoin{Match: drawResampleMatch(t), Calls: calls.Specs()}
		if rapid.Bool().Draw(t, "both sides") { // the arguments are the right row, but with the left one's value
			for i, typ := range inputs[graph.Right].Schema.Types() {
				spec.Arguments = append(spec.Arguments, expr.NewColumn(boxtest.StreamWidth+i, typ))
			}
			spec.Arguments[boxtest.ValueColumn].Index = boxtest.ValueColumn
		}
		out := boxtest.NewRecorder(t, calls.Schema(endless, inputs[graph.Left].Schema.Columns...))
		box := boxtest.NewTwins(t, NewResample, boxtest.Node(spec, out.Schema, inputs[0].Schema, inputs[1].Schema), out, &eval.Env{})
		boxtest.Drive(t, box, inputs, func(seen []boxtest.Stream) {
			want, earliest := naiveResampleJoin(spec, calls, seen[graph.Left], seen[graph.Right])
			out.ExpectRows(want)
			if late := boxtest.CountLate(0, seen...); out.LateRows != late {
				t.Fatalf("%d rows were late, want %d", out.LateRows, late)
			}
			if got := out.Watermarks[boxtest.TimeColumn]; endless && earliest != train.FinalWatermark && got != earliest {
				t.Fatalf("watermark %d, want %d", got, earliest)
			}
			checkResampledState(t, box.Original.(*resampleJoin), seen[graph.Right], earliest)
		})
	})
}

func checkResampledState(t *rapid.T, j *resampleJoin, right boxtest.Stream, earliest int64) {
	needed := 0
	for _, r := range right.Rows {
		if r.Time()-j.bound.Low >= earliest || r.Time()+j.bound.High-j.bound.Low >= right.Watermark {
			needed++
		}
	}
	if j.set.Len() > 2*needed || j.right.keys.Len() > needed {
		t.Fatalf("%d slots and %d keys for %d right rows that are needed", j.set.Len(), j.right.keys.Len(), needed)
	}
}
