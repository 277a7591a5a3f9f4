package join

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

// naiveAsOf gives the rows that are final, and the least time of the left rows still to be sent.
func naiveAsOf(spec *graph.AsOfJoin, left, right boxtest.Stream) (rows [][]train.Value, earliest int64) {
	var nulls []train.Value
	for _, typ := range right.Schema.Types() {
		nulls = append(nulls, train.Null(typ))
	}
	final, earliest := answerable(spec.Match, left, right)
	for _, l := range final {
		match := boxtest.Row{Values: nulls}
		for _, r := range right.Rows {
			if resampleMatches(spec.Match, l, r) && (match.Values[boxtest.TimeColumn].Null || r.Time() >= match.Time()) {
				match = r
			}
		}
		if spec.Outer || !match.Values[boxtest.TimeColumn].Null {
			rows = append(rows, lists.Pick(slices.Concat(l.Values, match.Values), spec.Keep))
		}
	}
	return rows, earliest
}

func TestAsOfJoinMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		endless := rapid.IntRange(0, 4).Draw(t, "endless") != 2
		inputs := []boxtest.Stream{boxtest.DrawStream(t, endless), boxtest.DrawStream(t, endless)}
		spec := &graph.AsOfJoin{
			Match: drawResampleMatch(t), Outer: rapid.Bool().Draw(t, "outer"),
			Keep: []int{boxtest.TimeColumn, boxtest.IDColumn, boxtest.StreamWidth + boxtest.IDColumn, boxtest.StreamWidth + boxtest.TextColumn},
		}
		spec.Bound.High = max(spec.Bound.Low, rapid.Int64Range(-2, 1).Draw(t, "high"))
		if rapid.Bool().Draw(t, "without limit") {
			spec.Bound.Low = graph.NoLowerBound
		}
		columns := lists.Pick(slices.Concat(inputs[0].Schema.Columns, inputs[1].Schema.Columns), spec.Keep)
		out := boxtest.NewRecorder(t, graph.Schema{Endless: endless, Columns: columns})
		box := boxtest.NewTwins(t, NewAsOf, boxtest.Node(spec, out.Schema, inputs[0].Schema, inputs[1].Schema), out, &eval.Env{})
		boxtest.Drive(t, box, inputs, func(seen []boxtest.Stream) {
			want, earliest := naiveAsOf(spec, seen[graph.Left], seen[graph.Right])
			out.ExpectRows(want)
			if late := boxtest.CountLate(0, seen...); out.LateRows != late {
				t.Fatalf("%d rows were late, want %d", out.LateRows, late)
			}
			if got := out.Watermarks[0]; endless && earliest != train.FinalWatermark && got != earliest {
				t.Fatalf("watermark %d, want %d", got, earliest)
			}
			checkAsOfState(t, box.Original.(*asOfJoin), seen[graph.Right], earliest)
		})
	})
}

// checkAsOfState fails if right rows that came in order are held although they are too old, or replaced.
func checkAsOfState(t *rapid.T, j *asOfJoin, right boxtest.Stream, earliest int64) {
	unseen, inReach := 0, 0
	for i, r := range right.Rows {
		inOrder := !slices.ContainsFunc(right.Rows[:i], func(before boxtest.Row) bool { return before.Time() > r.Time() })
		if !inOrder || r.Time()-j.spec.Bound.High > earliest {
			unseen++
		}
		if !inOrder || r.Time() >= j.right.oldestFor(earliest) {
			inReach++
		}
	}
	if held := j.right.store.Len(); held > inReach || j.other == nil && held > unseen+j.right.keys.Len() {
		t.Fatalf("%d right rows are held for %d keys; %d are in reach and %d unseen", held, j.right.keys.Len(), inReach, unseen)
	}
}
