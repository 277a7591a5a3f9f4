package translate

import (
	"slices"
	"sync"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
)

// A subquery that refers to an enclosing query is not run once for each row. Its relations are
// joined to the distinct values of the columns that it refers to, their domain, at the point where
// it first needs them. The boxes above keep those columns and group or partition by them, and the
// result is joined back to the enclosing query on them.

// expose makes a relation the source of its columns for the subqueries that are translated next.
func (t *translator) expose(source relation) {
	for _, id := range source.own() {
		t.columns[id].source = func() *relation { return &source }
	}
}

// exposeAll exposes the inputs of a join. What a stream has looked up stays after the table has lost
// it, so the source of such a table's columns is the join itself.
func (t *translator) exposeAll(set joinSet) {
	looksUp := t.looksUpJoins() && slices.ContainsFunc(set.inputs, t.isStream)
	joined := sync.OnceValue(func() *relation { return t.joinSoFar(set) })
	for _, in := range set.inputs {
		t.expose(in)
		if looksUp && t.isTable(in) {
			for _, id := range in.ids {
				t.columns[id].source = joined
			}
		}
	}
}

// joinSoFar has at least the rows that a set will have, whatever conditions are still to come.
func (t *translator) joinSoFar(set joinSet) *relation {
	inputs, _ := lists.Partition(set.inputs, func(in relation) bool { return len(in.outer) == 0 })
	joined, _ := t.joinPart(inputs, set.conditions)
	return &joined
}

// provide adds the columns that expressions read and a relation lacks: the results of subqueries,
// and the columns of enclosing queries.
func (t *translator) provide(in relation, exprs ...*expr.Expr) relation {
	pending, outer := lists.Partition(without(idsIn(exprs...), in.ids), func(id int) bool { return t.columns[id].subquery != nil })
	in = t.correlate(in, outer)
	for _, id := range pending {
		if !in.has(id) {
			in = t.attach(in, id)
		}
	}
	return in
}

// correlate repeats a relation for each value of those columns of enclosing queries that it lacks.
func (t *translator) correlate(in relation, ids []int) relation {
	for _, domain := range t.domains(in, ids) {
		in = t.join(graph.InnerJoin, in, domain, nil, nil)
	}
	return in
}

// domains gives the values of the ids that a relation lacks: one relation for each of their
// sources. Each includes what in has from that source, so that no combination is made up.
func (t *translator) domains(in relation, ids []int) []relation {
	var list []relation
	for missing := without(ids, in.ids); len(missing) > 0; {
		var source *relation
		if find := t.columns[missing[0]].source; find != nil {
			source = find()
		} else {
			t.fail(sqlerr.Unsupported("a reference to column %q from this subquery", t.columns[missing[0]].name))
			empty := t.oneRow()
			source = &empty
			*source = t.extend(empty, missing, mapped(t.refs(missing), func(e *expr.Expr) *expr.Expr { return null(e.Type) }))
		}
		if source == t.driver {
			rows := *source
			rows.outer = rows.ids
			list = append(list, rows)
		} else {
			list = append(list, t.distinctValues(*source, shared(slices.Concat(missing, in.outer), source.own())))
		}
		missing = without(missing, source.own())
	}
	return list
}

// domain is what is known of a box that gives the distinct values of some columns.
type domain struct {
	ids      []int
	ofStream bool
	host     *graph.Box // whose trains it follows, once it serves a lookup
}

// distinctValues makes a domain of some columns of a relation.
func (t *translator) distinctValues(source relation, ids []int) relation {
	values := t.emit(&graph.Aggregate{Keys: source.positions(ids)}, ids, nil, source)
	values.outer = ids
	// To refer to a stream's row is not to read the stream.
	t.flowing[values.port.Box], t.domainAt[values.port.Box] = false, &domain{ids: ids, ofStream: t.flows(source)}
	return t.revises(values, "a correlated subquery", "Write it as a join with a time bound.")
}

// domainsOf lists the wanted domains from which a subquery descends.
func (t *translator) domainsOf(rows relation, wanted func(*domain) bool) (domains []*graph.Box) {
	seen := map[*graph.Box]bool{}
	for open := []*graph.Box{rows.port.Box}; len(open) > 0; open = open[1:] {
		box := open[0]
		switch {
		case seen[box]:
		case t.domainAt[box] != nil && wanted(t.domainAt[box]):
			domains = append(domains, box)
		default:
			open = append(open, mapped(box.Inputs, func(input graph.Port) *graph.Box { return input.Box })...)
		}
		seen[box] = true
	}
	t.spend(len(seen))
	return domains
}

// drawFrom gives a domain another source.
func drawFrom(domain *graph.Box, source relation, ids []int) {
	domain.Spec, domain.Inputs = &graph.Aggregate{Keys: source.positions(ids)}, []graph.Port{source.port}
}

// narrowDomains has the subqueries of some conditions answer for just the rows that those will test. They
// were translated before it was known what else filters these, and must not fail for a row that is filtered out.
func (t *translator) narrowDomains(rows relation, conditions []*expr.Expr) {
	for _, id := range idsIn(conditions...) {
		sub := t.columns[id].subquery
		if sub == nil || rows.has(id) || t.looksUpSubqueries() && t.flows(rows) || len(rows.outer) > 0 || len(sub.rows.outer) == 0 {
			continue
		}
		for _, box := range t.domainsOf(sub.rows, func(*domain) bool { return true }) {
			if ids := t.domainAt[box].ids; box.Schema.Endless == rows.endless() && rows.hasAll(ids) && len(without(ids, sub.rows.outer)) == 0 {
				drawFrom(box, rows, ids)
			}
		}
	}
}

// dependencies lists the columns that it takes to evaluate an expression, subqueries included.
func (t *translator) dependencies(e *expr.Expr) []int {
	var ids []int
	for _, id := range idsIn(e) {
		if sub := t.columns[id].subquery; sub != nil {
			ids = merged(ids, sub.rows.outer)
			for _, operand := range sub.operands {
				ids = merged(ids, t.dependencies(operand))
			}
		} else {
			ids = merged(ids, []int{id})
		}
	}
	return ids
}
