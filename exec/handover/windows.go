package handover

import (
	"reflect"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/reach"
	"aurora-sql/graph"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/window"
)

// If a new query's windows close earlier than the old ones, as with less SLACK, its replay would close some
// that were never sent. If they close later, it would send some again. So each window box is held to the
// watermark at which the old one stood: it sees no later one before the switch, and no earlier one after.

// Window is a box that closes its windows once its input's watermark is past their end by a slack.
type Window struct {
	Box    *graph.Box
	Column int // the time column of its input

	slack  int64
	depth  int            // how many other window boxes lie between it and the output
	wait   int64          // how far the end is from the rows: the gap of a session, or the WITHIN of a resample
	labels *graph.Windows // if its input has the start of each row's window in place of a time
}

// Delay is how long after a window's last row the box may close it, beyond the window's own length.
func (w Window) Delay() int64 { return saturating.Add(w.slack, w.wait) }

// windowOf describes a window box or a timed Sort. For any other box it gives a Column of graph.None, and so it does for
// an XSection, whose windows do not end by time. The other boxes that wait are handed over by Change.rowCut.
func windowOf(box *graph.Box) Window {
	w := Window{Box: box, Column: graph.None}
	if spec, ok := box.Spec.(graph.Windowed); ok {
		w.Column, w.slack = box.TimeColumn(0), spec.Common().Slack
	}
	switch spec := box.Spec.(type) {
	case *graph.Sort:
		w.Column, w.slack = box.TimeColumn(0), spec.Slack
	case *graph.XSection:
		w.Column = graph.None
	case *graph.Session:
		w.wait = spec.Gap
	case *graph.Grid:
		w.wait = spec.Within
	case *graph.TimeWindow:
		if spec.Labelled {
			w.labels = &spec.Windows
		}
	}
	return w
}

// Windows lists the window boxes of a graph that follow a stream, upstream first. A stored handover has a cut for each.
func Windows(g *graph.Graph) (list []Window) {
	flows, depths := reach.Flowing(g), make([]int, len(g.Boxes))
	for _, box := range slices.Backward(g.Boxes) {
		w := windowOf(box)
		w.depth = depths[box.ID]
		if w.Column != graph.None && flows[box.ID] {
			list = append(list, w)
			w.depth++
		}
		for _, input := range box.Inputs {
			depths[input.Box.ID] = max(depths[input.Box.ID], w.depth)
		}
	}
	slices.Reverse(list)
	return list
}

// predecessors gives, for each window box of a new query, the one of the old query that it takes over from, or -1.
// That one is equally far from the output and, by preference, reads the same streams and has the same windows.
func predecessors(is, was []Window) []int {
	sameStreams := func(a, b Window) bool { return slices.Equal(a.streams(), b.streams()) }
	from := slices.Repeat([]int{-1}, len(is))
	for _, alike := range []func(a, b Window) bool{
		func(a, b Window) bool { return sameStreams(a, b) && reflect.DeepEqual(a.shape(), b.shape()) },
		sameStreams,
		func(a, b Window) bool { return a.isAlone(is) && b.isAlone(was) },
	} {
		for i, w := range is {
			for j := 0; j < len(was) && from[i] < 0; j++ {
				if w.depth == was[j].depth && !slices.Contains(from, j) && alike(w, was[j]) {
					from[i] = j
				}
			}
		}
	}
	return from
}

func (w Window) streams() []uint64 { return graph.Upstream(w.Box.Inputs[0]).Scanned() }

// shape is what sets the bounds of its windows.
func (w Window) shape() any {
	if spec, ok := w.Box.Spec.(*graph.TimeWindow); ok {
		return spec.Windows
	}
	return reflect.TypeOf(w.Box.Spec)
}

// isAlone reports whether no other of some boxes is as far from the output.
func (w Window) isAlone(among []Window) bool {
	return !slices.ContainsFunc(among, func(other Window) bool { return other.depth == w.depth && other.Box != w.Box })
}

// closedBy is the time by which the windows that a watermark closes all end.
func (w Window) closedBy(watermark int64) int64 {
	closed := saturating.Sub(watermark, w.slack)
	if w.labels != nil {
		return saturating.Add(closed, w.labels.Size-w.labels.Advance)
	}
	if spec, ok := w.Box.Spec.(*graph.TimeWindow); ok { // shorter windows may end between its last and the watermark
		windows := window.Of(spec.Windows)
		return windows.End(saturating.Sub(windows.Span(closed).First, 1))
	}
	return closed
}

// takeOver gives the cut for a box whose predecessor had closed the windows that end by some time.
func (w Window) takeOver(old Window, closed int64) catalog.WindowHandover {
	cut := catalog.WindowHandover{Watermark: train.NoWatermark, Sent: train.NoWatermark}
	if closed == train.NoWatermark || w.timeType() != old.timeType() {
		return cut
	}
	if reflect.TypeOf(w.Box.Spec) == reflect.TypeOf(old.Box.Spec) {
		_, isGrid := w.Box.Spec.(*graph.Grid)
		switch longer := w.wait - old.wait; {
		case longer <= 0:
			closed = saturating.Add(closed, longer)
		case isGrid: // its window_end is the instant in the middle
			cut.Sent = saturating.Sub(closed, old.wait+1)
		default:
			cut.Sent = saturating.Add(closed, longer)
		}
	}
	if w.labels != nil {
		windows := window.Of(*w.labels)
		closed = windows.At(windows.Span(closed).First, 0)
	}
	cut.Watermark = saturating.Add(closed, w.slack)
	return cut
}

func (w Window) timeType() types.Type { return w.Box.Input(0).Columns[w.Column].Type }

// Cut is the watermark below which a handover, which may be nil, never lets a window box of a graph go.
func Cut(h *catalog.Handover, g *graph.Graph, w Window) int64 {
	i := slices.IndexFunc(Windows(g), func(other Window) bool { return other.Box.Spec == w.Box.Spec })
	if h != nil && i < len(h.Cuts) {
		return h.Cuts[i].Watermark
	}
	return train.NoWatermark
}
