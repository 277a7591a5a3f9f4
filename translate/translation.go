package translate

import (
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/constant"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/finish"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/present"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/planner"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/routine"
	"aurora-sql/translate/internal/selectstmt"
	"aurora-sql/translate/internal/typing"
)

// reading says how a query reads its streams and tables.
type reading bool

const (
	live        reading = true  // it follows them for as long as it runs
	fromHistory reading = false // it reads what is stored, and ends
)

// translation is the parts that translate one statement, connected to each other.
type translation struct {
	env      *Env
	report   *diag.Reporter
	clock    *present.Tracker
	typer    *typing.Typer
	library  *resolve.Library
	routines *routine.Inliner
	plan     planner.Planners
	queries  *selectstmt.Translator
}

func newTranslation(env *Env, r reading) *translation { return assemble(env, r, resolve.Parsed{}, nil) }

// assemble is newTranslation with some definitions already parsed, and with a survey to fill in, which may be nil.
func assemble(env *Env, r reading, parsed resolve.Parsed, survey *Survey) *translation {
	t := &translation{env: env, report: &diag.Reporter{}}
	t.clock = present.NewTracker(t.report, survey)
	t.typer = typing.New(t.report, t.clock, typing.Config{Eval: env.Eval, Params: env.Params, Persistent: env.Defines != nil, Connector: env.Defines != nil && env.Defines.IsConnector(), Live: r == live})
	t.library = resolve.NewLibrary(t.report, t.typer, t.clock, env.namespace(), parsed)
	t.plan = planner.New(t.report, t.typer, t.clock, env.Catalog, r == live)
	t.routines = routine.NewInliner(t.report, t.typer, t.clock, t.library, t.plan.Columns)
	t.queries = selectstmt.New(t.report, t.typer, t.clock, t.library, t.routines, t.plan, env.Defines)
	return t
}

// statement is the outermost context of a client's statement. The query is nil if that is a lone expression.
func (t *translation) statement(query *sqlfront.Query) fromclause.Context {
	return fromclause.Context{Text: t.library.Statement(query)}
}

// binder reads the expressions of a text that has no FROM clause.
func (t *translation) binder(text resolve.Text) bind.Binder {
	return t.queries.Binder(fromclause.Context{Text: text})
}

// constants evaluates lone expressions.
func (t *translation) constants() constant.Evaluator {
	return constant.NewEvaluator(t.report, t.typer, t.queries.Binder(t.statement(nil)))
}

// setEmitsChanges says whether the result is kept current.
func (t *translation) setEmitsChanges(emits bool) {
	t.clock.SetEmitsChanges(emits)
	t.plan.Ordering.SetNeverEnds(emits && t.env.Defines != nil)
}

// dependencies is a plan that has no graph yet, and says what the text has named so far.
func (t *translation) dependencies() *Plan {
	return &Plan{Catalog: t.env.Catalog, Bindings: t.bindings()}
}

func (t *translation) bindings() Bindings { return t.library.Bindings() }

// complete makes a relation the output of a graph, and checks that graph.
func (t *translation) complete(out rel.Relation) *Plan {
	plan := t.dependencies()
	if plan.SessionCall, plan.Spellings = t.typer.SessionCall(), t.typer.Spellings(); t.report.Failed() {
		return plan
	}
	shown := withoutTag(out, t.env.Defines)
	plan.Columns, plan.Key = t.resultColumns(shown), likelyKey(shown, t.plan.Columns)
	if view := t.env.Defines; view != nil {
		out = arrange(out, view, t.plan)
	}
	g := graph.New(t.plan.Build.Add(&graph.Output{Time: out.Position(out.Time)}, out.IDs, out.Times(), out).Box())
	if t.clock.Advances() && (t.env.Defines != nil || out.Endless()) {
		finish.CheckClock(g, t.clock, t.report)
	}
	if !t.typer.IsDescribing() {
		folder := finish.Folder{Env: t.env.Eval, Persistent: t.env.Defines != nil, FixSession: t.clock.EmitsChanges()}
		t.report.Check(folder.Fold(g), diag.Nowhere)
	}
	if !out.Retracts() || t.clock.EmitsChanges() { // otherwise the retractions themselves are the error
		t.report.Check(finish.CheckRetractions(g, t.plan.Exact.HasJoins()), diag.Nowhere)
	}
	plan.Graph, plan.Locks = g, t.plan.Locking.Locks
	return plan
}

func (t *translation) resultColumns(out rel.Relation) []Column {
	return lists.Map(out.IDs, func(id int) Column {
		c := t.plan.Columns.At(id)
		return Column{Name: c.Name, Type: c.Type, Collation: c.Collation, Origin: c.Origin, IsTime: out.IsTime(id), Bound: c.Bound}
	})
}

// likelyKey chooses the positions by which the rows of a result are best found: what they are grouped by, and then their window.
func likelyKey(out rel.Relation, columns *rel.Columns) []int {
	bounds, rest := lists.Partition(out.IDs, func(id int) bool { return columns.At(id).Bound != nil })
	key := lists.Filter(rest, func(id int) bool { return columns.At(id).IsKey })
	if key = append(key, bounds[:min(1, len(bounds))]...); len(key) == 0 {
		key = out.IDs[:min(1, len(out.IDs))]
	}
	return out.Positions(key)
}
