// Package translate turns a syntax tree into a graph of boxes. It resolves names and types as
// PostgreSQL does, works out which columns carry time, and decides whether a query ends.
//
// While a statement is translated every column has an id, and expressions refer to ids. They become
// positions only as each box is added. The graph is plain: package rewrite makes it efficient.
package translate

import (
	"maps"
	"slices"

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
	// Defines is the derived stream or materialized view that the query is to feed, or nil. Its Query
	// and Layout are those of its last translation, if it has had one.
	Defines *catalog.Relation
}

// Plan is a translated query.
type Plan struct {
	Graph   *graph.Graph
	Columns []Column
	Since   graph.Since
	For     int64 // microseconds, or 0
	Notices []*sqlerr.Error
	Catalog *catalog.Snapshot   // the definitions that it was made from
	Uses    []uint64            // the relations that the text names
	Seen    map[uint64][]string // the names of their columns
	Key     []int               // the columns that most likely tell its rows apart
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
	if env.Defines != nil || query.HasClosingClause() {
		return newTranslator(env, live).plan(query)
	}
	past := newTranslator(env, fromHistory)
	pastPlan, pastErr := past.plan(query)
	if env.History || pastErr == nil && !past.flowing[pastPlan.Graph.Output()] {
		return pastPlan, pastErr
	}
	if past.streaming || past.pastReason == nil && pastErr == nil {
		return newTranslator(env, live).plan(query)
	}
	if pastErr == nil {
		pastPlan.Notices = append(pastPlan.Notices, past.pastReason)
	}
	return pastPlan, pastErr
}

// Stored translates the query of a view, a materialized view or a derived stream.
func Stored(relation *catalog.Relation, env *Env) (*Plan, error) {
	t := newTranslator(env, fromHistory)
	if relation.IsPersistent() {
		t.reading, env.Defines = live, relation
	}
	plan, err := t.stored(relation.Query).plan()
	if err != nil {
		return nil, sqlerr.From(err).Elsewhere()
	}
	return plan, nil
}

func (t *translator) plan(query *sqlfront.Query) (*Plan, error) { return t.binder(query).plan() }

func (b binder) plan() (*Plan, error) {
	b.emitsChanges = b.text.Emit != nil || b.env.Defines != nil && b.env.Defines.HasContents()
	out := b.netChanges(b.retain(b.materialize(b.query(b.text.Select, nil))))
	plan := b.finish(out)
	if b.failed() {
		return nil, b.err
	}
	b.closingClauses(plan, out)
	return plan, b.err
}

// finish leads a relation to the output of a graph.
func (t *translator) finish(out relation) *Plan {
	plan := &Plan{Catalog: t.env.Catalog, Uses: slices.Sorted(maps.Keys(t.seen)), Seen: t.seen}
	if t.failed() {
		return plan
	}
	plan.Columns = mapped(out.ids, func(id int) Column {
		c := t.columns[id]
		return Column{Name: c.name, Type: c.typ, Origin: c.origin, IsTime: out.isTime(id), Bound: c.bound}
	})
	plan.Key = t.likelyKey(out)
	out = t.arrange(out)
	plan.Graph = graph.New(t.emit(&graph.Output{Time: out.position(out.time)}, out.ids, out.times(), out).port.Box)
	t.foldConstants(plan.Graph)
	t.checkRetractions(plan.Graph)
	if t.holdsForEver {
		plan.Notices = append(plan.Notices, sqlerr.New(sqlerr.SuccessfulCompletion, "a join of streams with no time bound keeps every row").
			WithHint("Its state grows for as long as the query runs. Bound it in time, as in ON … WITHIN '1 minute'."))
	}
	return plan
}
