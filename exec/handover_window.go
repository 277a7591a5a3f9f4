package exec

import (
	"context"
	"reflect"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/window"
)

// If a new query's windows close earlier than the old ones, as with less SLACK, its silent replay would close some
// that were never sent. If they close later, it would send some again. So each window box is held to the
// watermark at which the old one stood: it sees no later one before the switch, and no earlier one after.

// windowing is when a box closes its windows: once its input's watermark is past their end by a slack.
type windowing struct {
	box    *graph.Box
	column int
	slack  int64
	depth  int            // how many other window boxes lie between it and the output
	wait   int64          // how far the end is from the rows: the gap of a session, or the WITHIN of a resample
	labels *graph.Windows // if its input has the start of each row's window in place of a time
}

// windowings lists the window boxes of a graph that follow a stream, upstream first.
func windowings(g *graph.Graph) (list []windowing) {
	flows, depths := flowing(g), make([]int, len(g.Boxes))
	for _, box := range slices.Backward(g.Boxes) {
		w := windowing{box: box, column: graph.None, depth: depths[box.ID]}
		switch spec := box.Spec.(type) {
		case *graph.TimeWindow:
			if w.column, w.slack = spec.Time, spec.Slack; spec.Labelled {
				w.labels = &spec.Windows
			}
		case *graph.RowWindow:
			w.column, w.slack = spec.Time, spec.Slack
		case *graph.Session:
			w.column, w.slack, w.wait = spec.Time, spec.Slack, spec.Gap
		case *graph.Grid:
			w.column, w.slack, w.wait = spec.Time, spec.Slack, spec.Within
		case *graph.Sort:
			w.column, w.slack = spec.TimeColumn(0), spec.Slack
		}
		if w.column != graph.None && flows[box.ID] {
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

// predecessors gives, for each window box of a new query, the one of the old that it takes over from, or -1. That is
// equally far from the output and, for choice, reads the same streams and has the same windows.
func predecessors(is, was []windowing) []int {
	sameStreams := func(a, b windowing) bool { return slices.Equal(a.streams(), b.streams()) }
	from := slices.Repeat([]int{-1}, len(is))
	for _, alike := range []func(a, b windowing) bool{
		func(a, b windowing) bool { return sameStreams(a, b) && reflect.DeepEqual(a.shape(), b.shape()) },
		sameStreams,
		func(a, b windowing) bool { return a.isAlone(is) && b.isAlone(was) },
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

func (w windowing) streams() []uint64 { return graph.Upstream(w.box.Inputs[0]).Scanned() }

// shape is what sets the bounds of its windows.
func (w windowing) shape() any {
	if spec, ok := w.box.Spec.(*graph.TimeWindow); ok {
		return spec.Windows
	}
	return reflect.TypeOf(w.box.Spec)
}

// isAlone reports whether no other of some boxes is as far from the output.
func (w windowing) isAlone(among []windowing) bool {
	return !slices.ContainsFunc(among, func(other windowing) bool { return other.depth == w.depth && other.box != w.box })
}

// closedBy is the time by which the windows that a watermark closes all end.
func (w windowing) closedBy(watermark int64) int64 {
	closed := window.Sub(watermark, w.slack)
	if w.labels != nil {
		return window.Add(closed, w.labels.Size-w.labels.Advance)
	}
	if spec, ok := w.box.Spec.(*graph.TimeWindow); ok { // shorter windows may end between its last and the watermark
		windows := window.Of(spec.Windows)
		return windows.End(window.Sub(windows.Span(closed).First, 1))
	}
	return closed
}

// takeOver gives the cut for a box whose predecessor had closed the windows that end by some time.
func (w windowing) takeOver(old windowing, closed int64) catalog.Cut {
	cut := catalog.Cut{Watermark: train.NoWatermark, Sent: train.NoWatermark}
	if closed == train.NoWatermark || w.timeType() != old.timeType() {
		return cut
	}
	if reflect.TypeOf(w.box.Spec) == reflect.TypeOf(old.box.Spec) {
		_, isGrid := w.box.Spec.(*graph.Grid)
		switch longer := w.wait - old.wait; {
		case longer <= 0:
			closed = window.Add(closed, longer)
		case isGrid: // its window_end is the instant in the middle
			cut.Sent = window.Sub(closed, old.wait+1)
		default:
			cut.Sent = window.Add(closed, longer)
		}
	}
	if w.labels != nil {
		windows := window.Of(*w.labels)
		closed = windows.At(windows.Span(closed).First, 0)
	}
	cut.Watermark = window.Add(closed, w.slack)
	return cut
}

func (w windowing) timeType() types.Type { return w.box.Input(0).Columns[w.column].Type }

// watermarksInto gives those that the query's window boxes had been shown by the end of a position. Their fences know,
// unless the query has failed or has since gone on.
func (q *persistent) watermarksInto(ctx context.Context, boxes []windowing, position int64) ([]int64, error) {
	watermarks := slices.Repeat([]int64{train.NoWatermark}, len(boxes))
	if err := q.pause(ctx, func() {}); err != nil {
		return nil, err
	}
	for i, w := range boxes {
		if f := q.nodes[w.box.ID].fences[0]; q.health() == nil && !q.awaitsHandover() && q.stamp.Position <= position {
			watermarks[i] = max(f.coming, f.floor)
		}
	}
	q.running.Unlock()
	for i, w := range boxes {
		if watermarks[i] == train.NoWatermark {
			var err error
			if watermarks[i], err = q.replayInto(ctx, w, position); err != nil {
				return nil, err
			}
		}
	}
	return watermarks, nil
}

// replayInto finds the watermark of a window box by running the boxes upstream again, over as little of the log as they need.
func (q *persistent) replayInto(ctx context.Context, w windowing, position int64) (int64, error) {
	query := q.planned
	query.Graph, query.Handover, query.keepsFailures = graph.Upstream(w.box.Inputs[0]), &catalog.Handover{}, false
	for _, upstream := range windowings(query.Graph) {
		query.Handover.Cuts = append(query.Handover.Cuts, catalog.Cut{Watermark: q.cutAt(upstream), Sent: train.NoWatermark})
	}
	query.Lookups = nil
	v, err := q.engine.newPreview(ctx, query, q.derived.relation(), position)
	if err != nil {
		return 0, err
	}
	defer v.discard()
	watermark := train.NoWatermark
	v.switched = true
	v.output().intercept(0, func(t *train.Train) *train.Train {
		watermark = t.Columns[w.column].Watermark
		return t
	})
	err = v.guard(func() error {
		if err := v.locate(position + 1); err != nil {
			return err
		}
		for _, s := range v.live {
			s.from = max(s.from, s.stream.stored.First())
		}
		return v.replay(position)
	})
	return max(watermark, q.cutAt(w)), err
}

// cutAt is the watermark below which a window box is never taken, if its own query has replaced another.
func (q *persistent) cutAt(w windowing) int64 {
	i := slices.IndexFunc(windowings(q.Graph), func(other windowing) bool { return other.box.Spec == w.box.Spec })
	if h := q.planned.Handover; h != nil && i < len(h.Cuts) {
		return h.Cuts[i].Watermark
	}
	return train.NoWatermark
}

// windowCutter holds one window box to its cut.
type windowCutter struct {
	catalog.Cut
	node   *node
	column int
	seen   int64 // the true watermark, until that has passed the cut and the switch has come
}

// input gives a train the watermark that the box is to see.
func (c *windowCutter) input(t *train.Train) *train.Train {
	times, switched := t.Columns[c.column], c.node.pipeline.switched
	switch takesBack := c.node.pipeline.takingBack; {
	case switched && (takesBack || c.seen >= c.Watermark): // from here on the box's fence guards what has been sent
		c.seen = never
		return t
	case takesBack:
		c.seen = times.Watermark
	}
	if c.seen = max(c.seen, times.Watermark); switched {
		return keepPromise(t, c.column, c.Watermark)
	}
	held, lowered := *t, *times
	lowered.Watermark, lowered.Arrivals = min(times.Watermark, c.Watermark), slices.Clone(times.Arrivals)
	for row, arrival := range lowered.Arrivals { // a row that the old query took is not late
		if lowered.Arrivals[row] = min(arrival, c.Watermark); times.Ints[row] >= c.Watermark {
			lowered.Arrivals[row] = train.NoWatermark
		}
	}
	held.Columns = slices.Clone(t.Columns)
	held.Columns[c.column] = &lowered
	return &held
}

// output leaves out the windows that the old query has sent.
func (c *windowCutter) output(t *train.Train) *train.Train {
	if c.Sent == train.NoWatermark {
		return t
	}
	ends := t.Columns[len(c.node.box.Spec.(graph.Windowed).Common().Keys)+1].Ints[:t.Len]
	if !slices.ContainsFunc(ends, func(end int64) bool { return end <= c.Sent }) {
		return t
	}
	return selectRows(t, slices.DeleteFunc(numberRows(t.Len), func(row int32) bool { return ends[row] <= c.Sent }))
}

func (c *windowCutter) earliest() int64 { return c.Watermark }

// close has the box close the windows that the old one had sent.
func (c *windowCutter) close() error {
	defer func(seen int64) { c.seen = seen }(c.seen)
	return c.raise(c.Watermark)
}

// release shows the box its true watermark.
func (c *windowCutter) release() error { return c.raise(c.seen) }

func (c *windowCutter) archive(a *state.Archive) { state.Int(a, &c.seen) }

// raise pushes a watermark, with no rows, into the box.
func (c *windowCutter) raise(watermark int64) error {
	marks := train.New(c.node.box.Input(0).Types())
	marks.Columns[c.column].Watermark = watermark
	return c.node.push(0, marks)
}
