package handover

import (
	"cmp"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/reach"
	"aurora-sql/graph"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/base/sqlerr"
)

func holdsRowsBack(g *graph.Graph) bool { return len(reach.Waiting(g)) > 0 }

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

// handOverRows completes a cut, or gives nil if it is needless.
func (c Change) handOverRows(cut *catalog.RowHandover) (_ *catalog.Handover, err error) {
	isSettled := c.Before.Rows == nil || cut.Watermark > c.Before.Rows.Greatest
	if c.IsSameQuery && isSettled && sendsByWatermarks(c.New) {
		return nil, nil
	}
	cut.Greatest, err = c.Output.GreatestAt(c.Position)
	return &catalog.Handover{Time: c.Time, Rows: cut}, cmp.Or(err, c.checkComparable(cut))
}

// sendsByWatermarks reports whether an erasure cannot change when a graph sends the other rows. It can if a row waits for the next, as
// under lead(), or if one box waits for another, whose watermark an erased row may have held back.
func sendsByWatermarks(g *graph.Graph) bool {
	waiting := reach.Waiting(g)
	return len(waiting) == 1 && !graph.Is[*graph.Over](waiting[0])
}

// checkComparable deals with erased rows that VACUUM FULL has removed, among those with which the new query may compare its own.
// The same query can tell what it has sent without them. Any other might send them again.
func (c Change) checkComparable(cut *catalog.RowHandover) error {
	from := int64(1)
	if h := reach.Before(c.New, c.New.Output()); h.Bounded {
		from = c.Output.PositionAtEventTime(saturating.Sub(cut.Watermark, h.Span))
	}
	erased := c.Output.ErasedAfter(0, from)
	if cut.Vacuumed = erased > 0 && erased <= c.Output.Erasures().LastRemoved(); !cut.Vacuumed || c.IsSameQuery {
		return nil
	}
	return sqlerr.New(sqlerr.SnapshotTooOld, `%s "%s" cannot be rebuilt`, c.Relation.Kind, c.Relation.Name).
		WithDetail("VACUUM FULL has removed rows that it had sent, and that the new query might send again.").
		WithHint("End its query with SINCE NOW, to go on from empty state.")
}
