package stored

import (
	"reflect"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/replay"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
	"aurora-sql/translate/rewrite"
)

// SameText reports whether two stored queries have the same meaning, and write values as text in the same style.
func SameText(a, b *catalog.Query) bool { return a.SameMeaning(b) && a.Style == b.Style }

// Work optimizes a plan in place and strips its names. Two plans do the same work if the results are deeply equal.
func Work(plan *translate.Plan) *graph.Graph {
	plan.Graph = rewrite.Optimize(plan.Graph)
	return StripNames(plan.Graph)
}

// StripNames removes from a graph, in place, the names and hints that make no difference to its rows.
func StripNames(g *graph.Graph) *graph.Graph {
	for _, box := range g.Boxes {
		for i := range box.Schema.Columns {
			box.Schema.Columns[i].Name, box.Schema.Columns[i].Table = "", ""
		}
		if scan, ok := box.Spec.(*graph.Scan); ok && scan.Contents != nil {
			scan.Contents = &graph.Contents{}
		}
		if loop, ok := box.Spec.(*graph.Loop); ok {
			StripNames(loop.Step)
		}
	}
	return g
}

// MeansTheSame reports whether a query would have the same columns and boxes if a relation had another definition.
// The names in that make no difference.
func MeansTheSame(plan *translate.Plan, other *catalog.Relation) bool {
	would, err := plan.Again(plan.Catalog.With(other.NamedAs(plan.Catalog.ByID(other.ID))))
	if err != nil {
		return false
	}
	is, err := plan.Again(plan.Catalog) // the plan's own graph may be running
	alike := func(a, b translate.Column) bool { return a.Name == b.Name && a.Type.Matches(b.Type) }
	return err == nil && slices.EqualFunc(is.Columns, would.Columns, alike) && reflect.DeepEqual(Work(is), Work(would))
}

// CheckFollowed fails once the text of a running query has come to mean something else: a plain view, a superbox or a
// routine has been replaced or dropped, or a name or a * stands for other columns. If the query went on, it would report
// positions from which a resumed query sends different changes.
func CheckFollowed(plan *translate.Plan, now *catalog.Snapshot) error {
	for _, r := range plan.Catalog.Expanded(plan.Uses) {
		switch is := now.ByID(r.ID); {
		case !r.IsStored() && !r.IsCompatibleWith(is):
			return sqlerr.New(sqlerr.SnapshotTooOld, `%s "%s" has been replaced or dropped`, r.Kind, r.Name).WithHint(replay.StartAfresh)
		case is != nil && !r.SameShape(is) && !MeansTheSame(plan, is):
			return sqlerr.New(sqlerr.SnapshotTooOld, `the columns that the query reads of %s "%s" have changed`, r.Kind, r.Name).WithHint(replay.StartAfresh)
		}
	}
	return nil
}
