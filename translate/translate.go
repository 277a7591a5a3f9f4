// Package translate turns a syntax tree into a graph of boxes. It resolves names and types as
// PostgreSQL does, works out which columns carry time, and decides whether a query ends.
//
// While a statement is translated every column has an id, and expressions refer to ids. They become
// positions only as each box is added. The graph is plain: package rewrite makes it efficient.
package translate

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/eval"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/types"
	"aurora-sql/sqlfront"
)

// Env is all that the meaning of a statement depends on, besides its text.
type Env struct {
	Catalog *catalog.Snapshot
	// SystemView gives the columns of a view that describes the server, or nil if there is none.
	SystemView func(schema, name string) []graph.Column
	Eval       *eval.Env
	Params     *Params
	History    bool // answer from history any query that has no closing clause
	Persistent bool // the query is to be stored, and run again after a restart
}

// Plan is a translated query.
type Plan struct {
	Graph   *graph.Graph
	Columns []Column
	Since   graph.Since
	For     int64 // microseconds, or 0
	Notices []*sqlerr.Error
	Uses    []uint64 // the relations that the text names
}

// Column is a column of a result.
type Column struct {
	Name string
	Type types.Type
	Origin
	IsTime bool
	Bound  *catalog.WindowBound
}

// Origin is the stored column that a result repeats. Relation is 0 if there is none.
type Origin struct {
	Relation uint64
	Index    int
}

// Query translates a SELECT. It reads streams live, unless the text asks about the past.
func Query(query *sqlfront.Query, env *Env) (*Plan, error) {
	mustBeLive := env.Persistent || query.HasClosingClause()
	if env.History && !mustBeLive {
		return newTranslator(env, fromHistory).plan(query)
	}
	t := newTranslator(env, live)
	plan, err := t.plan(query)
	if mustBeLive || t.streaming || t.pastReason == "" {
		return plan, err
	}
	past := newTranslator(env, fromHistory)
	pastPlan, pastErr := past.plan(query)
	switch {
	case past.streaming: // the first attempt failed before it came to the construct
		return plan, err
	case pastErr == nil:
		pastPlan.Notices = append(pastPlan.Notices, answeredFromHistory(t.pastReason))
	}
	return pastPlan, pastErr
}

func (t *translator) plan(query *sqlfront.Query) (*Plan, error) {
	b := t.binder(query)
	out := t.materialize(b.query(query.Select, nil))
	plan := t.finish(out)
	b.closingClauses(plan, out)
	if t.failed() {
		return nil, t.err
	}
	return plan, nil
}

// finish leads a relation to the output of a graph.
func (t *translator) finish(out relation) *Plan {
	plan := &Plan{Uses: t.uses}
	if t.failed() {
		return plan
	}
	plan.Columns = mapped(out.ids, func(id int) Column {
		c := t.columns[id]
		return Column{Name: c.name, Type: c.typ, Origin: c.origin, IsTime: out.isTime(id), Bound: c.bound}
	})
	plan.Graph = graph.New(t.emit(&graph.Output{Time: out.position(out.time)}, out.ids, out.times(), out).port.Box)
	t.foldConstants(plan.Graph)
	if t.holdsForEver {
		plan.Notices = append(plan.Notices, sqlerr.New(sqlerr.SuccessfulCompletion, "a join of streams with no time bound keeps every row").
			WithHint("Its state grows for as long as the query runs. Bound it in time, as in ON … WITHIN '1 minute'."))
	}
	return plan
}
