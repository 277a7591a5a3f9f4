package translate

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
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
	// USING that Returning reads.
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
	return w.name(w.overViews(ids, 0, nil), alias)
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

// targetRow allots ids for a row of the target that no box reads, and declares them.
func (w *writer) targetRow(alias *scope.Alias) ([]int, scope.Names) {
	ids := w.t.plan.Columns.NewStored(w.write.Target.Columns)
	for i, id := range ids {
		w.t.plan.Columns.At(id).Origin = Origin{Relation: w.write.Target.ID, Number: w.write.Target.Number(i)}
	}
	return ids, w.declare(ids, alias)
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

// finish reads RETURNING, which may be empty, and gives the result.
func (w *writer) finish(returning []*pg.Node) (*Write, error) {
	if w.write.Inserts {
		w.write.ViewChecks = w.viewChecks()
	}
	w.returning(returning, scope.Names{})
	return w.write, w.t.report.Err()
}

// returning reads RETURNING, which sees the target and some other tables. It gives the columns of those that it reads.
func (w *writer) returning(list []*pg.Node, others scope.Names) (joined []int) {
	if len(list) == 0 {
		return nil
	}
	columns := w.t.plan.Columns
	ids, names := w.targetRow(w.alias)
	names = scope.Merge(names, others, w.t.report)
	for _, o := range w.t.queries.Binder(w.at.With(names)).In("RETURNING", 0).SelectList(list, names) {
		e := w.t.typer.Typed(o.Operand)
		w.write.Returning = append(w.write.Returning, e)
		w.write.Columns = append(w.write.Columns, Column{Name: o.Name, Type: e.Type, Origin: columns.At(columns.NewFor(o.Name, e)).Origin})
	}
	joined = lists.Without(scalar.ColumnsIn(w.write.Returning...), ids)
	row := slices.Concat(ids, joined)
	w.write.Returning = lists.Map(w.write.Returning, func(e *expr.Expr) *expr.Expr { return rel.Localize(e, row) })
	w.noteReads(ids)
	return joined
}
