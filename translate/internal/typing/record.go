package typing

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
)

// A function of several columns gives a record in a select list. A record can pass through subqueries and
// WITH queries, and have its fields selected, but is no value otherwise.

// Record makes a record of some named values.
func (t *Typer) Record(names []string, values []*expr.Expr) *expr.Expr {
	fields := lists.Map(lists.UpTo[int](len(names)), func(i int) builtin.Column { return builtin.Column{Name: names[i], Type: values[i].Type} })
	at := slices.IndexFunc(t.records, func(other []builtin.Column) bool { return slices.Equal(other, fields) })
	if at < 0 {
		at, t.records = len(t.records), append(t.records, fields)
	}
	return expr.NewCall(expr.RowName, types.Record.WithMod(int32(at)), values...)
}

// NotRecord refuses a record, for a context in which a value is shown, compared or computed with.
func (t *Typer) NotRecord(o scalar.Operand) scalar.Operand {
	if o.Type.Kind == types.Record {
		return scalar.Synthetic(t.report.Invalid(sqlerr.Unsupported("a whole record as a value").At(o.Location).
			WithHint("Select its fields, as in (f(x)).*, or call the function in FROM.")))
	}
	return o
}

// RecordFields lists the fields of a record, and gives nil for any other value.
func (t *Typer) RecordFields(record *expr.Expr) scope.Fields {
	if record.Type.Kind != types.Record || record.Type.Mod() < 0 {
		return nil
	}
	fields := t.records[record.Type.Mod()]
	return lists.Map(lists.UpTo[int](len(fields)), func(i int) scope.Field {
		if record.Op == expr.Call && record.Name == expr.RowName {
			return scope.Field{Name: fields[i].Name, Value: record.Args[i]}
		}
		return scope.Field{Name: fields[i].Name, Value: expr.NewCall(expr.FieldName, fields[i].Type, record, scalar.Integer(int64(i+1)))}
	})
}

// CastRow casts the fields of a row to the types of some columns.
func (t *Typer) CastRow(fields []scalar.Operand, to []builtin.Column, location int32) []*expr.Expr {
	if len(fields) != len(to) {
		t.report.Fail(sqlerr.New(sqlerr.CannotCoerce, "cannot cast a row of %d fields to one of %d", len(fields), len(to)).At(location))
		return nil
	}
	return lists.Map(lists.UpTo[int](len(to)), func(i int) *expr.Expr { return t.Cast(fields[i], to[i].Type, fields[i].Location) })
}
