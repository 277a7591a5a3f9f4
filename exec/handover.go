package exec

import (
	"context"
	"reflect"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/train"
	"aurora-sql/internal/types"
	"aurora-sql/window"
)

// A query that replaces another fills its boxes by replaying old input in silence. If its windows close
// earlier than the old ones, as with less SLACK, it would close some in that silence which were never sent.
// If they close later, it would send some again. So each window box is held to the watermark at which
// the old one stood: it sees no later one before the switch, and no earlier one after.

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
	if w.labels != nil {
		watermark = window.Add(watermark, w.labels.Size-w.labels.Advance)
	}
	return window.Sub(watermark, w.slack)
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

// Handover finds where a new query takes over from the one that feeds a relation, at a position that the old
// one has reached. It gives nil if they do not both have windows.
func (e *Engine) Handover(ctx context.Context, relation *catalog.Relation, next *graph.Graph, position int64) (*catalog.Handover, error) {
	s, err := e.stream(relation.ID, relation.Name)
	if err != nil {
		return nil, err
	}
	q := s.producer()
	was, is := windowings(q.planned.Graph), windowings(next)
	if len(was) == 0 || len(is) == 0 {
		return nil, nil
	}
	for _, input := range q.scans {
		if err := input.stream.await(ctx, position); err != nil {
			return nil, err
		}
	}
	h := &catalog.Handover{Time: e.log.Head().Time}
	for i, old := range was {
		watermark, err := q.watermarkInto(ctx, old, position)
		if err != nil {
			return nil, err
		}
		if earlier := q.definition.Handover; earlier != nil && i < len(earlier.Cuts) {
			watermark = max(watermark, earlier.Cuts[i].Watermark)
		}
		if h.Closed = watermark; watermark != train.NoWatermark {
			h.Closed = old.closedBy(watermark)
		}
		if i < len(is) {
			h.Cuts = append(h.Cuts, is[i].takeOver(old, h.Closed))
		}
	}
	return h, nil
}

// watermarkInto is the watermark that a window box had been given by the end of a position. The running boxes
// do not keep it, so those upstream are run again, over as little of the log as they need.
func (q *persistent) watermarkInto(ctx context.Context, w windowing, position int64) (int64, error) {
	query := q.planned
	query.Graph, query.Handover, query.keepsFailures = graph.Upstream(w.box.Inputs[0]), nil, false
	v, err := q.engine.newPreview(ctx, query, q.derived.relation(), position)
	if err != nil {
		return 0, err
	}
	defer v.discard()
	watermark := train.NoWatermark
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

// cutter holds one window box to its cut.
type cutter struct {
	catalog.Cut
	node     *node
	column   int
	seen     int64 // the true watermark, until that has passed the cut and the switch has come
	switched bool
}

// installCuts readies the boxes of a query that replaces another.
func (p *pipeline) installCuts() {
	if p.Handover == nil {
		return
	}
	for i, w := range windowings(p.Graph) {
		if i < len(p.Handover.Cuts) && p.Handover.Cuts[i].Watermark != train.NoWatermark {
			n := p.nodes[w.box.ID]
			n.cutter = &cutter{Cut: p.Handover.Cuts[i], node: n, column: w.column, seen: train.NoWatermark}
			p.cutters = append(p.cutters, n.cutter)
		}
	}
}

// earliestCut is the least watermark that a box has to be brought back to, or never.
func (p *pipeline) earliestCut() int64 {
	least := int64(never)
	for _, c := range p.cutters {
		least = min(least, c.Watermark)
	}
	return least
}

// input gives a train the watermark that the box is to see.
func (c *cutter) input(t *train.Train) *train.Train {
	times := t.Columns[c.column]
	if c.switched && c.seen >= c.Watermark {
		return t
	}
	if c.seen = max(c.seen, times.Watermark); c.switched {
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
func (c *cutter) output(t *train.Train) *train.Train {
	if c.Sent == train.NoWatermark {
		return t
	}
	ends := t.Columns[len(c.node.box.Spec.(graph.Windowed).Common().Keys)+1].Ints[:t.Len]
	if !slices.ContainsFunc(ends, func(end int64) bool { return end <= c.Sent }) {
		return t
	}
	unsent := train.New(t.Types())
	unsent.Select(t, slices.DeleteFunc(numberRows(t.Len), func(row int32) bool { return ends[row] <= c.Sent }))
	return unsent
}

// handOver is called before anything of a position after the switch is sent. The boxes first close, in silence,
// what the old ones had sent, and then see their true watermarks.
func (p *pipeline) handOver() error {
	if !p.awaitsHandover() {
		return nil
	}
	silent := p.silent
	p.silent = true
	for _, c := range p.cutters {
		seen := c.seen
		if err := c.raise(c.Watermark); err != nil {
			return err
		}
		c.seen = seen
	}
	p.silent, p.current = silent, nil
	for _, c := range p.cutters {
		c.switched = true
	}
	for _, c := range slices.Backward(p.cutters) { // downstream first, since what it has seen is the older
		if err := c.raise(c.seen); err != nil {
			return err
		}
	}
	return nil
}

func (p *pipeline) awaitsHandover() bool { return len(p.cutters) > 0 && !p.cutters[0].switched }

// raise pushes a watermark, with no rows, into the box.
func (c *cutter) raise(watermark int64) error {
	marks := train.New(c.node.box.Input(0).Types())
	marks.Columns[c.column].Watermark = watermark
	return c.node.push(0, marks)
}

// keptRows gives the rows for the box by which a view that was replaced with SINCE NOW keeps its closed windows.
func (p *pipeline) keptRows(relation *catalog.Relation) (map[*graph.Box][]*train.Train, error) {
	i := slices.IndexFunc(p.Graph.Boxes, (*graph.Box).GivesKeptRows)
	if i < 0 {
		return nil, nil
	}
	s, err := p.engine.stream(relation.ID, relation.Name)
	if err != nil {
		return nil, err
	}
	box, index := p.Graph.Boxes[i], s.index.Load()
	rows, err := index.rowsAt(p.began.position)
	if err != nil {
		return nil, err
	}
	var trains []*train.Train
	n, slots := p.nodes[i], relation.Slots(box.Spec.(*graph.System).Columns)
	err = decodeRows(index.shape, rows.From(""), index.columns(), func(t *train.Train) (bool, error) {
		closed := slices.DeleteFunc(numberRows(t.Len), func(row int32) bool {
			bound := relation.Query.Kept.Open
			return bound != nil && (p.Handover == nil || window.Add(t.Columns[bound.Slot].Ints[row], bound.Length) > p.Handover.Closed)
		})
		kept := train.New(box.Schema.Types())
		for column, slot := range slots {
			if slot < len(t.Columns) {
				kept.Columns[column].AppendRows(t.Columns[slot], closed)
			}
			for kept.Columns[column].Len() < len(closed) {
				kept.Columns[column].AppendNull()
			}
		}
		kept.Len, trains, n.scratch = len(closed), append(trains, kept), n.scratch+int64(kept.Footprint())
		return true, n.measure()
	})
	n.scratch = 0 // they are pushed at once, and counted wherever they stay
	return map[*graph.Box][]*train.Train{box: trains}, err
}
