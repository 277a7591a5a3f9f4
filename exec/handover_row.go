package exec

import (
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// A query with OVER, ORDER BY or a join in time holds each row back for a while. If it replaces one that held rows
// for longer or less long, the two disagree on which rows are still to be sent at the switch. The new query settles
// that by comparing its rows with those that the stream has stored since the earlier of their two watermarks.

// holdsRowsBack is true of a graph in which a box other than a window waits for a watermark.
func holdsRowsBack(g *graph.Graph) bool {
	flows := flowing(g)
	return slices.ContainsFunc(g.Boxes, func(box *graph.Box) bool {
		timed, ok := box.Spec.(graph.Timed)
		return ok && flows[box.ID] && timed.TimeColumn(0) != graph.None
	})
}

func hasWindows(g *graph.Graph) bool {
	return slices.ContainsFunc(g.Boxes, func(box *graph.Box) bool {
		_, ok := box.Spec.(graph.Windowed)
		return ok
	})
}

// rowCutOf gives nil unless two queries of a stream send a row for each of some input rows, and either holds rows back.
func rowCutOf(s *stream, relation *catalog.Relation, was, is Query, position int64) *catalog.RowCut {
	if !relation.IsStream() || relation.Time == catalog.ByCommitTime || is.Since.Kind == graph.SinceNow ||
		hasWindows(was.Graph) || hasWindows(is.Graph) || !holdsRowsBack(was.Graph) && !holdsRowsBack(is.Graph) {
		return nil
	}
	time := relation.Slot(relation.Time)
	cut := &catalog.RowCut{Stream: relation.ID, Watermark: s.stored.WatermarkAt(position, time), Slots: []int{time}}
	before, after := was.Graph.Lineages(), is.Graph.Lineages()
	for slot, lineage := range before {
		if slot != time && lineage == after[slot] && lineage != (graph.Lineage{}) && is.Graph.Copies(slot) {
			cut.Slots = append(cut.Slots, slot)
		}
	}
	return cut
}

// rowCutter stands before the Output box.
type rowCutter struct {
	catalog.RowCut
	node *node
	seen int64 // the result's watermark

	replayed []*train.Train   // the rows from before the switch that the old query may not have sent
	stored   map[string]int64 // those that it has sent, and that the new one has yet to come to
	latest   int64            // the greatest time among those
}

func (c *rowCutter) earliest() int64 { return c.Watermark }

func (*rowCutter) output(t *train.Train) *train.Train { return t }

func (c *rowCutter) input(t *train.Train) *train.Train {
	times := t.Columns[c.Slots[0]]
	switch c.seen = times.Watermark; {
	case !c.node.pipeline.switched:
		if rows := slices.DeleteFunc(numberRows(t.Len), func(row int32) bool { return times.Ints[row] < c.Watermark }); len(rows) > 0 {
			kept := selectRows(t, rows)
			c.replayed, c.node.scratch = append(c.replayed, kept), c.node.scratch+int64(kept.Footprint())
		}
	case len(c.stored) > 0:
		if t = c.unsent(t); c.seen > c.latest && c.replayed == nil {
			c.forget()
		}
	}
	return t
}

// unsent leaves out the rows that the stream has.
func (c *rowCutter) unsent(t *train.Train) *train.Train {
	columns := make([]*train.Vector, len(c.Slots))
	for i, slot := range c.Slots {
		columns[i] = t.Columns[slot]
	}
	return selectRows(t, slices.DeleteFunc(numberRows(t.Len), func(row int32) bool {
		key := rowKey(columns, int(row))
		if c.stored[key] == 0 {
			return false
		}
		c.stored[key]--
		return true
	}))
}

func rowKey(columns []*train.Vector, row int) string {
	return contents.Shape{}.Encode(columns, row).Key()
}

func (c *rowCutter) forget() { c.stored, c.node.scratch = nil, 0 }

// close reads what the old query has sent of the rows that are in doubt.
func (c *rowCutter) close() error {
	p := c.node.pipeline
	s, err := p.engine.stream(c.Stream, p.label)
	if err != nil {
		return err
	}
	from := min(c.seen, c.Watermark)
	reader := s.stored.NewReader(max(s.stored.PositionAtEventTime(from), s.stored.First()), c.Slots)
	defer reader.Close()
	c.stored, c.latest = map[string]int64{}, train.NoWatermark
	for {
		if _, ok, err := reader.Peek(p.began.position); err != nil || !ok {
			return err
		}
		t, err := reader.Next()
		if err != nil {
			return err
		}
		for row, time := range t.Columns[0].Ints[:t.Len] {
			if time >= from {
				key := rowKey(t.Columns, row)
				c.stored[key]++
				c.latest, c.node.scratch = max(c.latest, time), c.node.scratch+int64(len(key)+claimOverhead)
			}
		}
		if err := c.node.measure(); err != nil {
			return err
		}
	}
}

// release sends the rows that the old query was still holding.
func (c *rowCutter) release() error {
	seen := c.seen
	for _, t := range c.replayed {
		if err := c.node.push(0, t); err != nil {
			return err
		}
	}
	if c.replayed = nil; seen > c.latest || !holdsRowsBack(c.node.pipeline.Graph) {
		c.forget()
	}
	return nil
}

func (c *rowCutter) archive(a *state.Archive) {
	type entry struct {
		key   string
		count int64
	}
	var entries []entry
	for _, key := range slices.Sorted(maps.Keys(c.stored)) {
		entries = append(entries, entry{key, c.stored[key]})
	}
	state.Int(a, &c.latest)
	state.Each(a, &entries, func(e *entry) {
		state.String(a, &e.key)
		state.Int(a, &e.count)
	})
	c.stored = map[string]int64{}
	for _, e := range entries {
		c.stored[e.key] = e.count
	}
}
