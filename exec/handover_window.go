package exec

import (
	"context"
	"reflect"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/state"
	"aurora-sql/internal/train"
	"aurora-sql/internal/types"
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
	wait   int64          // how far the end is from the rows: the gap of a session, or the WITHIN of a resample
	labels *graph.Windows // if its input has the start of each row's window in place of a time
}

// windowings lists the window boxes of a graph that follow a stream, upstream first.
func windowings(g *graph.Graph) (list []windowing) {
	flows := flowing(g)
	for _, box := range g.Boxes {
		w := windowing{box: box, column: graph.None}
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
		}
	}
	return list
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

// watermarkInto is the watermark that a window box had been given by the end of a position. The running boxes
// do not keep it, so those upstream are run again, over as little of the log as they need.
func (q *persistent) watermarkInto(ctx context.Context, w windowing, position int64) (int64, error) {
	query := q.planned
	query.Graph, query.Handover, query.keepsFailures = graph.Upstream(w.box.Inputs[0]), &catalog.Handover{}, false
	for _, upstream := range windowings(query.Graph) {
		query.Handover.Cuts = append(query.Handover.Cuts, catalog.Cut{Watermark: q.cutAt(upstream), Sent: train.NoWatermark})
	}
	v, err := q.engine.newPreview(ctx, query, q.derived.relation(), position)
	if err != nil {
		return 0, err
	}
	defer v.discard()
	watermark := q.cutAt(w)
	v.switched = true
	v.output().intercept(0, func(t *train.Train) *train.Train {
		watermark = max(watermark, t.Columns[w.column].Watermark)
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
	return watermark, err
}

// cutAt is the watermark below which a window box is never taken, if its own query has replaced another.
func (q *persistent) cutAt(w windowing) int64 {
	i := slices.IndexFunc(windowings(q.planned.Graph), func(other windowing) bool { return other.box.Spec == w.box.Spec })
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
	if switched && c.seen >= c.Watermark {
		return t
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

func (*windowCutter) archive(*state.Archive) {}

// raise pushes a watermark, with no rows, into the box.
func (c *windowCutter) raise(watermark int64) error {
	marks := train.New(c.node.box.Input(0).Types())
	marks.Columns[c.column].Watermark = watermark
	return c.node.push(0, marks)
}
