// Package translate turns a syntax tree into a graph of boxes. It resolves names and types as PostgreSQL does,
// works out which columns carry time, and decides whether a query ends. The graph is plain: package rewrite
// makes it efficient.
//
// This package has the entry point for each kind of statement. The work is done by those under internal/,
// listed here from the top down. Each imports only those below it.
//
//	restate       stored texts as SQL again, under present names
//	canonical     expressions as PostgreSQL writes them
//	mode          whether a SELECT is continuous, from its text alone
//	finish        passes over a complete graph
//	selectstmt    SELECT and its clauses, VALUES, set operations, WITH
//	fromclause    relations, views, superboxes, functions and joins in FROM
//	windowclause  WINDOW TUMBLE and the other streaming windows
//	collect       aggregates, window functions and their frames, set-returning functions
//	rel/…         the relational planners, which add boxes and know no syntax
//	routine       users' functions and aggregates
//	constant      counts and lengths of time
//	bind          the syntax of scalar expressions
//	resolve       names in the catalog, and stored texts
//	typing        literals, parameters, casts, operators and functions
//	present       what now() means
//	syntax        what can be told from the syntax tree alone
//	scope         the names of columns
//	scalar        shorthands for expressions
//	diag          the first error, and the limit on work
package translate

import (
	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/finish"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/locking"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/typing"
)

// Env is all that the meaning of a statement depends on, besides its text.
type Env struct {
	Catalog *catalog.Snapshot
	// SystemView gives the columns of a view that describes the server, or nil if there is none of that name.
	SystemView func(schema, name string) []graph.Column
	Path       catalog.Path
	Eval       *eval.Env
	Params     *Params
	History    bool // answer from history any query that has no closing clause
	ToStore    bool // the text is to be the definition of a view, a routine or their like
	// Defines is the derived stream or materialized view that the query is to fill, or nil. Its Query
	// and Layout are those of its last translation, if it has had one.
	Defines *catalog.Relation
}

func (env *Env) namespace() resolve.Namespace {
	return resolve.Namespace{Catalog: env.Catalog, SystemView: env.SystemView, Path: env.Path, ToStore: env.ToStore}
}

// Params are the parameters of a statement. A nil Params is bound, and has none.
type Params = typing.Params

// Describing gives the parameters with which to translate a statement in order to learn their types. It starts
// from the types that the client declared, of which any may be Unknown.
func Describing(declared []types.Type) *Params { return typing.Describing(declared) }

// Bound gives the parameters with which to translate a statement in order to run it.
func Bound(values []train.Value) *Params { return typing.Bound(values) }

// Plan is a translated query.
type Plan struct {
	Graph   *graph.Graph
	Columns []Column
	Since   graph.Since
	For     int64             // microseconds, or 0
	Catalog *catalog.Snapshot // the definitions that it was made from
	Bindings
	Locks locking.Locks // what it locks rows of
	Key   []int         // the columns that most likely tell its rows apart
	// SessionCall names a function that it calls whose value may differ between two sessions of one role, or is "".
	SessionCall string
	// Spellings are its conversions between users' types and text.
	Spellings typing.Spellings

	text          *sqlfront.Query // with env, what it was translated from
	env           *Env
	historyNotice *sqlerr.Error // why it is answered from history, if its client should be told
}

// Bindings says what the names in a text have meant.
type Bindings = catalog.Bindings

// Column is a column of a result.
type Column struct {
	Name      string
	Type      types.Type
	Collation string // as in catalog.Column
	Origin
	IsTime bool
	Bound  *catalog.WindowBound
}

// Origin is the stored column that a result repeats. Its Relation is 0 if there is none.
type Origin = rel.Origin

// Again translates the text of a plan that Query has made, with other definitions.
func (p *Plan) Again(among *catalog.Snapshot) (*Plan, error) {
	env := *p.env
	env.Catalog = among
	return Query(p.text, &env)
}

// Notices is what the client is to be told of the query, given the graph that package rewrite has made of the plan's.
func (p *Plan) Notices(optimized *graph.Graph) (notices []*sqlerr.Error) {
	if p.historyNotice != nil {
		notices = append(notices, p.historyNotice)
	}
	return append(notices, finish.StateNotices(optimized)...)
}
