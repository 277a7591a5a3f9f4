package reorder

import (
	"slices"
	"testing"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

var (
	stream = graph.Schema{Endless: true, Columns: []graph.Column{{Type: types.Int8.Type(), IsTime: true}}}
	byTime = []graph.SortKey{{}}
)

func trainOf(watermark int64, times ...int64) *train.Train {
	t := train.New(stream.Types())
	t.Len, t.Columns[0].Ints, t.Columns[0].Watermark = len(times), times, watermark
	return t
}

func timesOf(b *Buffer, refs []rowstore.Ref) []int64 {
	return lists.Map(refs, func(ref rowstore.Ref) int64 {
		t, row := b.Store().At(ref)
		return t.Columns[0].Ints[row]
	})
}

func TestAWatermarkReleasesRowsInOrder(t *testing.T) {
	for name, c := range map[string]struct {
		options  Options
		released []int64
		awaited  int64
	}{
		"at the watermark": {Options{}, []int64{2, 4, 5}, 9},
		"waiting for ties": {Options{WaitForTies: true}, []int64{2, 4}, 6},
		"with slack":       {Options{Slack: 3}, []int64{2}, 7},
	} {
		c.options.Order, c.options.Timed = byTime, true
		b := New(stream, c.options, &boxtest.Discard{})
		b.Add(trainOf(5, 9, 4, 5, 2))
		refs, err := b.Release()
		awaited, _ := b.Awaited()
		if got := timesOf(b, refs); err != nil || !slices.Equal(got, c.released) || awaited != c.awaited {
			t.Errorf("%s: released %v (%v) and awaits %d, want %v and %d", name, got, err, awaited, c.released, c.awaited)
		}
	}
}

func TestALateRowIsReportedAndNotHeld(t *testing.T) {
	out, rows := boxtest.NewRecorder(t, stream), trainOf(10, 7, 8)
	b := New(stream, Options{Order: byTime, Timed: true, Slack: 2}, out)
	rows.Columns[0].Arrivals = []int64{10, 10}
	b.Add(rows)
	refs, err := b.ReleaseAll()
	if got := timesOf(b, refs); err != nil || !slices.Equal(got, []int64{8}) || out.LateRows != 1 {
		t.Errorf("released %v (%v), with %d late", got, err, out.LateRows)
	}
}

func TestKeepFirstFreesTheRest(t *testing.T) {
	b := New(stream, Options{Order: byTime}, &boxtest.Discard{})
	b.Add(trainOf(100, 9, 4, 5, 2))
	if refs, _ := b.Release(); len(refs) > 0 {
		t.Error("a buffer that is not timed released rows before the end")
	}
	last, err := b.KeepFirst(2)
	boxtest.NoError(t, err)
	refs, err := b.ReleaseAll()
	if got := timesOf(b, refs); err != nil || !slices.Equal(got, []int64{2, 4}) || last != refs[1] || b.Store().Len() != 2 {
		t.Errorf("released %v (%v) of %d stored rows", got, err, b.Store().Len())
	}
}
