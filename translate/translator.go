package translate

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
)

// nowhere is the location of what is not in the text.
const nowhere int32 = -1

// Views and shorthands such as BETWEEN multiply what a text says, so work is counted as it is done.
const (
	maxWork = 1 << 23 // in nodes of expressions
	boxCost = 512
	// copyCost is that of a node which the text does not spell out, and which later passes will copy.
	copyCost = 8
	// maxDepth bounds the stack. The parser bounds one text, but views nest texts.
	maxDepth = 10_000
)

// reading says how streams are read.
type reading bool

const (
	live        reading = false
	fromHistory reading = true
)

// translator holds the state of one attempt at a statement.
//
// The first error stays in err. What is built after it is well formed but means nothing, which
// spares every function an error result.
type translator struct {
	env      *Env
	reading  reading
	literals textContext
	columns  []*column
	seen     map[uint64][]string // the columns of each relation that the text names
	// flowing has the boxes that descend from a stream, other than by way of schema history.
	flowing map[*graph.Box]bool
	// locations says where each reference to a column, and each call of now() or its like, stands.
	locations map[*expr.Expr]int32
	// subqueryNames has the output name of each EXISTS and each scalar subquery.
	subqueryNames map[*pg.SubLink]string
	// keptBy has the number of hidden columns that each keep_time() has added.
	keptBy map[*pg.ResTarget]int
	// shapes has the fields of each type of record.
	shapes [][]builtin.Column
	// driver is the stream whose rows stand in for a domain, while a LATERAL subquery is tried that way.
	driver *relation
	// generation is set in the SELECT list of a generator.
	generation *generation
	// lookups says which of the ways by which a stream reads tables are not exact.
	lookups catalog.Lookups
	// guessesLookups says that they are taken for lookups only because it is not yet known what will read the rows.
	guessesLookups bool
	// joinedStreams has the boxes whose rows go into an exact join to a table, with the place of their default time column.
	joinedStreams map[*graph.Box]int
	// barrier is the Barrier of the boxes that are being added.
	barrier  uint64
	domainAt map[*graph.Box]*domain
	// survey is set if the query is only being read for its uses of the clock.
	survey *Survey
	// inlined has the body of each user's function that has been called, over its arguments as columns.
	inlined     map[uint64]*expr.Expr
	samples     uint64 // counts TABLESAMPLE clauses
	bindings    int    // counts the arguments that are bound by an expr.Let
	work, depth int
	boxes       int // how many of boxCost the work includes
	err         error

	findings
}

// findings are what decides whether a query ends, and what its client is told.
type findings struct {
	streaming    bool          // the text has a streaming construct
	pastReason   *sqlerr.Error // a notice of the first thing in it that asks about the past
	emitsChanges bool          // rows may be taken back
	revision     *sqlerr.Error // the first reason why rows would be taken back
	// needsFinalRows says that something which needs a watermark follows an exact join to a table.
	needsFinalRows bool
	sessionCall    string       // see Plan.SessionCall
	foldExprs      []*expr.Expr // the functions of users' aggregates, which Box.Exprs leaves out
}

func newTranslator(env *Env, r reading) *translator {
	return &translator{
		env: env, reading: r, literals: textContext{zone: env.Eval.Zone, now: env.Eval.Now},
		seen: map[uint64][]string{}, flowing: map[*graph.Box]bool{}, domainAt: map[*graph.Box]*domain{},
		locations: map[*expr.Expr]int32{}, subqueryNames: map[*pg.SubLink]string{}, inlined: map[uint64]*expr.Expr{},
		keptBy: map[*pg.ResTarget]int{}, joinedStreams: map[*graph.Box]int{},
	}
}

func (t *translator) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *translator) failed() bool { return t.err != nil }

// check fails at a location if there is an error, and reports whether there was none.
func (t *translator) check(err error, location int32) bool {
	if err != nil {
		t.fail(sqlerr.From(err).At(location))
	}
	return err == nil
}

// refuse fails if the text uses a feature that there is not.
func (t *translator) refuse(used bool, feature string, location int32) {
	if used {
		t.fail(sqlerr.Unsupported("%s", feature).At(location))
	}
}

func (t *translator) spend(work int) {
	if t.work += work; (t.work > maxWork || t.depth > maxDepth) && !t.failed() {
		t.fail(sqlerr.New(sqlerr.StatementTooComplex, "statement is too complex").
			WithHint("Store a part of it with CREATE STREAM … AS or CREATE MATERIALIZED VIEW."))
	}
}

// spendBox pays for a box, and for some work besides.
func (t *translator) spendBox(work int) {
	t.boxes++
	t.spend(boxCost + work)
}

// reuse pays for one more appearance of an expression.
func (t *translator) reuse(e *expr.Expr) *expr.Expr {
	if e.Any(func(*expr.Expr) bool { t.spend(copyCost); return t.failed() }) {
		return null(e.Type)
	}
	return e
}
