package handover

import (
	"math"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/fence"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// windowCutter holds one window box to its cut.
type windowCutter struct {
	catalog.WindowHandover
	takeover *Takeover
	window   Window
	node     Node
	seen     int64 // the true watermark, until that has passed the cut and the switch has come
}

// Input gives a train the watermark that the box is to see.
func (c *windowCutter) Input(t *train.Train) *train.Train {
	times, switched := t.Columns[c.window.Column], c.takeover.switched
	switch rewinds := c.node.IsRewinding(); {
	case switched && (rewinds || c.seen >= c.Watermark): // from here on the box's fence guards what has been sent
		c.seen = math.MaxInt64
		return t
	case rewinds:
		c.seen = times.Watermark
	}
	if c.seen = max(c.seen, times.Watermark); switched {
		return fence.Raise(t, c.window.Column, c.Watermark)
	}
	held, lowered := *t, *times
	lowered.Watermark, lowered.Arrivals = min(times.Watermark, c.Watermark), slices.Clone(times.Arrivals)
	for row, arrival := range lowered.Arrivals { // a row that the old query took is not late
		if lowered.Arrivals[row] = min(arrival, c.Watermark); times.Ints[row] >= c.Watermark {
			lowered.Arrivals[row] = train.NoWatermark
		}
	}
	held.Columns = slices.Clone(t.Columns)
	held.Columns[c.window.Column] = &lowered
	return &held
}

// Output leaves out the windows that the old query has sent.
func (c *windowCutter) Output(t *train.Train) *train.Train {
	if c.Sent == train.NoWatermark {
		return t
	}
	ends := t.Columns[len(c.window.Box.Spec.(graph.Windowed).Common().Keys)+1].Ints[:t.Len]
	if !slices.ContainsFunc(ends, func(end int64) bool { return end <= c.Sent }) {
		return t
	}
	return selectRows(t, slices.DeleteFunc(lists.UpTo[int32](t.Len), func(row int32) bool { return ends[row] <= c.Sent }))
}

func (c *windowCutter) earliest() int64 { return c.Watermark }

// endReplay has the box close the windows that the old one had sent.
func (c *windowCutter) endReplay(int64) error {
	defer func(seen int64) { c.seen = seen }(c.seen)
	return c.raise(c.Watermark)
}

// release shows the box its true watermark.
func (c *windowCutter) release() error { return c.raise(c.seen) }

func (c *windowCutter) archive(a *state.Archive) { state.Int(a, &c.seen) }

// raise pushes a watermark, with no rows, into the box.
func (c *windowCutter) raise(to int64) error {
	marks := train.New(c.window.Box.Input(0).Types())
	marks.Columns[c.window.Column].Watermark = to
	return c.node.Push(marks)
}
