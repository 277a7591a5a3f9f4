// Package joins plans joins. It chooses their order, sorts their conditions into keys, a time bound and
// the rest, and decides whether a stream is joined to a table exactly or looks it up.
package joins

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/present"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/exactjoin"
	"aurora-sql/translate/internal/rel/timebound"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/typing"
)

// Planner plans the joins of one translation.
type Planner struct {
	report   *diag.Reporter
	typer    *typing.Typer
	clock    *present.Tracker
	columns  *rel.Columns
	build    *rel.Builder
	exact    *exactjoin.Tracker
	supplier rel.Supplier
	bounds   timebound.Finder
	lookups  Lookups
	domains  map[*graph.Box]*domain
}

// NewPlanner makes a Planner whose joins are all exact.
func NewPlanner(report *diag.Reporter, typer *typing.Typer, clock *present.Tracker, columns *rel.Columns, build *rel.Builder,
	exact *exactjoin.Tracker, supplier rel.Supplier,
) *Planner {
	return &Planner{
		report: report, typer: typer, clock: clock, columns: columns, build: build, exact: exact, supplier: supplier,
		bounds: timebound.NewFinder(report, typer, columns), domains: map[*graph.Box]*domain{},
	}
}

// Join joins two relations on some conditions, and on the columns of enclosing queries that both have.
func (p *Planner) Join(kind graph.JoinType, left, right rel.Relation, conditions ...*expr.Expr) rel.Relation {
	return p.JoinWithin(kind, left, right, conditions, nil)
}

// JoinWithin is Join with the bound of a WITHIN clause, which may be nil.
func (p *Planner) JoinWithin(kind graph.JoinType, left, right rel.Relation, conditions []*expr.Expr, within *timebound.Bound) rel.Relation {
	left, right = p.SupplySides(kind, left, right, conditions)
	if out, ok := p.joinByClock(kind, left, right, conditions, within); ok {
		return out
	}
	if kind == graph.InnerJoin && left.IsOneEmptyRow() {
		return p.build.Filter(right, conditions...)
	}
	common := lists.Intersect(right.IDs, left.IDs)
	if len(common) == 0 {
		return p.joinDisjoint(kind, left, right, conditions, within)
	}
	outer := lists.Without(lists.Union(left.Outer, right.Outer), slices.Concat(left.Own(), right.Own()))
	ids := lists.Union(left.IDs, right.IDs)
	exprs := p.columns.Refs(ids)
	renamed := p.build.Rename(right, common)
	for _, id := range common {
		at, copied := slices.Index(ids, id), p.columns.Ref(renamed.IDs[right.Position(id)])
		conditions = append(slices.Clip(conditions), scalar.Not(expr.NewTest(expr.IsDistinct, p.columns.Ref(id), copied)))
		switch kind {
		case graph.RightJoin:
			exprs[at] = copied
		case graph.FullJoin:
			exprs[at] = expr.NewCoalesce(exprs[at], copied)
		}
	}
	out := p.build.Map(p.joinDisjoint(kind, left, renamed, conditions, within), ids, exprs)
	out.Outer = outer
	return out
}

// SupplySides gives the sides of a join the columns that its conditions read. A side whose unmatched rows
// are kept also gets every column of an enclosing query that the other side has.
func (p *Planner) SupplySides(kind graph.JoinType, left, right rel.Relation, conditions []*expr.Expr) (rel.Relation, rel.Relation) {
	for _, e := range p.columns.Refs(lists.Without(scalar.ColumnsIn(conditions...), slices.Concat(left.IDs, right.IDs))) {
		switch needs := p.columns.Dependencies(e); {
		case len(lists.Intersect(needs, right.Own())) == 0:
			left = p.supplier.Supply(left, e)
		case len(lists.Intersect(needs, left.Own())) == 0:
			right = p.supplier.Supply(right, e)
		default:
			p.report.Fail(sqlerr.Unsupported("a subquery in the condition of this join that refers to both of its sides"))
		}
	}
	if keepsLeft(kind) {
		left = p.supplier.Correlate(left, right.Outer)
	}
	if keepsRight(kind) {
		right = p.supplier.Correlate(right, left.Outer)
	}
	return left, right
}

func keepsLeft(kind graph.JoinType) bool { return kind == graph.LeftJoin || kind == graph.FullJoin }

func keepsRight(kind graph.JoinType) bool { return kind == graph.RightJoin || kind == graph.FullJoin }

// joinDisjoint joins relations that have no id in common.
func (p *Planner) joinDisjoint(kind graph.JoinType, left, right rel.Relation, conditions []*expr.Expr, within *timebound.Bound) rel.Relation {
	if within == nil && p.prepareLookup(kind, left, right) {
		return p.lookUp(kind, left, right, conditions)
	}
	if out, ok := p.joinStreamsFirst(kind, left, right, conditions, within); ok {
		return out
	}
	if within != nil && (left.Retracts() || right.Retracts()) {
		p.report.Fail(exactjoin.ErrNeedsFinalRows("a join with WITHIN"))
		return left
	}
	if right.Endless() && !left.Endless() {
		// The right side is read first, and only a finite one can be read to its end.
		left, right, within, kind = right, left, within.Mirrored(), kind.Mirrored()
	}
	match, left, right := p.Match(left, right, conditions, within)
	p.exact.NoteJoin(left, right)
	// Against a finite right side, each left row is done with as soon as it arrives.
	probesFinite := !right.Endless() && !keepsRight(kind)
	var times []int
	switch {
	case match.Bound != nil || !left.Endless():
		times = slices.Concat(left.Times(), right.Times())
	case probesFinite:
		times = left.Times()
	}
	ids := slices.Concat(left.IDs, right.IDs)
	out := p.build.Add(&graph.Join{Type: kind, Match: match, Keep: lists.UpTo[int](len(ids))}, ids, times, left, right)
	if match.Bound != nil || kind == graph.InnerJoin {
		return out
	}
	const what = "an outer join with no time bound"
	leftIsStream, rightIsStream := p.build.ReadsStream(left), p.build.ReadsStream(right)
	if leftIsStream && rightIsStream || keepsLeft(kind) && !leftIsStream || keepsRight(kind) && !rightIsStream {
		p.build.NoteHistorical(out, what)
	}
	if probesFinite {
		return out
	}
	return p.build.MarkRetracting(out, what, "Bound it in time, as in ON … WITHIN '1 minute'.")
}

// joinStreamsFirst does a join with a time bound before the exact joins of its sides to tables. It reports
// false if there is no such bound, or if that would change the result.
func (p *Planner) joinStreamsFirst(kind graph.JoinType, left, right rel.Relation, conditions []*expr.Expr, within *timebound.Bound) (rel.Relation, bool) {
	if !p.exact.MayBeJoined(left) && !p.exact.MayBeJoined(right) || !p.build.ReadsStream(left) || !p.build.ReadsStream(right) {
		return left, false
	}
	// The nullable side of an outer join keeps its joins: its rows that no table matches must be gone first.
	l, r := exactjoin.Unjoined{Relation: left}, exactjoin.Unjoined{Relation: right}
	if !keepsRight(kind) {
		l = p.exact.Unjoin(left)
	}
	if !keepsLeft(kind) {
		r = p.exact.Unjoin(right)
	}
	first, rest := lists.Partition(conditions, func(e *expr.Expr) bool { return p.exact.Admits(l, e) && p.exact.Admits(r, e) })
	if !l.IsAppendOnly() || !r.IsAppendOnly() || len(rest) > 0 && kind != graph.InnerJoin {
		return left, false
	}
	if bound, _ := p.bounds.Find(l.Relation, r.Relation, first, within); bound == nil {
		return left, false
	}
	pairs := p.joinDisjoint(kind, l.Relation, r.Relation, first, within)
	return p.build.Filter(p.exact.Rejoin(r, p.exact.Rejoin(l, pairs)), rest...), true
}
