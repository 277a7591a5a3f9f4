package boxes

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func drawResampleMatch(t *rapid.T) graph.Match {
	low := rapid.Int64Range(-25, 3).Draw(t, "low")
	match := graph.Match{Bound: &graph.TimeBound{
		Left: timeColumn, Right: timeColumn, Low: low, High: low + rapid.Int64Range(0, 50).Draw(t, "width"),
	}}
	if rapid.Bool().Draw(t, "keyed") {
		match.Keys = []graph.JoinKey{{Left: keyColumn, Right: keyColumn, NullsMatch: rapid.Bool().Draw(t, "nulls match")}}
	}
	if rapid.IntRange(0, 2).Draw(t, "other") == 2 {
		match.Other = expr.NewTest(expr.Or,
			expr.NewColumn(flagColumn, types.Bool.Type()), expr.NewColumn(streamWidth+flagColumn, types.Bool.Type()))
	}
	return match
}

// resampleMatches is the meaning of a match that drawResampleMatch drew.
func resampleMatches(match graph.Match, left, right testRow) bool {
	for _, key := range match.Keys {
		if value := left.values[key.Left]; !value.Identical(right.values[key.Right]) || value.Null && !key.NullsMatch {
			return false
		}
	}
	apart := right.time() - left.time()
	return !right.isLate(0) && match.Bound.Low <= apart && apart <= match.Bound.High &&
		(match.Other == nil || left.values[flagColumn].Int+right.values[flagColumn].Int > 0)
}

// answerable gives the left rows whose matches have all come, and the least time of those still to be sent.
func answerable(match graph.Match, left, right testStream) (final []testRow, earliest int64) {
	earliest = left.watermark
	for _, l := range left.rows {
		switch {
		case l.isLate(0):
		case l.time()+match.Bound.High >= right.watermark:
			earliest = min(earliest, l.time())
		default:
			final = append(final, l)
		}
	}
	return final, earliest
}

// naiveResampleJoin gives the rows that are final, and the least time of the left rows still to be sent.
func naiveResampleJoin(spec *graph.ResampleJoin, calls naiveCallList, left, right testStream) (rows [][]train.Value, earliest int64) {
	final, earliest := answerable(spec.Match, left, right)
	for _, l := range final {
		var matches []testRow
		for _, r := range right.rows {
			if len(spec.Arguments) > 0 {
				r.values = slices.Clone(r.values)
				r.values[valueColumn] = l.values[valueColumn]
			}
			if resampleMatches(spec.Match, l, r) {
				matches = append(matches, r)
			}
		}
		if len(spec.Arguments) > 0 {
			slices.SortStableFunc(matches, func(a, b testRow) int { return int(a.time() - b.time()) })
		}
		rows = append(rows, calls.row(matches, l.time(), l.values...))
	}
	return rows, earliest
}

func TestResampleJoinMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		endless := rapid.IntRange(0, 4).Draw(t, "endless") != 2
		inputs := []testStream{drawStream(t, endless), drawStream(t, endless)}
		calls := drawCalls(t, naiveResamplingCalls())
		spec := &graph.ResampleJoin{Match: drawResampleMatch(t), Calls: calls.specs()}
		if rapid.Bool().Draw(t, "both sides") { // the arguments are the right row, but with the left one's value
			for i, typ := range inputs[graph.Right].schema.Types() {
				spec.Arguments = append(spec.Arguments, expr.NewColumn(streamWidth+i, typ))
			}
			spec.Arguments[valueColumn].Index = valueColumn
		}
		out := newRecorder(t, calls.schema(endless, inputs[graph.Left].schema.Columns...))
		box := newTwins(t, testNode(spec, out.schema, inputs[0].schema, inputs[1].schema), out, &eval.Env{})
		feed(t, box, inputs, func(seen []testStream) {
			want, earliest := naiveResampleJoin(spec, calls, seen[graph.Left], seen[graph.Right])
			out.expectRows(want)
			if late := countLate(0, seen...); out.late != late {
				t.Fatalf("%d rows were late, want %d", out.late, late)
			}
			if got := out.watermarks[timeColumn]; endless && earliest != train.FinalWatermark && got != earliest {
				t.Fatalf("watermark %d, want %d", got, earliest)
			}
			checkResampledState(t, box.original.(*resampleJoin), seen[graph.Right], earliest)
		})
	})
}

func checkResampledState(t *rapid.T, j *resampleJoin, right testStream, earliest int64) {
	needed := 0
	for _, r := range right.rows {
		if r.time()-j.bound.Low >= earliest || r.time()+j.bound.High-j.bound.Low >= right.watermark {
			needed++
		}
	}
	if j.set.Len() > 2*needed || j.right.keys.Len() > needed {
		t.Fatalf("%d slots and %d keys for %d right rows that are needed", j.set.Len(), j.right.keys.Len(), needed)
	}
}
