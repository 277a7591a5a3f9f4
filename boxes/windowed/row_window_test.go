package windowed

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
)

func naiveRowWindows(w *windowTrial, s boxtest.Stream, size, advance int) (full, unfinished []naiveWindow) {
	placed := slices.DeleteFunc(w.inTimeOrder(s), func(r boxtest.Row) bool { return r.Time()+w.Slack > s.Watermark })
	for _, rows := range w.byKey(placed) {
		for first := 0; first < len(rows); first += advance {
			in := rows[first:min(first+size, len(rows))]
			window := naiveWindow{start: in[0].Time(), end: in[len(in)-1].Time(), rows: in}
			if len(in) == size {
				full = append(full, window)
			} else {
				unfinished = append(unfinished, window)
			}
		}
	}
	return full, unfinished
}

func TestRowWindowsMatchRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWindowTrial(t, boxtest.AllCalls())
		size, advance := rapid.IntRange(1, 9).Draw(t, "size"), rapid.IntRange(1, 5).Draw(t, "advance")
		startTrial(w, NewRowWindow, &graph.RowWindow{Grouping: w.Grouping, Size: int64(size), Advance: int64(advance)}, false, true)
		boxtest.Drive(t, w.box, []boxtest.Stream{w.input}, func(seen []boxtest.Stream) {
			full, unfinished := naiveRowWindows(w, seen[0], size, advance)
			w.expect(full, unfinished)
			w.expectLate(seen[0])
			if slots := w.inner().common().set.Len(); slots > 3*len(unfinished) {
				t.Fatalf("%d slots for %d unfinished windows", slots, len(unfinished))
			}
			watermark := seen[0].Watermark
			if got := w.out.Watermarks[len(w.Keys)+1]; !w.Early && watermark != train.NoWatermark && !seen[0].Ended() && got != watermark-w.Slack {
				t.Fatalf("watermark %d, want %d", got, watermark-w.Slack)
			}
		})
	})
}

func TestRowWindowsForgetKeysBetweenWindows(t *testing.T) {
	box, push := steadyKeyed(t, NewRowWindow, &graph.RowWindow{Size: 1, Advance: 1})
	expectSteady(t, box, push)
}

func BenchmarkSlideOverRows(b *testing.B) {
	_, push := steadyKeyed(b, NewRowWindow, &graph.RowWindow{Size: 8, Advance: 1})
	boxtest.MeasureRows(b, train.TargetRows, push)
}
