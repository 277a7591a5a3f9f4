package rebuild

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/retention"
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
	relation.Query.Kept = &catalog.KeptWindows{Starts: readFrom(old, was)}
	if showsOpenWindows(was.Graph) {
		i := windowBound(was)
		relation.Query.Kept.Open = &catalog.StoredBound{Slot: old.Slot(i)}
		if bound := was.Columns[i].Bound; !bound.IsEnd {
			relation.Query.Kept.Open.Length = bound.Size
		}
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
