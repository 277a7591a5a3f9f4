package boxes

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
)

// naiveAsOf gives the rows that are final, and the least time of the left rows still to be sent.
func naiveAsOf(spec *graph.AsOfJoin, left, right testStream) (rows [][]train.Value, earliest int64) {
	var nulls []train.Value
	for _, typ := range right.schema.Types() {
		nulls = append(nulls, train.Null(typ))
	}
	final, earliest := answerable(spec.Match, left, right)
	for _, l := range final {
		match := testRow{values: nulls}
		for _, r := range right.rows {
			if resampleMatches(spec.Match, l, r) && (match.values[timeColumn].Null || r.time() >= match.time()) {
				match = r
			}
		}
		if spec.Outer || !match.values[timeColumn].Null {
			rows = append(rows, pickColumns(slices.Concat(l.values, match.values), spec.Keep))
		}
	}
	return rows, earliest
}

func TestAsOfJoinMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		endless := rapid.IntRange(0, 4).Draw(t, "endless") != 2
		inputs := []testStream{drawStream(t, endless), drawStream(t, endless)}
		spec := &graph.AsOfJoin{
			Match: drawResampleMatch(t), Outer: rapid.Bool().Draw(t, "outer"),
			Keep: []int{timeColumn, idColumn, streamWidth + idColumn, streamWidth + textColumn},
		}
		spec.Bound.High = max(spec.Bound.Low, rapid.Int64Range(-2, 1).Draw(t, "high"))
		if rapid.Bool().Draw(t, "without limit") {
			spec.Bound.Low = graph.NoLowerBound
		}
		columns := pickColumns(slices.Concat(inputs[0].schema.Columns, inputs[1].schema.Columns), spec.Keep)
		out := newRecorder(t, graph.Schema{Endless: endless, Columns: columns})
		box := newTwins(t, testNode(spec, out.schema, inputs[0].schema, inputs[1].schema), out, &eval.Env{})
		feed(t, box, inputs, func(seen []testStream) {
			want, earliest := naiveAsOf(spec, seen[graph.Left], seen[graph.Right])
			out.expectRows(want)
			if late := countLate(0, seen...); out.late != late {
				t.Fatalf("%d rows were late, want %d", out.late, late)
			}
			if got := out.watermarks[0]; endless && earliest != train.FinalWatermark && got != earliest {
				t.Fatalf("watermark %d, want %d", got, earliest)
			}
			checkAsOfState(t, box.original.(*asOfJoin), seen[graph.Right], earliest)
		})
	})
}

// checkAsOfState fails if right rows that came in order are held although they are too old, or replaced.
func checkAsOfState(t *rapid.T, j *asOfJoin, right testStream, earliest int64) {
	unseen, inReach := 0, 0
	for i, r := range right.rows {
		inOrder := !slices.ContainsFunc(right.rows[:i], func(before testRow) bool { return before.time() > r.time() })
		if !inOrder || r.time()-j.spec.Bound.High > earliest {
			unseen++
		}
		if !inOrder || r.time() >= j.right.oldestFor(earliest) {
			inReach++
		}
	}
	if held := j.right.store.Len(); held > inReach || j.other == nil && held > unseen+j.right.keys.Len() {
		t.Fatalf("%d right rows are held for %d keys; %d are in reach and %d unseen", held, j.right.keys.Len(), inReach, unseen)
	}
}
