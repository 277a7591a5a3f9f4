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
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// Env is all that the meaning of a statement depends on, besides its text.
type Env struct {
	Catalog *catalog.Snapshot
	// SystemView gives the columns of a view that describes the server, or nil if there is none.
	SystemView func(schema, name string) []graph.Column
	Path       catalog.Path
	Eval       *eval.Env
	Params     *Params
	History    bool // answer from history any query that has no closing clause
	Stores     bool // the query is being given to a view of any kind, or to a derived stream
	// Defines is the derived stream or materialized view that the query is to feed, or nil. Its Query
	// and Layout are those of its last translation, if it has had one.
	Defines *catalog.Relation
}

// Plan is a translated query.
type Plan struct {
	Graph   *graph.Graph
	Columns []Column
	Since   graph.Since
	For     int64               // microseconds, or 0
	Catalog *catalog.Snapshot   // the definitions that it was made from
	Uses    []uint64            // the relations that the text names
	Seen    map[uint64][]string // the names of their columns
	Key     []int               // the columns that most likely tell its rows apart
	// SessionCall names a function that it calls whose value may differ between two sessions of one role, or is "".
	SessionCall string

	text       *sqlfront.Query // with env, what it was translated from
	env        *Env
	pastReason *sqlerr.Error // why it is answered from history, if its client should be told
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
	plan, err := liveOrPast(query, env)
	if plan != nil {
		plan.text, plan.env = query, env
	}
	return plan, err
}

// Again translates the text of a plan that Query has made, with other definitions.
func (p *Plan) Again(among *catalog.Snapshot) (*Plan, error) {
	env := *p.env
	env.Catalog = among
	return Query(p.text, &env)
}

func liveOrPast(query *sqlfront.Query, env *Env) (*Plan, error) {
	if env.Defines != nil || query.HasClosingClause() {
		plan, _, err := continuous(env, func(t *translator) binder { return t.binder(query) })
		return plan, err
	}
	past := newTranslator(env, fromHistory)
	pastPlan, pastErr := past.binder(query).plan()
	if env.History || pastErr == nil && !past.flowing[pastPlan.Graph.Output()] {
		return pastPlan, pastErr
	}
	reason := past.pastReason
	if past.streaming || reason == nil && pastErr == nil {
		// A join with no time bound loses its time columns only when it is live.
		plan, found, err := continuous(env, func(t *translator) binder { return t.binder(query) })
		if reason = found.pastReason; past.streaming || reason == nil {
			return plan, err
		}
	}
	if pastErr == nil {
		pastPlan.pastReason = reason
	}
	return pastPlan, pastErr
}

// continuous translates a query that reads its streams live. It looks tables up if it cannot take rows back.
func continuous(env *Env, open func(*translator) binder) (*Plan, findings, error) {
	b := open(newTranslator(env, live))
	if !b.mayRetract() {
		b.lookups = catalog.AllLookups
	} else if env.Defines != nil {
		b.lookups = env.Defines.Options.Lookups
	}
	plan, err := b.plan()
	return plan, b.findings, err
}

// Stored translates the query of a view, a materialized view or a derived stream, or checks a block.
func Stored(relation *catalog.Relation, env *Env) (plan *Plan, err error) {
	open := func(t *translator) binder { return t.stored(relation.Query) }
	switch {
	case relation.IsPersistent():
		env.Defines = relation
		plan, _, err = continuous(env, open)
	case relation.IsBlock():
		plan, err = storedBlock(relation, env)
	default:
		plan, err = open(newTranslator(env, fromHistory)).plan()
	}
	if err != nil {
		return nil, sqlerr.From(err).Elsewhere()
	}
	return plan, nil
}

func (b binder) mayRetract() bool {
	return b.text.Emit != nil || b.env.Defines != nil && b.env.Defines.HasContents()
}

func (b binder) plan() (*Plan, error) {
	b.emitsChanges = b.mayRetract()
	out := b.netChanges(b.retain(b.keep(b.materialize(b.query(b.text.Select, nil)))))
	plan := b.finish(out)
	if b.failed() {
		return nil, b.err
	}
	b.closingClauses(plan, out)
	return plan, b.err
}

// finish leads a relation to the output of a graph.
func (t *translator) finish(out relation) *Plan {
	plan := &Plan{Catalog: t.env.Catalog, Uses: slices.Sorted(maps.Keys(t.seen)), Seen: t.seen, SessionCall: t.sessionCall}
	if t.failed() {
		return plan
	}
	plan.Columns = t.resultColumns(out)
	plan.Key = t.likelyKey(out)
	out = t.arrange(out)
	plan.Graph = graph.New(t.emit(&graph.Output{Time: out.position(out.time)}, out.ids, out.times(), out).port.Box)
	t.checkClock(plan.Graph)
	t.foldConstants(plan.Graph)
	t.checkRetractions(plan.Graph)
	return plan
}

func (t *translator) resultColumns(out relation) []Column {
	return mapped(out.ids, func(id int) Column {
		c := t.columns[id]
		return Column{Name: c.name, Type: c.typ, Origin: c.origin, IsTime: out.isTime(id), Bound: c.bound}
	})
}
