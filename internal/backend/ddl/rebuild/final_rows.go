package rebuild

import (
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate"
)

// keepFinalRows makes a materialized view that is replaced with SINCE NOW keep its final rows, such as those of closed
// windows.
func keepFinalRows(c *staging.Change, relation *catalog.Relation, is *translate.Plan) error {
	old := c.Before().ByID(relation.ID)
	if old == nil || !old.HasContents() || is.Since.Kind != graph.SinceNow {
		return nil
	}
	was, _, err := stored.Plan(old, c.Before())
	if err != nil {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `cannot tell which rows of materialized view "%s" to keep: %w`, old.Name, err).
			WithHint("Leave out SINCE NOW, or drop the view first.")
	}
	if !hasFinalRows(old, was, c.Before()) || !hasFinalRows(relation, is, c.Catalog()) {
		return nil
	}
	for i, column := range relation.Columns {
		if j := old.ColumnIndex(column.Name); j >= 0 && old.Slot(j) != relation.Slot(i) {
			return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change the type of column "%s" in the rows that materialized view "%s" keeps`, column.Name, old.Name).
				WithHint("Cast it to %s, or leave out SINCE NOW.", old.Columns[j].Type)
		}
	}
	relation.Query.Kept = &catalog.KeptWindows{Starts: madeFrom(old, was), Ends: keptEnds(old.Query)}
	for id := range old.Query.Starts { // the old query reads those until it stops
		delete(relation.Query.Kept.Ends, id)
	}
	if showsOpenWindows(was.Graph) {
		i := windowBound(was)
		relation.Query.Kept.Open = &catalog.StoredBound{Slot: old.Slot(i)}
		if bound := was.Columns[i].Bound; !bound.IsEnd {
			relation.Query.Kept.Open.Length = bound.Size
		}
	}
	return addTag(relation, old)
}

// addTag has a view's new query tag its rows with a number that no earlier one has used.
func addTag(view, old *catalog.Relation) error {
	if tag := old.RowTag(); tag != nil {
		view.Query.Kept.Tag = &catalog.RowTag{Slot: tag.Slot, Number: tag.Number + 1}
		return nil
	}
	if view.Width() >= MaxSlots {
		return ErrTooManySlots(view)
	}
	view.Query.Kept.Tag = &catalog.RowTag{Slot: view.Width(), Number: 1}
	view.Layout = &catalog.Layout{Stored: append(slices.Clone(view.StoredTypes()), types.Int8.Type()), Slots: view.AllSlots()}
	return nil
}

// madeFrom is readFrom for all of a relation's rows, including those that it keeps from earlier queries.
func madeFrom(relation *catalog.Relation, plan *translate.Plan) map[uint64]int64 {
	starts := map[uint64]int64{}
	if maps.Copy(starts, readFrom(relation, plan)); relation.Query.Kept != nil {
		maps.Copy(starts, relation.Query.Kept.Starts) // which are the earlier
	}
	return starts
}

// keptEnds gives the last position of each stream that a query's kept rows were made from.
func keptEnds(q *catalog.Query) map[uint64]int64 {
	ends := map[uint64]int64{}
	if q.Kept != nil {
		for id := range q.Kept.Starts {
			ends[id] = q.KeptThrough(id)
		}
	}
	return ends
}

const giveUpKeptRows = "First replace it with a query that does not say SINCE NOW, which computes all its rows anew, or drop it."

// goOnKeeping has a view that is rebuilt keep the rows that it has from earlier queries, and stay out of their windows.
func goOnKeeping(again, view *catalog.Relation) error {
	q := view.Query
	if q.Kept == nil {
		return nil
	}
	if q.Kept.Tag == nil {
		return sqlerr.New(sqlerr.SnapshotTooOld, `%s "%s" cannot be rebuilt`, view.Kind, view.Name).
			WithDetail("An earlier release replaced it with SINCE NOW, and did not note which of its rows it has kept.").WithHint(giveUpKeptRows)
	}
	again.Query.Kept = new(*q.Kept)
	if again.Query.Kept.Ends = keptEnds(q); q.Handover != nil {
		again.Query.Handover = new(*q.Handover)
		again.Query.Handover.Made = true
	}
	return nil
}

// hasFinalRows is true of a view that shows windows, or that retracts rows only when their retention ends.
func hasFinalRows(view *catalog.Relation, plan *translate.Plan, among *catalog.Snapshot) bool {
	if windowBound(plan) >= 0 {
		return true
	}
	forEver := view.Copy()
	forEver.Options.Retention = retention.Off
	plan, _, err := stored.Plan(forEver, among)
	return err == nil && !plan.Graph.Output().Schema.Retracts
}

func showsOpenWindows(g *graph.Graph) bool {
	return slices.ContainsFunc(g.Boxes, func(box *graph.Box) bool {
		windowed, ok := box.Spec.(graph.Windowed)
		return ok && windowed.Common().Early
	})
}

// windowBound finds a column that tells when a row's window ends, or gives -1.
func windowBound(plan *translate.Plan) int {
	if i := slices.IndexFunc(plan.Columns, func(c translate.Column) bool { return c.Bound != nil && c.Bound.IsEnd }); i >= 0 {
		return i
	}
	return slices.IndexFunc(plan.Columns, func(c translate.Column) bool {
		return c.Bound != nil && (c.Bound.Size > 0 || !showsOpenWindows(plan.Graph))
	})
}
