package selectstmt

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/grouping"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

// groupKey reads a term of GROUP BY, in which the name of an input takes precedence over that of an output.
func (t *Translator) groupKey(k *block, b bind.Binder, node *pg.Node) *expr.Expr {
	var key *expr.Expr
	if name := syntax.BareName(node); len(k.input.Scope.Fields.Named(name))+len(b.Scope().Fields.Named(name)) == 0 {
		key = t.outputMeant(node, k.outputs, b.Clause())
	}
	if key == nil {
		key = b.BindTyped(node)
	}
	location := syntax.Location(node)
	t.typer.NeedEquality(key.Type, location)
	// The key may be an output, in which anything was allowed.
	sets, _ := k.calls.Sets.NeededBy(key)
	reads := scalar.ColumnsIn(append(sets.Args(), key)...)
	for _, c := range k.calls.Aggregates {
		if slices.Contains(reads, c.ID) {
			t.report.Fail(sqlerr.New(sqlerr.GroupingError, "aggregate functions are not allowed in GROUP BY").At(c.Location))
		}
	}
	if len(lists.Intersect(grouping.IndicatorIDs(k.calls.Indicators), reads)) > 0 {
		t.report.Fail(sqlerr.New(sqlerr.GroupingError, "grouping operations are not allowed in GROUP BY").At(location))
	}
	for _, over := range k.calls.Overs {
		if slices.Contains(reads, over.Call.ID) {
			t.report.Fail(sqlerr.New(sqlerr.WindowingError, "window functions are not allowed in GROUP BY").At(over.Call.Location))
		}
	}
	if w := k.window; w != nil && !w.IsBound(key) && key.Any(w.IsBound) {
		t.report.Fail(sqlerr.New(sqlerr.GroupingError, "GROUP BY cannot compute with the bounds of its own window").At(location).
			WithHint("Rows are grouped by window already, so this key can be left out."))
	}
	return key
}

// group aggregates the rows of a block, and restates its later clauses over the groups.
func (t *Translator) group(k *block, rows rel.Relation) rel.Relation {
	var inKeys rel.SetCalls
	inKeys, k.calls.Sets = k.calls.Sets.NeededBy(k.groupBy.Keys...)
	rows, k.input.Rows.IDs = t.plan.Build.ExpandNested(rows, inKeys), lists.Union(k.input.Rows.IDs, inKeys.IDs())
	for _, key := range t.functionallyDependent(k) {
		k.groupBy.AddCommonKey(key)
	}
	keys := k.groupBy.Keys
	grouped := t.plan.Grouping.GroupBySets(rows, k.groupBy, k.calls.Aggregates, k.calls.Indicators, k.window)
	ungrouped := func(ref *expr.Expr) error {
		if !k.input.Owns(ref.Index) {
			return nil
		}
		t.report.Refuse(slices.ContainsFunc(keys, ref.Equal), "a subquery that reads a key which only some grouping sets have", diag.Nowhere)
		return sqlerr.New(sqlerr.GroupingError, `column "%s" must appear in the GROUP BY clause or be used in an aggregate function`,
			t.plan.Columns.QualifiedName(ref.Index)).At(t.plan.Columns.LocationOf(ref))
	}
	for _, c := range k.calls.Aggregates {
		for _, arg := range c.Direct {
			t.plan.Grouping.Regroup(arg, keys, grouped, ungrouped) // only to check it
		}
	}
	k.rewrite(func(e *expr.Expr) *expr.Expr {
		t.report.Charge(len(keys))
		return t.plan.Grouping.Regroup(e, keys, grouped, ungrouped)
	})
	return grouped.Relation
}

// functionallyDependent lists the columns that are read after grouping, of tables whose primary keys are grouped by.
func (t *Translator) functionallyDependent(k *block) []*expr.Expr {
	grouped := scalar.ColumnsIn(lists.Filter(k.groupBy.CommonKeys(), func(key *expr.Expr) bool { return key.Op == expr.Column })...)
	var dependent []int
	k.rewrite(func(e *expr.Expr) *expr.Expr {
		for _, id := range t.plan.Columns.Dependencies(e) {
			if key := t.plan.Columns.At(id).TableKey; len(key) > 0 && k.input.Owns(id) && lists.IsSubset(key, grouped) {
				dependent = lists.Union(dependent, []int{id})
			}
		}
		return e
	})
	return t.plan.Columns.Refs(lists.Without(dependent, grouped))
}
