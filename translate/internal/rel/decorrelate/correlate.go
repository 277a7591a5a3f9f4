// Package decorrelate turns subqueries into joins, so that none is run once for each row and all are incremental.
//
// At the point where a subquery first needs columns of an enclosing query, it is joined to their distinct values,
// called their domain. The boxes after that keep those columns and group or partition by them, and the result
// is joined back to the enclosing query on them.
package decorrelate

import (
	"slices"
	"sync"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/grouping"
	"aurora-sql/translate/internal/rel/joins"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/typing"
)

// Planner plans the subqueries of one translation. It implements rel.Supplier.
type Planner struct {
	report   *diag.Reporter
	typer    *typing.Typer
	columns  *rel.Columns
	build    *rel.Builder
	joins    *joins.Planner
	grouping *grouping.Planner
	sources  map[int]*source // by column
	driver   *source         // whose rows stand in for a domain, during Drive
}

// source gives the relation in which a subquery finds the values of an enclosing query's columns.
type source struct{ rows func() rel.Relation }

func sourceOf(rows rel.Relation) *source { return &source{func() rel.Relation { return rows }} }

// NewPlanner makes a Planner.
func NewPlanner(report *diag.Reporter, typer *typing.Typer, columns *rel.Columns, build *rel.Builder, joins *joins.Planner, grouping *grouping.Planner) *Planner {
	return &Planner{report: report, typer: typer, columns: columns, build: build, joins: joins, grouping: grouping, sources: map[int]*source{}}
}

func (p *Planner) setSource(ids []int, from *source) {
	for _, id := range ids {
		p.sources[id] = from
	}
}

// Expose makes a relation the source of its columns for the subqueries that are translated next.
func (p *Planner) Expose(rows rel.Relation) { p.setSource(rows.Own(), sourceOf(rows)) }

// ExposeLater is Expose for some columns of a relation that need be built only if a subquery reads them.
func (p *Planner) ExposeLater(ids []int, rows func() rel.Relation) { p.setSource(ids, &source{rows}) }

// ExposeAll exposes the inputs of a join. A value that a stream has looked up stays in the result after the
// table has lost it, so the source of such a table's columns is the join itself.
func (p *Planner) ExposeAll(set joins.Set) {
	var joined *source
	if p.joins.Lookups().ForJoins() && slices.ContainsFunc(set.Inputs, joins.IsStream) {
		// It has at least the rows that the set will have, whatever conditions are still to come.
		joined = &source{sync.OnceValue(func() rel.Relation {
			rows, _ := p.joins.JoinPart(lists.Filter(set.Inputs, func(in rel.Relation) bool { return len(in.Outer) == 0 }), set.Conditions)
			return rows
		})}
	}
	for _, in := range set.Inputs {
		if p.Expose(in); joined != nil && p.joins.IsTable(in) {
			p.setSource(in.IDs, joined)
		}
	}
}

// Supply implements rel.Supplier.
func (p *Planner) Supply(in rel.Relation, exprs ...*expr.Expr) rel.Relation {
	missing := lists.Without(scalar.ColumnsIn(exprs...), in.IDs)
	subqueries, outer := lists.Partition(missing, func(id int) bool { return p.columns.At(id).Subquery != nil })
	in = p.Correlate(in, outer)
	for _, id := range subqueries {
		if !in.Has(id) {
			in = p.attach(in, id)
		}
	}
	return in
}

// Correlate implements rel.Supplier.
func (p *Planner) Correlate(in rel.Relation, ids []int) rel.Relation {
	for _, domain := range p.Domains(in, ids) {
		in = p.joins.Join(graph.InnerJoin, in, domain)
	}
	return in
}

// Domains implements rel.Supplier. Each domain includes the columns that in already has from the same source,
// so that the join makes up no combination of values.
func (p *Planner) Domains(in rel.Relation, ids []int) (domains []rel.Relation) {
	for missing := lists.Without(ids, in.IDs); len(missing) > 0; {
		from := p.sources[missing[0]]
		if from == nil {
			p.report.Fail(sqlerr.Unsupported("a reference to column %q from this subquery", p.columns.At(missing[0]).Name))
			nulls := lists.Map(missing, func(id int) *expr.Expr { return scalar.Null(p.columns.At(id).Type) })
			from = sourceOf(p.build.Extend(p.build.OneRow(), missing, nulls))
		}
		rows := from.rows()
		own := rows.Own()
		if from == p.driver {
			rows.Outer = rows.IDs
		} else {
			rows = p.joins.Domain(rows, lists.Intersect(slices.Concat(missing, in.Outer), own))
		}
		domains, missing = append(domains, rows), lists.Without(missing, own)
	}
	return domains
}
