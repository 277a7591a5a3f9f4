// Package handover lets a persistent query take the place of another without losing or repeating a result.
//
// The new query fills its boxes by replaying old input with its output suppressed, and sends its results from
// the switch on. Plan records how far the old query had got, in a catalog.Handover that is stored with the new
// definition. A Takeover applies that to the new query's boxes, so that they send what the old query had yet to,
// and nothing else. It belongs to the goroutine that drives that query.
package handover

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/reach"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// Change is the replacement of a relation's query.
type Change struct {
	Relation *catalog.Relation // the new definition
	Output   *commitlog.Stream // what the old query has written
	Old, New *graph.Graph
	Since    graph.Since // of the new query
	Position int64       // of the switch, which the old query has reached
	Time     int64
}

// Plan finds where the new query takes over. It gives nil if neither query can have held anything back from
// the other. If it must, it calls shown for the watermarks that the old query's windows had seen at the switch.
func Plan(c Change, shown func(old []Window) ([]int64, error)) (*catalog.Handover, error) {
	was, is := Windows(c.Old), Windows(c.New)
	h := &catalog.Handover{Time: c.Time, Rows: c.rowCut()}
	if h.Rows != nil {
		return h, nil
	}
	if len(was) == 0 || len(is) == 0 {
		return nil, nil
	}
	closed, err := shown(was)
	if err != nil {
		return nil, err
	}
	for i, old := range was {
		if closed[i] != train.NoWatermark {
			closed[i] = old.closedBy(closed[i])
		}
	}
	h.Closed = closed[len(was)-1]
	for i, j := range predecessors(is, was) {
		cut := catalog.WindowHandover{Watermark: train.NoWatermark, Sent: train.NoWatermark}
		if j >= 0 {
			cut = is[i].takeOver(was[j], closed[j])
		}
		h.Cuts = append(h.Cuts, cut)
	}
	return h, nil
}

// holdsRowsBack reports whether some box waits for the watermark of a stream.
func holdsRowsBack(g *graph.Graph) bool {
	flows := reach.Flowing(g)
	return slices.ContainsFunc(g.Boxes, func(box *graph.Box) bool {
		return flows[box.ID] && box.TimeColumn(0) != graph.None
	})
}

func hasWindows(g *graph.Graph) bool {
	return slices.ContainsFunc(g.Boxes, func(box *graph.Box) bool {
		_, ok := box.Spec.(graph.Windowed)
		return ok
	})
}

// rowCut gives nil unless both queries of a stream send a row for each of some input rows, and either holds rows back.
func (c Change) rowCut() *catalog.RowHandover {
	relation := c.Relation
	if !relation.IsStream() || relation.Time == catalog.ByCommitTime || c.Since.Kind == graph.SinceNow ||
		hasWindows(c.Old) || hasWindows(c.New) || !holdsRowsBack(c.Old) && !holdsRowsBack(c.New) {
		return nil
	}
	time := relation.Slot(relation.Time)
	cut := &catalog.RowHandover{Stream: relation.ID, Watermark: c.Output.WatermarkAt(c.Position, time), Slots: []int{time}}
	before, after := c.Old.Lineages(), c.New.Lineages()
	for slot, lineage := range before {
		if slot != time && lineage == after[slot] && lineage != (graph.Lineage{}) && c.New.Copies(slot) {
			cut.Slots = append(cut.Slots, slot)
		}
	}
	return cut
}
