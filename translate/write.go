package translate

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph/expr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/fromclause"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

// Write is a translated INSERT, UPDATE or DELETE.
type Write struct {
	Target *catalog.Relation
	// Needs is the privileges that the statement needs on its target. They include SELECT if it reads a column.
	Needs access.Privileges
	// Plan gives the row to delete, if Deletes, and then the row to insert, if Inserts.
	Plan             *Plan
	Deletes, Inserts bool
	// Erases says that the target is a stream's history. Plan then gives the number of each row, and Returning is over its columns.
	Erases     bool
	OnConflict *OnConflict // or nil
	// Returning is over the inserted row, or else the deleted one. Columns describes its results.
	Returning []*expr.Expr
	Columns   []Column
}

// writer translates one INSERT, UPDATE or DELETE.
type writer struct {
	t     *translation
	write *Write
	alias *scope.Alias // of the target, or nil
	at    fromclause.Context
}

// newWriter begins a statement. query has the streaming constructs of an INSERT, and may be nil.
func newWriter(write *Write, name *pg.RangeVar, query *sqlfront.Query, env *Env) *writer {
	t := newTranslation(env, fromHistory)
	return &writer{t, write, syntax.Alias(name.Alias), t.statement(cmp.Or(query, &sqlfront.Query{}))}
}

// declare gives the names by which the text sees columns of the target.
func (w *writer) declare(ids []int, alias *scope.Alias) scope.Names {
	columns := w.t.plan.Columns
	return columns.Declare(scope.Item{Name: w.write.Target.Name, Schema: w.write.Target.Schema, Fields: columns.Fields(ids)}, alias)
}

// targetRow allots ids for a row of the target that no box reads, and declares them.
func (w *writer) targetRow(alias *scope.Alias) ([]int, scope.Names) {
	ids := w.t.plan.Columns.NewStored(w.write.Target.Columns)
	for i, id := range ids {
		w.t.plan.Columns.At(id).Origin = Origin{Relation: w.write.Target.ID, Number: w.write.Target.Number(i)}
	}
	return ids, w.declare(ids, alias)
}

// noteReads makes the statement need SELECT if its text reads any of some columns of its target.
func (w *writer) noteReads(ids []int) {
	if w.t.plan.Columns.IsAnyRead(ids) {
		w.write.Needs |= access.Select
	}
}

// finish reads RETURNING, which may be empty, and gives the result.
func (w *writer) finish(returning []*pg.Node) (*Write, error) {
	if len(returning) == 0 {
		return w.write, w.t.report.Err()
	}
	columns := w.t.plan.Columns
	ids, names := w.targetRow(w.alias)
	for _, o := range w.t.queries.Binder(w.at.With(names)).In("RETURNING", 0).SelectList(returning, names) {
		e := w.t.typer.Typed(o.Operand)
		w.write.Returning = append(w.write.Returning, rel.Localize(e, ids))
		w.write.Columns = append(w.write.Columns, Column{Name: o.Name, Type: e.Type, Origin: columns.At(columns.NewFor(o.Name, e)).Origin})
	}
	w.noteReads(ids)
	return w.write, w.t.report.Err()
}
