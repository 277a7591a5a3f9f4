package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/planner"
	"aurora-sql/translate/internal/scalar"
)

// The boxes that a persistent query has after those of its text.

// addKeptRows adds the rows of the closed windows that a view keeps when its query is replaced with SINCE NOW. If the
// view has a tag, that is a last column.
func addKeptRows(out rel.Relation, view *catalog.Relation, plan planner.Planners) rel.Relation {
	if view.Query == nil || view.Query.Kept == nil {
		return out
	}
	if tag := view.RowTag(); tag != nil {
		number := expr.NewConst(train.Int(types.Int8, tag.Number))
		out = plan.Build.Extend(out, []int{plan.Columns.New("", number.Type)}, []*expr.Expr{number})
	}
	kept := plan.Build.ScanSystem(graph.KeptRows, lists.Map(out.IDs, plan.Columns.Copy))
	return plan.Build.Union(lists.Map(out.IDs, plan.Columns.Copy), []rel.Relation{out, kept},
		[][]*expr.Expr{plan.Columns.Refs(out.IDs), plan.Columns.Refs(kept.IDs)})
}

// withoutTag gives the columns of a result that its readers see. The view may be nil.
func withoutTag(out rel.Relation, view *catalog.Relation) rel.Relation {
	if view.RowTag() != nil {
		out.IDs = out.IDs[:len(out.IDs)-1]
	}
	return out
}

// applyRetention has a materialized view retract the rows that are older than its retention.
func (t *translation) applyRetention(out rel.Relation, view *catalog.Relation) rel.Relation {
	period, columns, build := view.Options.Retention, t.plan.Columns, t.plan.Build
	if !view.HasContents() || period == retention.Off {
		return out
	}
	time := out.Time
	wasTime := func(id int) bool { return columns.At(id).Bound != nil || columns.At(id).OrdersStream }
	if at := slices.IndexFunc(out.IDs, wasTime); time == graph.None && at >= 0 {
		time = out.IDs[at]
	}
	if time == graph.None || !columns.At(time).Type.IsTimestamp() {
		t.report.Fail(sqlerr.New(sqlerr.InvalidParameterValue, `option "retention" needs a view that has a time column`).
			WithHint("Select a stream's event time or window_start, of a timestamp type."))
		return out
	}
	instant := t.typer.Coerce(scalar.Synthetic(columns.Ref(time)), types.Timestamptz.Type())
	c := build.Compute(out, []*expr.Expr{instant})
	expired := build.Add(&graph.Expire{Time: c.At(instant), Age: period.Micros, Months: period.Months}, c.IDs, nil, c.Relation)
	return build.Project(build.MarkRetracting(expired, "a retention", "Leave the option out."), out.IDs)
}

// arrange puts the columns of a replaced query in the slots where the log has them.
func arrange(out rel.Relation, view *catalog.Relation, plan planner.Planners) rel.Relation {
	layout := view.Layout
	if layout == nil || len(layout.Slots) != len(withoutTag(out, view).IDs) {
		return out
	}
	exprs := lists.Map(layout.Stored, scalar.Null)
	ids := lists.Map(layout.Stored, func(typ types.Type) int { return plan.Columns.New("", typ) })
	for i, slot := range view.WrittenSlots() {
		ids[slot], exprs[slot] = out.IDs[i], plan.Columns.Ref(out.IDs[i])
	}
	return plan.Build.Map(out, ids, exprs)
}
