package rel

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate/internal/scalar"
)

// Findings is what decides whether a query is continuous, and what its client is told.
type Findings struct {
	// Streaming says that the query has a construct that only streams have, such as a WINDOW or an ASOF JOIN.
	Streaming bool
	// HistoryNotice describes the first thing in the query that asks about a stream's past, or is nil.
	HistoryNotice *sqlerr.Error
	// Retraction describes the first thing that makes the query retract rows of a stream, or is nil.
	Retraction *sqlerr.Error
	// NeedsFinalRows says that something which needs a watermark follows an exact join to a table.
	NeedsFinalRows bool
}

// These ask about the past, but retract no rows, so their notice has other advice.
const (
	ALimit     = "a LIMIT"
	aTimeRange = "a WHERE that compares the time column with a constant"
)

// NoteHistorical notes something that asks about the past, such as an aggregate, if its input reads a stream.
func (b *Builder) NoteHistorical(in Relation, what string) {
	if !b.ReadsStream(in) || b.Findings.HistoryNotice != nil {
		return
	}
	remedy := "a window, such as WINDOW TUMBLE (SIZE '1 minute'), or EMIT CHANGES"
	if what == ALimit || what == aTimeRange {
		remedy = "SINCE NOW or SINCE BEGINNING"
	}
	b.Findings.HistoryNotice = sqlerr.New(sqlerr.SuccessfulCompletion, "this query is answered once, from history").
		WithDetail("It reads a stream, and has %s.", what).
		WithHint("To make it continuous add %s. To avoid this notice read from schema history.", remedy)
}

// NoteTimeRange notes a WHERE that compares a stream's time column with something that reads no column.
func (b *Builder) NoteTimeRange(in Relation, conditions []*expr.Expr) {
	isTime := func(e *expr.Expr) bool {
		e = e.Uncast()
		return e.Op == expr.Column && b.columns.At(e.Index).OrdersStream
	}
	compares := func(e *expr.Expr) bool {
		return (scalar.IsComparison(e) || e.Op == expr.In || e.Op == expr.IsDistinct) &&
			slices.ContainsFunc(e.Args, isTime) && slices.ContainsFunc(e.Args, scalar.ReadsNoColumn)
	}
	if slices.ContainsFunc(conditions, func(e *expr.Expr) bool { return e.Any(compares) }) {
		b.NoteHistorical(in, aTimeRange)
	}
}

// MarkRetracting notes that the box just added retracts rows if its input is endless. Its output then has no time columns.
func (b *Builder) MarkRetracting(out Relation, what, hint string) Relation {
	if !out.Endless() {
		return out
	}
	if b.Findings.Retraction == nil && b.ReadsStream(out) {
		b.Findings.Retraction = ErrRetracts(what, hint)
	}
	schema := &out.Box().Schema
	schema.Retracts, out.Time = true, graph.None
	for i := range schema.Columns {
		schema.Columns[i].IsTime = false
	}
	return out
}

// ErrRetracts is the error for a query that retracts rows, and whose client cannot take retractions.
func ErrRetracts(what, hint string) *sqlerr.Error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "this continuous query would have to take rows back").WithDetail("It has %s.", what).
		WithHint("%s Or ask for its changes with EMIT CHANGES, or keep it current with CREATE MATERIALIZED VIEW.", hint)
}
