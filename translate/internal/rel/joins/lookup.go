package joins

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/exactjoin"
)

// Lookups says which of the ways by which a stream reads tables are lookups. In a lookup each row of the
// stream sees the table as it is when the row arrives, and is never revised.
type Lookups struct {
	Level catalog.Lookups
	// Provisional says that lookups are assumed only because it is not yet known what will read the rows.
	Provisional bool
}

// ForJoins reports whether the joins in the text are lookups.
func (l Lookups) ForJoins() bool { return l.Level != catalog.NoLookups }

// ForSubqueries reports whether the joins that stand in for subqueries are lookups too.
func (l Lookups) ForSubqueries() bool { return l.Level == catalog.AllLookups }

// Lookups gives the setting for the joins that are planned next.
func (p *Planner) Lookups() Lookups { return p.lookups }

// SetLookups changes that setting.
func (p *Planner) SetLookups(lookups Lookups) { p.lookups = lookups }

// IsStream reports whether a relation can be the left side of a lookup.
func IsStream(r rel.Relation) bool { return r.IsAppendOnly() && len(r.Outer) == 0 }

// IsTable reports whether a relation can be the right side of a lookup.
func (p *Planner) IsTable(r rel.Relation) bool {
	return !p.build.ReadsStream(r) && r.Retracts() && len(r.Outer) == 0
}

// JoinOrLookUp is Join for a join that is in the text. That may be a lookup even where the joins that stand in for subqueries are not.
func (p *Planner) JoinOrLookUp(kind graph.JoinType, left, right rel.Relation, conditions []*expr.Expr) rel.Relation {
	if !p.lookups.ForJoins() {
		return p.Join(kind, left, right, conditions...)
	}
	if p.IsTable(left) && IsStream(right) {
		left, right, kind = right, left, kind.Mirrored()
	}
	if IsStream(left) && p.IsTable(right) && !keepsRight(kind) {
		// A subquery in the conditions may change what the sides are.
		if left, right = p.SupplySides(kind, left, right, conditions); IsStream(left) && p.IsTable(right) {
			return p.lookUp(kind, left, right, conditions)
		}
	}
	return p.Join(kind, left, right, conditions...)
}

// LookUpFirst joins the first n inputs of a set if they are a stream and its tables, and another stream
// follows. In any other order, the tables would be read as of that other stream's commits.
func (p *Planner) LookUpFirst(set Set, n int) Set {
	if n >= len(set.Inputs) || !p.lookups.ForJoins() {
		return set
	}
	first, rest := set.Inputs[:n], set.Inputs[n:]
	streams, others := lists.Partition(first, IsStream)
	if len(streams) != 1 || !slices.ContainsFunc(others, p.IsTable) || !slices.ContainsFunc(rest, IsStream) {
		return set
	}
	joined, conditions := p.JoinPart(first, set.Conditions)
	return Set{append([]rel.Relation{joined}, rest...), conditions}
}

// LookupJoin is a LOOKUP JOIN, for which Lookups must be at its highest level. Over history it is a plain
// join, since only the present rows of a table are kept.
func (p *Planner) LookupJoin(kind graph.JoinType, left rel.Relation, right Set, conditions []*expr.Expr, location int32) Set {
	stream, table := p.exact.Unjoin(left), p.Close(right)
	p.build.CheckNotByClock(stream.Port, "a LOOKUP JOIN", location)
	// A LATERAL subquery would see rows that a barrier hides.
	if !p.exact.Admits(stream, slices.Concat(conditions, p.columns.Refs(table.Outer))...) || len(table.Outer) > 0 && p.exact.IsHidden(stream) {
		p.report.Fail(exactjoin.ErrNeedsFinalRows("a LOOKUP JOIN").At(location))
	}
	// The present is no part of what is looked up, so a comparison with it filters the result.
	timed, conditions := lists.Partition(conditions, func(e *expr.Expr) bool { return kind == graph.InnerJoin && p.clock.FollowsClock(e) })
	rows := p.JoinOrLookUp(kind, stream.Relation, table, conditions)
	if p.build.IsLive() && (p.build.ReadsStream(table) || rows.Retracts()) {
		p.report.Fail(sqlerr.New(sqlerr.WrongObjectType, "LOOKUP JOIN needs a stream on its left, and a table or a materialized view on its right").
			At(location).WithHint("Write the stream first. Rows that can be taken back cannot look anything up, so join those with a plain JOIN."))
	}
	return SetOf(p.exact.Rejoin(stream, rows), timed...)
}

// prepareLookup reports whether the right side of a join can be looked up by the left, and if so prepares it.
//
// A subquery over tables can serve as a lookup whatever it is made of. Its domains then do not hold all the
// values that the stream has ever had, but only those of the train that is about to look it up.
func (p *Planner) prepareLookup(kind graph.JoinType, left, right rel.Relation) bool {
	if !p.lookups.ForSubqueries() || !IsStream(left) || !right.Retracts() || p.build.ReadsStream(right) || keepsRight(kind) {
		return false
	}
	domains := p.domainsUnder(right, func(d *domain) bool { return d.ofStream })
	for _, d := range domains {
		if !left.HasAll(d.ids) || d.follows != nil && !isInStep(left.Box(), d.follows) {
			return false
		}
	}
	for _, d := range domains {
		if d.follows == nil {
			values := p.build.Add(&graph.Transient{Keep: left.Positions(d.ids)}, d.ids, nil, left)
			values.Box().Schema.Retracts = true
			d.setSource(values)
			d.follows = left.Box()
		}
	}
	return true
}

// isInStep reports whether a box has sent all that comes of a train from an upstream box before that sends
// its next. Only the kinds listed are known to do so. With any other, the join is exact and not a lookup.
func isInStep(box, upstream *graph.Box) bool {
	for ; box != upstream; box = box.Inputs[graph.Left].Box {
		join, isJoin := box.Spec.(*graph.Join)
		if isLookup := isJoin && join.Lookup; !isLookup && !graph.Is[*graph.Map](box) && !graph.Is[*graph.Filter](box) {
			return false
		}
	}
	return true
}

// lookUp joins each row of a stream to what the right side holds when the row arrives.
func (p *Planner) lookUp(kind graph.JoinType, left, right rel.Relation, conditions []*expr.Expr) rel.Relation {
	match, left, right := p.matchKeys(left, right, conditions, nil)
	ids := slices.Concat(left.IDs, right.IDs)
	out := p.build.Add(&graph.Join{Type: kind, Lookup: true, Match: match, Keep: lists.UpTo[int](len(ids))}, ids, left.Times(), left, right)
	out.Box().Schema.Retracts = false
	return out
}
