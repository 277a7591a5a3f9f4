package handover

import (
	"math"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// Node is a running box of the new query.
type Node interface {
	// Push sends a train into the box's first input, by way of its Cutter.
	Push(*train.Train) error
	// IsRewinding reports whether the train being pushed lowers a watermark on purpose.
	IsRewinding() bool
	// SetCutterBytes says how much memory the box's Cutter holds, and Measure checks the budget.
	SetCutterBytes(bytes int64)
	Measure() error
}

// Cutter stands at one box, and edits the trains that go in and come out.
type Cutter interface {
	Input(*train.Train) *train.Train
	Output(*train.Train) *train.Train

	// earliest is the event time from which the replay has to give right results.
	earliest() int64
	endReplay(position int64) error
	release() error
	archive(*state.Archive)
}

// Takeover is a new query's side of a handover. The zero value is that of a query which replaces none.
type Takeover struct {
	cutters  []Cutter       // upstream first
	at       map[int]Cutter // by the id of the box
	switched bool
}

// Install makes the cutters of a handover, for the nodes of a graph. Output finds the stream that both queries write.
func (o *Takeover) Install(h *catalog.Handover, g *graph.Graph, nodeOf func(*graph.Box) Node, output func(id uint64) (*commitlog.Stream, error)) {
	o.at, o.switched = map[int]Cutter{}, h.Made
	add := func(box *graph.Box, c Cutter) { o.cutters, o.at[box.ID] = append(o.cutters, c), c }
	for i, w := range Windows(g) {
		if i < len(h.Cuts) && h.Cuts[i].Watermark != train.NoWatermark {
			add(w.Box, &windowCutter{WindowHandover: h.Cuts[i], takeover: o, window: w, node: nodeOf(w.Box), seen: train.NoWatermark})
		}
	}
	if h.Spent != nil {
		add(g.Output(), &withholder{takeover: o, node: nodeOf(g.Output())})
	}
	if h.Rows != nil {
		add(g.Output(), &rowCutter{
			RowHandover: *h.Rows, takeover: o, node: nodeOf(g.Output()), output: output,
			holdsRowsBack: holdsRowsBack(g), seen: train.NoWatermark,
		})
	}
}

// CutterAt gives nil for a box that has none.
func (o *Takeover) CutterAt(box *graph.Box) Cutter { return o.at[box.ID] }

// Earliest is the earliest event time that the replay has to go back to for a cutter's sake, or math.MaxInt64.
func (o *Takeover) Earliest() int64 {
	least := int64(math.MaxInt64)
	for _, c := range o.cutters {
		least = min(least, c.earliest())
	}
	return least
}

// IsPending reports whether the switch is still to come.
func (o *Takeover) IsPending() bool { return len(o.cutters) > 0 && !o.switched }

// EndReplay brings the boxes to where the old query stood at the position of the switch. What they send
// meanwhile the old query has sent, so the caller must suppress it.
func (o *Takeover) EndReplay(position int64) error {
	for _, c := range o.cutters {
		if err := c.endReplay(position); err != nil {
			return err
		}
	}
	return nil
}

// Switch follows EndReplay, and has the boxes send what the old query was still holding.
func (o *Takeover) Switch() error {
	o.switched = true
	for _, c := range slices.Backward(o.cutters) { // downstream first, since the watermark that it has seen is the older
		if err := c.release(); err != nil {
			return err
		}
	}
	return nil
}

// SkipSwitch takes the switch as past, for a query that only has to keep to the cuts.
func (o *Takeover) SkipSwitch() { o.switched = true }

// Archive saves or restores the cutters. No checkpoint is made before the switch.
func (o *Takeover) Archive(a *state.Archive) {
	o.switched = true
	for _, c := range o.cutters {
		c.archive(a)
	}
}

// selectRows copies some rows of a train, with its watermarks.
func selectRows(t *train.Train, rows []int32) *train.Train {
	selected := train.New(t.Types())
	selected.Select(t, rows)
	selected.Origins = nil // they may outlast the train that is being pushed
	return selected
}
