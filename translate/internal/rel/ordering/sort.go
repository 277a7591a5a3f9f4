// Package ordering plans what depends on the order of rows: ORDER BY, LIMIT, DISTINCT ON and window functions.
package ordering

import (
	"math"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/grouping"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/typing"
)

// Planner plans the sorts and window functions of one translation.
type Planner struct {
	report   *diag.Reporter
	typer    *typing.Typer
	columns  *rel.Columns
	build    *rel.Builder
	grouping *grouping.Planner
	// neverEnds says that the query keeps a materialized view current, so that no LIMIT may end it.
	neverEnds bool
}

// NewPlanner makes a Planner.
func NewPlanner(report *diag.Reporter, typer *typing.Typer, columns *rel.Columns, build *rel.Builder, grouping *grouping.Planner) *Planner {
	return &Planner{report: report, typer: typer, columns: columns, build: build, grouping: grouping}
}

// SetNeverEnds says whether the query keeps a materialized view current. A Limit box would end such a query.
func (p *Planner) SetNeverEnds(neverEnds bool) { p.neverEnds = neverEnds }

// Limit is LIMIT and OFFSET.
type Limit struct {
	Offset, Count int64
	WithTies      bool
}

// NoLimit keeps every row.
var NoLimit = Limit{Count: graph.Unlimited}

// End is the number of the last row that is wanted.
func (l Limit) End() int64 {
	if l.Count == graph.Unlimited || l.Count > math.MaxInt64-l.Offset {
		return graph.Unlimited
	}
	return l.Offset + l.Count
}

const aLimitOrOffset = "a LIMIT or OFFSET"

// SortAndLimit applies ORDER BY, OFFSET and LIMIT. slack is that of WINDOW WSORT.
func (p *Planner) SortAndLimit(in rel.Relation, order scalar.Order, l Limit, slack int64) rel.Relation {
	if l != NoLimit {
		p.build.NoteHistorical(in, rel.ALimit)
	}
	if l.WithTies && l.End() != graph.Unlimited {
		in = p.keepRanks(in, graph.Rank, nil, order, Limit{Count: l.End()}, aLimitOrOffset)
		l = Limit{Offset: l.Offset, Count: graph.Unlimited}
	}
	firstRowsAreFinal := !in.Retracts() && (len(order) == 0 || in.FollowsTime(order))
	if len(in.Outer) > 0 || in.Endless() && (p.neverEnds || !firstRowsAreFinal) {
		return p.sort(p.keepRanks(in, graph.RowNumber, nil, order, l, aLimitOrOffset), order, graph.Unlimited, slack)
	}
	in = p.sort(in, order, l.End(), slack)
	if l == NoLimit {
		return in
	}
	return p.build.Add(&graph.Limit{Offset: l.Offset, Count: l.Count}, in.IDs, in.Times(), in)
}

// sort orders a relation, of which only the first count rows are needed.
func (p *Planner) sort(in rel.Relation, order scalar.Order, count, slack int64) rel.Relation {
	if len(order) == 0 {
		return in
	}
	if !in.FollowsTime(order) {
		const what = "an ORDER BY that does not begin with the time column ascending"
		p.build.NoteHistorical(in, what)
		// An endless result in such an order can only be given as changes, which have no order.
		if in.IsAppendOnly() {
			return p.build.MarkRetracting(p.build.Add(&graph.Net{}, in.IDs, nil, in), what, "Order by the time column first.")
		} else if in.Endless() {
			return in
		}
	}
	c := p.build.Compute(in, order.Values())
	spec := &graph.Sort{Keys: c.SortKeys(order), Count: count, Timed: c.Endless()}
	if spec.Timed {
		spec.Slack = slack
	}
	return p.build.Add(spec, c.IDs, c.Times(), c.Relation)
}

// keepRanks numbers the rows of each partition with a ranking function, and keeps those within a limit, as
// a clause asks. Package rewrite makes a TopN of the two boxes.
func (p *Planner) keepRanks(in rel.Relation, ranking graph.Ranking, partition []*expr.Expr, order scalar.Order, l Limit, clause string) rel.Relation {
	if l == NoLimit {
		return in
	}
	rank := &OverCall{
		Call: p.columns.NewCall(string(ranking), types.Int8.Type()), Window: Window{partition, order, defaultFrame}, standsFor: clause,
	}
	var conditions []*expr.Expr
	if l.Offset > 0 {
		conditions = append(conditions, p.typer.Apply(">", p.columns.Ref(rank.Call.ID), scalar.Bigint(l.Offset)))
	}
	if l.End() != graph.Unlimited {
		conditions = append(conditions, p.typer.Apply("<=", p.columns.Ref(rank.Call.ID), scalar.Bigint(l.End())))
	}
	return p.build.Filter(p.Over(in, []*OverCall{rank}), conditions...)
}

// DistinctOn keeps the first row for each value of some keys, with which the order must begin.
func (p *Planner) DistinctOn(in rel.Relation, keys []*expr.Expr, order scalar.Order, location int32) rel.Relation {
	rest := lists.Filter(order, func(term scalar.SortTerm) bool { return !slices.ContainsFunc(keys, term.Value.Equal) })
	if len(rest) > 0 {
		leading := order[:slices.IndexFunc(order, rest[0].Equal)].Values()
		if slices.ContainsFunc(keys, func(key *expr.Expr) bool { return !slices.ContainsFunc(leading, key.Equal) }) {
			p.report.Fail(sqlerr.New(sqlerr.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions").At(location))
		}
	}
	p.build.NoteHistorical(in, "DISTINCT ON")
	return p.keepRanks(in, graph.RowNumber, keys, rest, Limit{Count: 1}, "DISTINCT ON")
}
