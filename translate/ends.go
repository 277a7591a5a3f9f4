package translate

import (
	"cmp"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// Whether a SELECT ends goes by its text. Translation notes each streaming construct, and each
// thing over a stream that asks about the past; Query then weighs the two.

func (t *translator) flows(in relation) bool { return t.flowing[in.port.Box] }

// looksBack notes something that asks about the past, if a stream is under it.
func (t *translator) looksBack(in relation, what string) {
	if !t.flows(in) || t.pastReason != nil {
		return
	}
	remedy := "a window, such as WINDOW TUMBLE (SIZE '1 minute'), or EMIT CHANGES"
	if what == aLimit || what == aTimeRange {
		remedy = "SINCE NOW or SINCE BEGINNING"
	}
	t.pastReason = sqlerr.New(sqlerr.SuccessfulCompletion, "this query is answered once, from history").
		WithDetail("It reads a stream, and has %s.", what).
		WithHint("To make it continuous add %s. To avoid this notice read from schema history.", remedy)
}

// These ask about the past, but take no rows back.
const (
	aLimit     = "a LIMIT"
	aTimeRange = "a WHERE that compares the time column with a constant"
)

// checkTimeRange notes a WHERE that compares a time column with something that names no column.
func (t *translator) checkTimeRange(in relation, conditions []*expr.Expr) {
	isTime := func(e *expr.Expr) bool {
		e = e.Uncast()
		return e.Op == expr.Column && t.columns[e.Index].ordersStream
	}
	compares := func(e *expr.Expr) bool {
		return (isComparison(e) || e.Op == expr.In || e.Op == expr.IsDistinct) &&
			slices.ContainsFunc(e.Args, isTime) && slices.ContainsFunc(e.Args, namesNoColumn)
	}
	if slices.ContainsFunc(conditions, func(e *expr.Expr) bool { return e.Any(compares) }) {
		t.looksBack(in, aTimeRange)
	}
}

// revises marks the box that was just added as one that takes rows back, if its input is endless.
func (t *translator) revises(out relation, what, hint string) relation {
	if !out.endless() {
		return out
	}
	if t.revision == nil && t.flows(out) {
		t.revision = errRetracts(what, hint)
	}
	schema := &out.port.Box.Schema
	schema.Retracts, out.time = true, graph.None
	for i := range schema.Columns {
		schema.Columns[i].IsTime = false
	}
	return out
}

func errRetracts(what, hint string) *sqlerr.Error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "this continuous query would have to take rows back").WithDetail("It has %s.", what).
		WithHint("%s Or ask for its changes with EMIT CHANGES, or keep it current with CREATE MATERIALIZED VIEW.", hint)
}

// closingClauses reads EMIT CHANGES, SINCE and FOR.
func (b binder) closingClauses(plan *Plan, out relation) {
	if emit := b.text.Emit; emit != nil {
		output := plan.Graph.Output().Spec.(*graph.Output)
		output.Changes, output.Progress = true, emit.Progress
		plan.Columns = append(plan.Columns, Column{Name: "_diff", Type: types.Int4.Type()}, Column{Name: "_position", Type: types.Int8.Type()})
	}
	if out.schema().Retracts && !b.emitsChanges {
		b.fail(cmp.Or(b.revision, errRetracts("a table or a materialized view that it does not just look rows up in",
			"Reach it from a stream by an inner or a left join.")))
	}
	b.emitsChanges = false // SINCE and FOR are evaluated once, so now() in them is the start of the query
	if since := b.text.Since; since != nil {
		plan.Since = b.since(since)
		if !out.endless() || b.env.Defines != nil && !b.flows(out) {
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
