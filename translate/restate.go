package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/canonical"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/restate"
	"aurora-sql/translate/internal/routine"
	"aurora-sql/translate/internal/typing"
)

// Reader is whoever stored texts are written out for. A text has the names of the day when it was written, so it is never
// shown as it is stored.
type Reader struct {
	Catalog    *catalog.Snapshot
	SystemView func(schema, name string) []graph.Column // as in Env
	Path       catalog.Path
	Zone       *datetime.Zone
	AnyZone    bool // what is written may be run in another time zone than that
}

func (r Reader) restating() restate.Reader {
	return restate.Reader{Namespace: resolve.Namespace{Catalog: r.Catalog, SystemView: r.SystemView, Path: r.Path}, Zone: r.Zone, AnyZone: r.AnyZone}
}

// Restate gives SQL that means to the reader what one of an object's texts does, and is as much like it as may be. For a text
// of a part, of is the table. A text that no longer translates is given as it was written.
func (r Reader) Restate(text *catalog.Query, of *catalog.Relation) string {
	stored, reader := restate.Stored{Query: text, Of: of}, r.restating()
	if text.Text() == "" || restate.IsCurrent(stored, reader) {
		return text.Text()
	}
	meant := r.trace(stored, "")
	if meant == nil {
		return text.SQL
	}
	if plain := restate.Write(stored, meant, reader, restate.Plain); meant.Agree(r.trace(stored, plain)) {
		return plain
	}
	return restate.Write(stored, meant, reader, restate.Strict)
}

// Restated gives a copy of a definition, to be shown and never translated, in which each text has been restated.
func (r Reader) Restated(object *catalog.Relation) *catalog.Relation {
	restated := func(text *catalog.Query) *catalog.Query {
		if text == nil {
			return nil
		}
		copied := *text
		copied.SQL = r.Restate(text, object)
		return &copied
	}
	shown := object.Copy()
	for i, column := range object.Columns {
		shown.Columns[i].Default, shown.Columns[i].Generated = restated(column.Default), restated(column.Generated)
	}
	if shown.Query = restated(object.Query); object.Routine != nil && shown.Query.SQL != object.Query.SQL {
		if block, err := (resolve.Parsed{}).Block(shown.Query); err == nil {
			shown.Routine = routine.WithTexts(object.Routine, block)
		}
	}
	return shown
}

// ViewQuery is Restate for the query of a view or a derived stream, whose outputs it also gives the names of the relation's columns.
func (r Reader) ViewQuery(view *catalog.Relation) string {
	sql := r.Restate(view.Query, view)
	plan, err := Stored(view, r.environment(view.Query))
	if err != nil || len(plan.Columns) != len(view.Columns) {
		return sql
	}
	return restate.RenameOutputs(sql, view.Name, lists.Map(plan.Columns, func(c Column) string { return c.Name }),
		lists.Map(view.Columns, func(c catalog.Column) string { return c.Name }))
}

// Canonical is Restate for an expression, in the form that PostgreSQL's pg_get_expr gives if it can.
func (r Reader) Canonical(text *catalog.Query, of *catalog.Relation, pretty bool) string {
	if text == nil {
		return ""
	}
	if node, err := sqlfront.ParseExpression(text.SQL); err == nil {
		t := newTranslation(r.environment(text), fromHistory)
		t.library.Trace()
		b, _ := t.overRow(t.library.Stored(text, nil), of)
		w := canonical.Writer{Report: t.report, Typer: t.typer, Binder: b, Of: of, Reader: r.restating().Namespace, Zone: r.Zone, Pretty: pretty}
		if sql := w.Write(node, assignedType(text, of)); !t.report.Failed() {
			return sql
		}
	}
	return r.Restate(text, of)
}

// ReadsWholeRow reports whether a row expression takes the row of its relation as a whole.
func (r Reader) ReadsWholeRow(text *catalog.Query, of *catalog.Relation) bool {
	if len(text.RowReads(of)) < len(of.Columns) {
		return false
	}
	mentions := r.trace(restate.Stored{Query: text, Of: of}, "")
	return mentions != nil && slices.ContainsFunc(mentions.Spreads, func(spread resolve.Spread) bool {
		return len(spread.Fields) > 0 && spread.Fields[0].Column.Relation == resolve.OwnRow
	})
}

// assignedType is that of the column whose value an expression gives. For any other expression it is unknown.
func assignedType(text *catalog.Query, of *catalog.Relation) types.Type {
	if at := slices.IndexFunc(of.Columns, func(c catalog.Column) bool { return c.Default == text || c.Generated == text }); at >= 0 {
		return of.Columns[at].Type
	}
	return types.Unknown.Type()
}

// environment is that in which a stored text runs, but with the reader's path.
func (r Reader) environment(text *catalog.Query) *Env {
	zone, _ := datetime.LoadZone(text.TimeZone) // opening the text reports any error
	return &Env{Catalog: r.Catalog, SystemView: r.SystemView, Path: r.Path, Eval: &eval.Env{Zone: zone, Style: text.Style, Format1: text.Format1, Now: text.Time}}
}

// trace translates a stored text, or some SQL that the reader might put in its place, and lists its mentions. It gives nil if
// that fails.
func (r Reader) trace(stored restate.Stored, instead string) (mentions *resolve.Mentions) {
	env, sql := r.environment(stored.Query), stored.SQL
	if instead != "" {
		sql = instead
	}
	open := func(t *translation, query *sqlfront.Query) resolve.Text {
		if mentions = t.library.Trace(); instead == "" {
			return t.library.Stored(stored.Query, query)
		}
		t.typer.SetWritten(typing.WrittenAt{Zone: r.Zone, Now: stored.Time})
		return t.library.Statement(query)
	}
	read := traceExpression
	switch of := stored.Of; {
	case stored.Query != of.Query || of.Of != 0:
	case of.IsBlock():
		read = traceBlock
	default:
		read = traceQuery
	}
	if read(sql, stored, env, open) != nil {
		return nil
	}
	return mentions
}

// opener opens the outermost text of a translation.
type opener func(*translation, *sqlfront.Query) resolve.Text

func traceExpression(sql string, stored restate.Stored, env *Env, open opener) error {
	node, err := sqlfront.ParseExpression(sql)
	if err != nil {
		return err
	}
	t := newTranslation(env, fromHistory)
	b, _ := t.overRow(open(t, nil), stored.Of)
	if value, to := b.Bind(node), assignedType(stored.Query, stored.Of); to.Kind != types.Unknown && !t.report.Failed() {
		t.typer.Assign(value, to) // which reads a literal
	}
	return t.report.Err()
}

func traceBlock(sql string, _ restate.Stored, env *Env, open opener) error {
	block, err := resolve.Parsed{}.Block(&catalog.Query{SQL: sql})
	if err == nil {
		_, _, err = checkBlock(block, env, open)
	}
	return err
}

func traceQuery(sql string, stored restate.Stored, env *Env, open opener) error {
	query, err := sqlfront.ParseQuery(sql)
	if err != nil {
		return err
	}
	of := stored.Of
	if of.IsConnector() {
		plan := planSource
		if of.Connector.Driver == catalog.GeneratorDriver {
			plan = planGenerator
		}
		_, err := plan(of, env, func(t *translation) resolve.Text { return open(t, query) })
		return err
	}
	if of.IsPersistent() {
		env.Defines = of
	}
	t := newTranslation(env, reading(of.IsPersistent()))
	return t.query(open(t, query)).err
}
