package translate

import (
	"slices"

	"aurora-sql/internal/expr"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/types"
	"aurora-sql/sqlfront"
)

// Whether a SELECT ends goes by its text. Translation notes each streaming construct, and each
// thing over a stream that asks about the past; Query then weighs the two.

// looksBack notes something that asks about the past, if a stream is under it.
func (t *translator) looksBack(in relation, what string) {
	if in.endless() && t.pastReason == "" {
		t.pastReason = what
	}
}

// checkTimeRange notes a WHERE that compares a time column with something that names no column.
func (t *translator) checkTimeRange(in relation, conditions []*expr.Expr) {
	isTime := func(e *expr.Expr) bool {
		e = uncast(e)
		return e.Op == expr.Column && t.columns[e.Index].ordersStream
	}
	compares := func(e *expr.Expr) bool {
		return (isComparison(e) || e.Op == expr.In || e.Op == expr.IsDistinct) &&
			slices.ContainsFunc(e.Args, isTime) && slices.ContainsFunc(e.Args, namesNoColumn)
	}
	if slices.ContainsFunc(conditions, func(e *expr.Expr) bool { return e.Any(compares) }) {
		t.looksBack(in, "a WHERE that compares the time column with a constant")
	}
}

func answeredFromHistory(reason string) *sqlerr.Error {
	return sqlerr.New(sqlerr.SuccessfulCompletion, "this query is answered once, from history").
		WithDetail("It has %s over a stream.", reason).
		WithHint("To make it continuous add a window, such as WINDOW TUMBLE (SIZE '1 minute'), or EMIT CHANGES. To avoid this notice read from schema history.")
}

// revises marks the box that was just added as one that takes rows back, if its input is endless.
func (t *translator) revises(out relation, what, hint string) relation {
	if !out.endless() {
		return out
	}
	if t.revision == nil {
		t.revision = sqlerr.New(sqlerr.FeatureNotSupported, "this continuous query would have to take rows back").
			WithDetail("It has %s.", what).
			WithHint("%s Or ask for its changes with EMIT CHANGES, or keep it current with CREATE MATERIALIZED VIEW.", hint)
	}
	schema := &out.port.Box.Schema
	schema.Retracts, out.time = true, graph.None
	for i := range schema.Columns {
		schema.Columns[i].IsTime = false
	}
	return out
}

// closingClauses reads EMIT CHANGES, SINCE and FOR.
func (b binder) closingClauses(plan *Plan, out relation) {
	if emit := b.text.Emit; emit != nil {
		b.refuse(true, "EMIT CHANGES", emit.Location)
	}
	if out.schema().Retracts {
		b.fail(b.revision)
	}
	if since := b.text.Since; since != nil {
		plan.Since = b.since(since)
		if !out.endless() {
			b.fail(sqlerr.New(sqlerr.WrongObjectType, "SINCE needs a query that reads a stream").At(since.Location))
		}
	}
	if clause := b.text.For; clause != nil {
		plan.For = b.positiveDuration(clause.Duration, types.Timestamptz, "FOR")
	}
}

func (b binder) since(clause *sqlfront.Since) graph.Since {
	switch clause.Kind {
	case sqlfront.SinceBeginning:
		return graph.Since{Kind: graph.SinceBeginning}
	case sqlfront.SinceNow:
		return graph.Since{Kind: graph.SinceNow}
	case sqlfront.SinceAgo:
		return graph.Since{Kind: graph.SinceAgo, Ago: b.duration(clause.Value, types.Timestamptz, "SINCE")}
	default:
		return graph.Since{Kind: graph.SincePosition, Position: b.count(clause.Value, "SINCE POSITION")}
	}
}
