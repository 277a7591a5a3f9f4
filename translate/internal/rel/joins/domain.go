package joins

import (
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
)

// domain is a box that gives the distinct values of some columns, for a correlated subquery to be joined to.
// Its source may be replaced by a smaller one when the subquery is joined back.
type domain struct {
	box      *graph.Box
	ids      []int
	ofStream bool
	follows  *graph.Box // the box whose trains it takes one at a time, once it serves a lookup
}

func (d *domain) setSource(source rel.Relation) {
	d.box.Spec, d.box.Inputs = &graph.Aggregate{Keys: source.Positions(d.ids)}, []graph.Port{source.Port}
}

// Domain gives the distinct values of some columns of a relation, as the columns of an enclosing query.
func (p *Planner) Domain(source rel.Relation, ids []int) rel.Relation {
	values := p.build.Add(&graph.Aggregate{Keys: source.Positions(ids)}, ids, nil, source)
	values.Outer = ids
	p.build.SetReadsStream(values, false) // to refer to a stream's row is not to read the stream
	p.domains[values.Box()] = &domain{box: values.Box(), ids: ids, ofStream: p.build.ReadsStream(source)}
	return p.build.MarkRetracting(values, "a correlated subquery", "Write it as a join with a time bound.")
}

// domainsUnder lists the nearest wanted domains from which a relation descends.
func (p *Planner) domainsUnder(rows rel.Relation, wanted func(*domain) bool) (domains []*domain) {
	seen := map[*graph.Box]bool{}
	for open := []*graph.Box{rows.Box()}; len(open) > 0; open = open[1:] {
		box := open[0]
		switch d := p.domains[box]; {
		case seen[box]:
		case d != nil && wanted(d):
			domains = append(domains, d)
		default:
			open = append(open, lists.Map(box.Inputs, func(input graph.Port) *graph.Box { return input.Box })...)
		}
		seen[box] = true
	}
	p.report.Charge(len(seen))
	return domains
}

// narrowDomains has the subqueries of some conditions computed for just the rows that the conditions will test.
// They were translated before the other filters were known, and must not fail for a row that those rule out.
func (p *Planner) narrowDomains(rows rel.Relation, conditions []*expr.Expr) {
	if p.lookups.ForSubqueries() && p.build.ReadsStream(rows) || len(rows.Outer) > 0 {
		return
	}
	for _, id := range lists.Without(scalar.ColumnsIn(conditions...), rows.IDs) {
		sub := p.columns.At(id).Subquery
		if sub == nil || len(sub.Rows.Outer) == 0 {
			continue
		}
		for _, d := range p.domainsUnder(sub.Rows, func(*domain) bool { return true }) {
			if d.box.Schema.Endless == rows.Endless() && rows.HasAll(d.ids) && lists.IsSubset(d.ids, sub.Rows.Outer) {
				d.setSource(rows)
			}
		}
	}
}
