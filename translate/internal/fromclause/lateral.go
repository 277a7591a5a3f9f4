package fromclause

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/joins"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

// apply translates the item to the right of an inner or a left join that has no condition. If the item can be
// computed for each row as that comes, with no join, applied is set and the first result is the whole.
// Otherwise the two sides are still to be joined.
func (r *Reader) apply(kind graph.JoinType, left Source, node *pg.Node, at Context, lateral scope.Names) (_, right Source, applied bool) {
	if function := node.GetRangeFunction(); function != nil && !syntax.IsWindowTable(function) && at.Text.Superbox(function) == nil {
		return r.applyFunction(left, function, at.With(lateral), kind == graph.LeftJoin), Source{}, true
	}
	build := r.plan.Build
	before := build.Findings
	right = r.item(node, at, lateral)
	if r.report.Failed() || !node.GetRangeSubselect().GetLateral() || len(left.Resamples) > 0 {
		return left, right, false
	}
	needed := right.Set.Inputs[0].Outer
	if len(needed) == 0 || !slices.ContainsFunc(left.Set.Inputs, build.ReadsStream) ||
		slices.ContainsFunc(needed, func(id int) bool { return !left.Set.Has(id) }) {
		return left, right, false
	}

	// The subquery refers to a stream's row. Only the version that is kept may leave findings.
	after := build.Findings
	build.Findings = before
	set := joins.Set{Inputs: slices.Clone(left.Set.Inputs), Conditions: left.Set.Conditions}
	driver := slices.IndexFunc(set.Inputs, func(in rel.Relation) bool { return in.HasAll(needed) })
	if driver < 0 {
		set, driver = joins.SetOf(r.plan.Joins.Close(set)), 0
	}
	var driven Source
	rows, ok := r.plan.Subqueries.Drive(set.Inputs[driver], kind == graph.LeftJoin, func() rel.Relation {
		driven = r.item(node, at, lateral)
		return driven.Set.Inputs[0]
	})
	if ok {
		set.Inputs[driver] = rows
		return Source{Set: set, Names: scope.Merge(left.Names, driven.Names, r.report)}, Source{}, true
	}
	build.Findings = after
	r.plan.Subqueries.ExposeAll(left.Set)
	return left, right, false
}

// applyFunction adds the rows of a function to each row of a source.
func (r *Reader) applyFunction(left Source, function *pg.RangeFunction, at Context, keepsAll bool) Source {
	build := r.plan.Build
	expansion, names := r.tableFunction(function, at)
	reads := slices.Concat(lists.Map(expansion.Calls.Args(), r.plan.Columns.Dependencies)...)
	if expansion.KeepsAll = keepsAll; !keepsAll && !slices.ContainsFunc(reads, left.Set.Has) {
		return r.Cross(left, SourceOf(build.Expand(build.OneRow(), expansion), names))
	}
	return Source{joins.SetOf(build.Expand(r.plan.Joins.Close(left.Set), expansion)), scope.Merge(left.Names, names, r.report), left.Resamples}
}
