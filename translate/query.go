package translate

import (
	"cmp"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/constant"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/mode"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/rel/joins"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/typing"
)

// Query translates a SELECT. It reads streams live, unless the text asks about the past.
func Query(query *sqlfront.Query, env *Env) (*Plan, error) {
	parsed := resolve.Parsed{}
	in := func(r reading) outcome {
		own := *env
		own.Params = env.Params.Fork() // so that a translation which is discarded leaves no types behind
		t := assemble(&own, r, parsed, nil)
		o := t.query(t.library.Statement(query))
		o.params = own.Params
		return o
	}
	var result outcome
	switch {
	case env.Defines != nil || query.HasClosingClause():
		result = in(live)
	case env.History:
		result = in(fromHistory)
	default:
		result = inMode(mode.IsContinuous(env.namespace().Statement(query), parsed), in)
	}
	env.Params.Adopt(result.params)
	if result.plan != nil {
		result.plan.text, result.plan.env = query, env
	}
	return result.plan, result.err
}

// outcome is the result of translating a query for one way of reading.
type outcome struct {
	plan        *Plan
	err         error
	readsStream bool    // false after an error
	params      *Params // with the types that it has inferred
	rel.Findings
}

// inMode translates a query for the mode that package mode has read from its text.
//
// Translation finds the facts of the rule again, with the columns bound, and almost always agrees. It can
// disagree about whether a column is a time column, which package mode judges by its name: a join of streams
// with no time bound, say, loses its time columns, so an ORDER BY on one of them asks about the past after all.
// Only then, or to be sure of the error of a query that fails, is a query translated in the other mode too.
func inMode(isContinuous bool, in func(reading) outcome) outcome {
	continuous := sync.OnceValue(func() outcome { return in(live) })
	if isContinuous {
		if o := continuous(); o.Streaming && o.err != nil || o.readsStream && (o.Streaming || o.HistoryNotice == nil) {
			return o
		}
	}
	once := in(fromHistory)
	switch {
	case once.err == nil && !once.readsStream:
		return once
	case once.Streaming:
		return continuous()
	case once.err != nil:
		return once
	}
	notice := once.HistoryNotice
	if notice == nil {
		notice = continuous().HistoryNotice // a join loses its time columns only when it is live
	}
	if notice == nil {
		return continuous()
	}
	once.plan.historyNotice = notice
	return once
}

// Stored translates the query of a view, a materialized view or a derived stream, or checks a routine or a superbox.
func Stored(relation *catalog.Relation, env *Env) (*Plan, error) {
	var result outcome
	switch {
	case relation.IsPersistent():
		result = persistent(relation, env, nil)
	case relation.IsBlock():
		result.plan, result.err = storedBlock(relation, env)
	default:
		t := newTranslation(env, fromHistory)
		result = t.query(t.library.StoredQuery(relation.Query))
	}
	if result.err != nil {
		return nil, sqlerr.From(result.err).WithoutPosition()
	}
	return result.plan, nil
}

// persistent translates the stored query of a materialized view or a derived stream. The survey may be nil.
func persistent(relation *catalog.Relation, env *Env, survey *Survey) outcome {
	env.Defines = relation
	t := assemble(env, live, resolve.Parsed{}, survey)
	return t.query(t.library.StoredQuery(relation.Query))
}

// query translates a whole query, with its closing clauses.
func (t *translation) query(text resolve.Text) outcome {
	build, view := t.plan.Build, t.env.Defines
	emitsChanges := text.Query.Emit != nil || view != nil && view.HasContents()
	t.setEmitsChanges(emitsChanges)
	switch {
	case !build.IsLive():
	case !emitsChanges: // it cannot retract rows when a table changes, so it looks tables up
		t.plan.Joins.SetLookups(joins.Lookups{Level: catalog.AllLookups})
	case view != nil:
		t.plan.Joins.SetLookups(joins.Lookups{Level: view.Options.Lookups})
	}
	result := t.queries.Query(text.Query.Select, fromclause.Context{Text: text})
	for i, column := range result.Outputs {
		result.Outputs[i].Expr = typing.ForClient(column.Expr)
	}
	out := build.Materialize(result)
	if view != nil && !t.report.Failed() {
		out = t.applyRetention(addKeptRows(out, view, t.plan), view)
	}
	out = build.Net(out)
	plan := t.complete(out)
	if t.report.Failed() {
		return outcome{err: t.report.Err(), Findings: build.Findings}
	}
	t.closingClauses(plan, out, text)
	return outcome{plan: plan, err: t.report.Err(), readsStream: build.ReadsStream(out) && !t.report.Failed(), Findings: build.Findings}
}

// closingClauses reads EMIT CHANGES, SINCE and FOR.
func (t *translation) closingClauses(plan *Plan, out rel.Relation, text resolve.Text) {
	if emit := text.Query.Emit; emit != nil {
		output := plan.Graph.Output().Spec.(*graph.Output)
		output.Changes, output.Progress = true, emit.Progress
		plan.Columns = append(plan.Columns, Column{Name: "_diff", Type: types.Int4.Type()}, Column{Name: "_position", Type: types.Int8.Type()})
	}
	if out.Retracts() && !t.clock.EmitsChanges() {
		t.report.Fail(cmp.Or(t.plan.Build.Findings.Retraction, rel.ErrRetracts("a table or a materialized view that it does not just look rows up in",
			"Reach it from a stream by an inner or a left join.")))
	}
	t.setEmitsChanges(false) // SINCE and FOR are evaluated once, so now() in them is the start of the query
	constants := constant.NewEvaluator(t.report, t.typer, t.binder(text))
	if clause := text.Query.Since; clause != nil {
		plan.Since = since(clause, constants)
		if !out.Endless() || t.env.Defines != nil && !t.plan.Build.ReadsStream(out) {
			t.report.Fail(sqlerr.New(sqlerr.WrongObjectType, "SINCE needs a query that reads a stream").At(clause.Location))
		}
	}
	if clause := text.Query.For; clause != nil {
		plan.For = constants.PositiveDuration(constant.Named(clause.Duration, "FOR"), types.Timestamptz)
	}
}

func since(clause *sqlfront.Since, constants constant.Evaluator) graph.Since {
	switch clause.Kind {
	case sqlfront.SinceBeginning:
		return graph.Since{Kind: graph.SinceBeginning}
	case sqlfront.SinceNow:
		return graph.Since{Kind: graph.SinceNow}
	case sqlfront.SinceAgo:
		return graph.Since{Kind: graph.SinceAgo, Ago: constants.Duration(constant.Named(clause.Value, "SINCE"), types.Timestamptz)}
	default:
		return graph.Since{Kind: graph.SincePosition, Position: constants.Count(constant.Named(clause.Value, "SINCE POSITION"))}
	}
}
