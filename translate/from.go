package translate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// source is a FROM clause or a part of one.
type source struct {
	joinSet
	names
	resamplings []*resampling // its RESAMPLE JOINs, which wait until their aggregates are known
}

// from reads a FROM clause.
func (b binder) from(nodes []*pg.Node) source {
	if len(nodes) == 0 {
		return source{joinSet: setOf(b.oneRow())}
	}
	all := b.fromItem(nodes[0], names{})
	for _, node := range nodes[1:] {
		all = b.cross(all, node, names{})
	}
	return all
}

// cross pairs each row of a source with those of the next item. earlier is what else LATERAL can see.
func (b binder) cross(left source, node *pg.Node, earlier names) source {
	b.exposeAll(left.joinSet)
	lateral := b.beside(earlier, left.names)
	if function := node.GetRangeFunction(); function != nil && !b.takesRelations(function) {
		return b.applyFunction(left, function, lateral, false)
	}
	left, right, applied := b.applyLateral(left, node, lateral, graph.InnerJoin)
	if applied {
		return left
	}
	return b.crossSources(left, right)
}

// applyFunction adds the rows of a function to each row of a source as that comes, with no join.
func (b binder) applyFunction(left source, function *pg.RangeFunction, lateral names, keepsAll bool) source {
	call, offered := b.within(b.scope.with(lateral)).tableFunction(function)
	reads := slices.Concat(mapped(call.args(), b.dependencies)...)
	if call.keepsAll = keepsAll; !keepsAll && !slices.ContainsFunc(reads, left.has) {
		return b.crossSources(left, source{joinSet: setOf(b.expand(b.oneRow(), call)), names: offered})
	}
	return source{setOf(b.expand(b.close(left.joinSet), call)), b.beside(left.names, offered), left.resamplings}
}

func (t *translator) crossSources(left, right source) source {
	return source{left.plus(right.joinSet), t.beside(left.names, right.names), slices.Concat(left.resamplings, right.resamplings)}
}

func (b binder) fromItem(node *pg.Node, lateral names) source {
	if b.failed() {
		return source{joinSet: setOf(b.oneRow())}
	}
	switch n := node.Node.(type) {
	case *pg.Node_RangeVar:
		rows, it := b.named(n.RangeVar)
		return source{joinSet: setOf(rows), names: b.alias(it, n.RangeVar.Alias)}
	case *pg.Node_RangeSubselect:
		around := b.scope
		if n.RangeSubselect.Lateral {
			around = around.with(lateral)
		}
		rows := b.materializeFrom(b.query(n.RangeSubselect.Subquery.GetSelectStmt(), around))
		it := item{name: "unnamed_subquery", fields: b.fieldsOf(rows.own())}
		return source{joinSet: setOf(rows), names: b.alias(it, n.RangeSubselect.Alias)}
	case *pg.Node_RangeFunction:
		if isLabelling(n.RangeFunction) {
			return b.labelled(n.RangeFunction)
		}
		if stored := b.superboxNamed(n.RangeFunction); stored != nil {
			return b.superbox(stored, n.RangeFunction)
		}
		call, offered := b.within(b.scope.with(lateral)).tableFunction(n.RangeFunction)
		return source{joinSet: setOf(b.expand(b.oneRow(), call)), names: offered}
	case *pg.Node_JoinExpr:
		return b.joinClause(n.JoinExpr, lateral)
	case *pg.Node_RangeTableSample:
		return b.sampled(n.RangeTableSample)
	}
	b.fail(sqlerr.Unsupported("this kind of FROM item").At(locationOf(node)))
	return source{joinSet: setOf(b.oneRow())}
}

func (s joinSet) has(id int) bool {
	return slices.ContainsFunc(s.inputs, func(in relation) bool { return in.has(id) })
}

// close joins a set. Conditions that hold subqueries come last, when there are fewest rows.
func (t *translator) close(set joinSet) relation {
	var last []*expr.Expr
	last, set.conditions = lists.Partition(set.conditions, func(e *expr.Expr) bool {
		return slices.ContainsFunc(idsIn(e), func(id int) bool { return t.columns[id].subquery != nil })
	})
	for _, condition := range last {
		if condition.Op == expr.Column {
			t.columns[condition.Index].subquery.required = true
		}
	}
	set, timed := t.clockAfterJoins(set)
	rows := t.joinAll(set)
	t.narrowDomains(rows, last)
	return t.filter(rows, slices.Concat(last, timed)...)
}
