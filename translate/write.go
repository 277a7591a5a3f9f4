package translate

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph/expr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

// Write is a translated INSERT, UPDATE, DELETE or MERGE.
type Write struct {
	Target *catalog.Relation
	// Views has the plain views, if any, through which it writes to Target. The statement names the first.
	Views       []*catalog.Relation
	ViewChecks  []ViewCheck
	viewColumns []int // see Updatability.Columns
	// Needs is the privileges that the statement needs on the relation that it names. They include SELECT if it reads a column.
	Needs access.Privileges
	// Plan gives the row to delete, if Deletes, and then the row to insert, if Inserts. Last come the columns of FROM or
	// USING that Returning reads, and the results of its subqueries and of those of OnConflict.
	Plan             *Plan
	Deletes, Inserts bool
	Merges           bool // see Merge
	// Erases says that the target is a stream's history. Plan then gives the number of each row, and Returning is over its columns.
	Erases     bool
	OnConflict *OnConflict // or nil
	// Returning is over the inserted row, or else the deleted one, followed by those last columns of Plan. Columns describes its results.
	Returning []*expr.Expr
	Columns   []Column
}

// writer translates one statement that writes.
type writer struct {
	carrier
	t     *translation
	write *Write
	alias *scope.Alias // of the target, or nil
	at    fromclause.Context
}

// newWriter begins a statement. query has the streaming constructs of an INSERT, and may be nil.
func newWriter(write *Write, name *pg.RangeVar, query *sqlfront.Query, env *Env) *writer {
	t := newTranslation(env, fromHistory)
	return &writer{t: t, write: write, alias: syntax.Alias(name.Alias), at: t.statement(cmp.Or(query, &sqlfront.Query{}))}
}

// declare gives the names by which the text sees columns of the target.
func (w *writer) declare(ids []int, alias *scope.Alias) scope.Names {
	return w.name(w.overViews(ids, bind.AllowSubqueries, nil), alias)
}

// name puts some fields under the name of the relation that the statement names.
func (w *writer) name(fields scope.Fields, alias *scope.Alias) scope.Names {
	named := w.write.Target
	if len(w.write.Views) > 0 {
		named = w.write.Views[0]
	}
	item := scope.Item{Name: named.Name, Schema: named.Schema, Fields: fields}
	if named.Kind == catalog.Table {
		item.Table = named
	}
	return w.t.plan.Columns.Declare(item, alias)
}

// noteReads makes the statement need SELECT if its text reads any of some columns of its target, or any of the view that it names.
func (w *writer) noteReads(ids []int) {
	reads := w.t.plan.Columns.IsAnyRead(ids)
	if len(w.write.Views) > 0 { // their own texts read the target, with their owners' rights
		reads = w.t.library.ReadsColumnOf(w.write.Views[0])
	}
	if reads {
		w.write.Needs |= access.Select
	}
}

// finish gives the result, once the plan is complete.
func (w *writer) finish() (*Write, error) {
	if w.write.Inserts {
		w.write.ViewChecks = w.viewChecks()
	}
	return w.write, w.t.report.Err()
}

// returning reads RETURNING, which may be empty. It sees some other tables, and a row of the target that targetRow makes of known, and
// whose ids it gives.
func (w *writer) returning(list []*pg.Node, known func(column int) *expr.Expr, others scope.Names) (ids []int) {
	if len(list) == 0 {
		return nil
	}
	columns := w.t.plan.Columns
	ids, names := w.targetRow(w.alias, known)
	names = scope.Merge(names, others, w.t.report)
	var values []*expr.Expr
	for _, o := range w.t.queries.Binder(w.at.With(names)).In("RETURNING", bind.AllowSubqueries).SelectList(list, names) {
		e := w.t.typer.Typed(o.Operand)
		values = append(values, e)
		w.write.Columns = append(w.write.Columns, Column{Name: o.Name, Type: e.Type, Origin: columns.At(columns.NewFor(o.Name, e)).Origin})
	}
	w.write.Returning = w.localize(values, ids, "RETURNING")
	w.noteReads(ids)
	return ids
}
