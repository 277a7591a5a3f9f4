package handover_test

import (
	"errors"
	"slices"
	"testing"

	"aurora-sql/catalog"
	"aurora-sql/exec/handover"
	"aurora-sql/exec/internal/exectest"
	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
)

var input = &catalog.Relation{ID: 1, Kind: catalog.Stream, Time: catalog.ByCommitTime, Columns: make([]catalog.Column, 3)}

func windows(size, slack int64) *graph.Graph {
	return exectest.Query(exectest.Count(exectest.Live(input), size, slack)).Graph
}

func plan(t *testing.T, old, next *graph.Graph, shown int64) *catalog.Handover {
	h, err := handover.Plan(handover.Change{Relation: input, Old: old, New: next}, stoppedAt(shown))
	exectest.Check(t, err)
	return h
}

func TestANewWindowStartsWhereTheOldOneHadClosed(t *testing.T) {
	// With a slack of 8, a watermark of 35 has closed the windows that end by 20.
	h := plan(t, windows(10, 8), windows(5, 1), 35)
	if h.Closed != 20 || len(h.Cuts) != 1 || h.Cuts[0].Watermark != 21 {
		t.Errorf("the handover is %+v", h)
	}
	if h := plan(t, exectest.Query(exectest.Live(input)).Graph, windows(10, 0), 35); h != nil {
		t.Errorf("a query that holds nothing back hands over %+v", h)
	}
}

// box records the watermarks that get past its cutter.
type box struct {
	handover.Node
	cutter handover.Cutter
	shown  []int64
}

func (*box) IsRewinding() bool { return false }

func (b *box) Push(t *train.Train) error {
	b.shown = append(b.shown, b.cutter.Input(t).Columns[exectest.Time].Watermark)
	return nil
}

func TestAWindowSeesNoLaterWatermarkBeforeTheSwitchAndNoEarlierOneAfter(t *testing.T) {
	for replayed, want := range map[int64][]int64{35: {20, 20, 35}, 15: {15, 20, 20}} {
		g, b := windows(10, 0), &box{}
		var takeover handover.Takeover
		takeover.Install(plan(t, g, g, 20), g, func(*graph.Box) handover.Node { return b }, nil)
		b.cutter = takeover.CutterAt(handover.Windows(g)[0].Box)
		marks := exectest.Train()
		marks.Columns[exectest.Time].Watermark = replayed
		exectest.Check(t, errors.Join(b.Push(marks), takeover.EndReplay(1), takeover.Switch()))
		if !slices.Equal(b.shown, want) || takeover.IsPending() {
			t.Errorf("after a replay to %d the box saw %v, want %v", replayed, b.shown, want)
		}
	}
}

// stoppedAt is a query whose one window has been shown a watermark.
type stoppedAt int64

func (s stoppedAt) Shown([]handover.Window) ([]int64, error) { return []int64{int64(s)}, nil }
func (stoppedAt) Trace(*handover.OpenRows) error             { return nil }
