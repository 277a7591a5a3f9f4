package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"

	pg "github.com/pganalyze/pg_query_go/v5"
)

func (t *translator) looksUpJoins() bool { return t.lookups != catalog.NoLookups }

func (t *translator) looksUpSubqueries() bool { return t.lookups == catalog.AllLookups }

// lookupJoin reads a LOOKUP JOIN. The subqueries of its right side and of its condition are lookups too.
// Over history it is a plain join, since only the present rows of a table are kept.
func (b binder) lookupJoin(node *pg.JoinExpr, left source, lateral names, join *sqlfront.Join) source {
	b.refuse(join.Within != nil, "WITHIN in a LOOKUP JOIN", join.Location)
	b.exposeAll(left.joinSet)
	left.joinSet = setOf(b.close(left.joinSet))
	b.exposeAll(left.joinSet)

	defer func(enclosing catalog.Lookups) { b.lookups = enclosing }(b.lookups)
	b.lookups = catalog.AllLookups
	right := b.fromItem(node.Rarg, b.beside(lateral, left.names))
	out, conditions := b.joinConditions(node, left, right)
	stream, table := b.unjoin(left.inputs[0]), b.close(right.joinSet)
	b.checkNotByClock(stream.relation, "a LOOKUP JOIN", join.Location)
	// A LATERAL subquery would see rows that a barrier hides.
	if !b.admitsAll(stream, slices.Concat(conditions, b.refs(table.outer))) || len(table.outer) > 0 && b.isHidden(stream) {
		b.fail(errNeedsFinalRows("a LOOKUP JOIN").At(join.Location))
	}
	// The present is no part of what is looked up, so a comparison with it filters the result.
	timed, conditions := lists.Partition(conditions, func(e *expr.Expr) bool { return node.Jointype == pg.JoinType_JOIN_INNER && b.followsClock(e) })
	rows := b.joinWritten(joinTypes[node.Jointype], stream.relation, table, conditions)
	if b.reading == live && (b.flows(table) || rows.schema().Retracts) {
		b.fail(sqlerr.New(sqlerr.WrongObjectType, "LOOKUP JOIN needs a stream on its left, and a table or a materialized view on its right").
			At(join.Location).WithHint("Write the stream first. Rows that can be taken back cannot look anything up, so join those with a plain JOIN."))
	}
	out.joinSet = joinSet{[]relation{b.rejoin(stream, rows)}, timed}
	return out
}

// A subquery over tables can serve a stream as a lookup, whatever it is made of. Its domains are then
// not all the values that the stream has ever had, but those of the train that is about to look it up.

// tryLookup readies the right side of a join to be looked up by the left, and reports whether it can be.
func (t *translator) tryLookup(kind graph.JoinType, left, right relation) bool {
	if !t.looksUpSubqueries() || !t.isStream(left) || !right.schema().Retracts || t.flows(right) || kind != graph.InnerJoin && kind != graph.LeftJoin {
		return false
	}
	domains := t.domainsOf(right, func(d *domain) bool { return d.ofStream })
	for _, box := range domains {
		if domain := t.domainAt[box]; !left.hasAll(domain.ids) || domain.host != nil && !keepsPace(left.port.Box, domain.host) {
			return false
		}
	}
	for _, box := range domains {
		if domain := t.domainAt[box]; domain.host == nil {
			values := t.emit(&graph.Transient{Keep: left.positions(domain.ids)}, domain.ids, nil, left)
			values.port.Box.Schema.Retracts = true
			drawFrom(box, values, domain.ids)
			domain.host = left.port.Box
		}
	}
	return true
}

// keepsPace reports whether a box has sent all that comes of a train of another before that sends its next.
func keepsPace(box, upstream *graph.Box) bool {
	for ; box != upstream; box = box.Inputs[graph.Left].Box {
		switch spec := box.Spec.(type) {
		case *graph.Map, *graph.Filter:
		case *graph.Join:
			if !spec.Lookup {
				return false
			}
		default:
			return false
		}
	}
	return true
}

// lookUp joins a stream to what a relation that retracts holds at the time.
func (t *translator) lookUp(kind graph.JoinType, left, right relation, conditions []*expr.Expr) relation {
	match, left, right := t.matchWithin(left, right, conditions, nil)
	ids := slices.Concat(left.ids, right.ids)
	out := t.emit(&graph.Join{Type: kind, Lookup: true, Match: match, Keep: upTo(len(ids))}, ids, left.times(), left, right)
	out.port.Box.Schema.Retracts = false
	return out
}
