package translate

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/function/generated"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/scope"
)

// The rows of a plan have NULL, or a stale value, in their generated columns. Package generated computes those afterwards.

// BindGeneration checks the expression that a statement gives one of a relation's columns.
func BindGeneration(relation *catalog.Relation, column int, node *pg.Node, env *Env) (Bindings, error) {
	t := newTranslation(env, fromHistory)
	t.generation(t.library.Statement(nil), relation, column, node)
	return t.bindings(), t.report.Err()
}

// Generated translates the stored expressions of a relation's generated columns.
func Generated(relation *catalog.Relation, among *catalog.Snapshot) (columns []generated.Column, _ error) {
	for i, column := range relation.Columns {
		if !column.IsGenerated() {
			continue
		}
		stored := column.Generated
		zone, err := datetime.LoadZone(stored.TimeZone)
		if err != nil {
			return nil, err
		}
		node, err := sqlfront.ParseExpression(stored.SQL)
		if err != nil {
			return nil, sqlerr.From(err).WithoutPosition()
		}
		t := newTranslation(&Env{Catalog: among, Eval: &eval.Env{Zone: zone, Style: stored.Style, Now: stored.Time}}, fromHistory)
		value := t.generation(t.library.Stored(stored, nil), relation, i, node)
		if t.report.Failed() {
			return nil, sqlerr.From(t.report.Err()).WithoutPosition()
		}
		columns = append(columns, generated.Column{Index: i, Value: value, Zone: zone, Style: stored.Style})
	}
	return columns, nil
}

// generation reads a column's expression, which is over the relation's columns.
func (t *translation) generation(text resolve.Text, relation *catalog.Relation, index int, node *pg.Node) *expr.Expr {
	b, ids := t.overRow(text, relation)
	b = b.In("column generation expressions", 0).
		Checking(func(read scope.Field) error {
			return checkGenerationReads(relation, slices.Index(ids[:len(relation.Columns)], read.Value.Index))
		})
	operand := b.Bind(node)
	if t.report.Failed() {
		return nil
	}
	if operand.Type.Kind != types.Unknown { // PostgreSQL points at a bad literal, but not at a wrong type
		operand.Location = diag.Nowhere
	}
	value := rel.Localize(t.assigner().assign(operand, relation.Columns[index]), ids)
	if !IsImmutable(value) {
		t.report.Fail(sqlerr.New(sqlerr.InvalidObjectDefinition, "generation expression is not immutable").
			WithHint("It may depend only on the row and on the time zone. For a value such as now(), give the column a DEFAULT."))
	}
	return value
}

func checkGenerationReads(relation *catalog.Relation, column int) error {
	switch {
	case column < 0:
		return sqlerr.New(sqlerr.InvalidColumnReference, `cannot use system column "%s" in column generation expression`, catalog.CommitTimeName)
	case relation.Columns[column].IsGenerated():
		return sqlerr.New(sqlerr.InvalidObjectDefinition, `cannot use generated column "%s" in column generation expression`, relation.Columns[column].Name).
			WithDetail("A generated column cannot reference another generated column.")
	}
	return nil
}

// ErrOnlyDefault is the error for an update that gives a value to a column which makes its own.
func ErrOnlyDefault(column catalog.Column) *sqlerr.Error {
	return errGenerated(`column "%s" can only be updated to DEFAULT`, column)
}

// errGenerated is the error for a statement that gives a generated column a value.
func errGenerated(message string, column catalog.Column) *sqlerr.Error {
	what := "a generated column"
	if column.Identity != nil {
		what = "an identity column defined as GENERATED ALWAYS"
	}
	return sqlerr.New(sqlerr.GeneratedAlways, message, column.Name).WithDetail(`Column "%s" is %s.`, column.Name, what)
}
