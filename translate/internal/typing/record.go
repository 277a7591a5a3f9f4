package typing

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
)

// Record makes a record of some named values. A literal or a parameter among them stays of unknown type, as in PostgreSQL, in
// case the record is cast.
func (t *Typer) Record(names []string, values []*expr.Expr) *expr.Expr {
	typ := types.RecordOf(lists.Map(lists.UpTo[int](len(names)), func(i int) types.Field { return types.Field{Name: names[i], Type: values[i].Type} }))
	if err := CheckSize(typ); err != nil {
		return t.report.Invalid(err)
	}
	return expr.NewCall(expr.RowName, typ, values...)
}

// CheckSize refuses a type of record that is too deep or too wide.
func CheckSize(typ types.Type) error {
	if typ.IsTooLarge() {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a record can have at most %d levels of records and arrays, and %d fields in all", types.MaxDepth, types.MaxLeaves)
	}
	return nil
}

func isRow(e *expr.Expr) bool { return e.Op == expr.Call && e.Name == expr.RowName }

// field selects one of a record's, counted from 0.
func (t *Typer) field(record *expr.Expr, place int) *expr.Expr {
	if isRow(record) {
		return record.Args[place]
	}
	typ := record.Type.Member(place)
	if typ.Kind == types.Unknown {
		typ = types.Text.Type()
	}
	return expr.NewCall(expr.FieldName, typ, record, scalar.Integer(int64(place+1)))
}

// RecordFields lists the fields of a record.
func (t *Typer) RecordFields(record *expr.Expr) scope.Fields {
	fields := record.Type.Fields()
	return lists.Map(lists.UpTo[int](len(fields)), func(i int) scope.Field { return scope.Field{Name: fields[i].Name, Value: t.field(record, i)} })
}

// WithField gives a record that has another value in one field. If it was NULL, so are the others.
func (t *Typer) WithField(record *expr.Expr, place int, value *expr.Expr) *expr.Expr {
	values := lists.Map(t.RecordFields(record), func(f scope.Field) *expr.Expr { return t.report.Reuse(f.Value) })
	values[place] = value
	return expr.NewCall(expr.RowName, record.Type, values...)
}

// convertRecords is convert for a record or an array of records. It goes field by field, unless no value would change.
func (t *Typer) convertRecords(o scalar.Operand, to types.Type, op expr.Op) *expr.Expr {
	switch {
	case o.Type == to || to == to.Type(): // plain record stands for any
		return o.Expr
	case o.Op == expr.Const && o.Value.Null:
		return scalar.Null(to)
	case o.Op == expr.Call && o.Name == expr.ArrayName:
		return expr.NewCall(o.Name, to, lists.Map(o.Args, func(element *expr.Expr) *expr.Expr {
			return t.convert(scalar.At(element, o.Location), to.Element(), op)
		})...)
	case !isRow(o.Expr) && keepsValues(o.Type, to):
		return &expr.Expr{Op: op, Type: to, Args: []*expr.Expr{o.Expr}}
	case to.IsArray():
		return t.report.Invalid(errCannotCast(o, to))
	case len(o.Type.Fields()) < len(to.Fields()):
		return t.report.Invalid(errCannotCast(o, to).WithDetail("Input has too few columns."))
	case len(o.Type.Fields()) > len(to.Fields()):
		return t.report.Invalid(errCannotCast(o, to).WithDetail("Input has too many columns."))
	}
	row := expr.NewCall(expr.RowName, to, t.convertFields(o, to, op)...)
	if isRow(o.Expr) {
		return row
	}
	return expr.NewCase(scalar.IsNull(t.report.Reuse(o.Expr)), scalar.Null(to), row)
}

func (t *Typer) convertFields(o scalar.Operand, to types.Type, op expr.Op) []*expr.Expr {
	context := builtin.Assignment
	if op == expr.Cast {
		context = builtin.Explicit
	}
	return lists.Map(lists.UpTo[int](len(to.Fields())), func(i int) *expr.Expr {
		from, wanted := o.Type.Member(i), to.Member(i)
		if !builtin.CanCast(from, wanted, context) {
			return t.report.Invalid(errCannotCast(o, to).WithDetail("Cannot cast type %s to %s in column %d.", from.Bare(), wanted.Bare(), i+1))
		}
		field := scalar.At(t.report.Reuse(t.field(o.Expr, i)), o.Location)
		if wanted.Kind == types.Unknown {
			return field.Expr
		}
		return t.convert(field, wanted, op)
	})
}

// keepsValues reports whether every value of one type is, as it is held, the same value of another.
func keepsValues(from, to types.Type) bool {
	if from.Kind == to.Kind && from.Kind.Element() == types.Record {
		return slices.EqualFunc(from.Fields(), to.Fields(), func(a, b types.Field) bool { return keepsValues(a.Type, b.Type) })
	}
	return from.Matches(to) || to.Mod() < 0 && (from.Is(to) || from.Kind == types.Unknown && to.Kind == types.Text)
}

func errCannotCast(o scalar.Operand, to types.Type) *sqlerr.Error {
	return sqlerr.New(sqlerr.CannotCoerce, "cannot cast type %s to %s", o.Type.Bare(), to.Bare()).At(o.Location)
}

// rowToJSON gives what to_json makes of ROW(…), without packing the record first.
func rowToJSON(row *expr.Expr) *expr.Expr {
	args := []*expr.Expr{scalar.Bool(false)}
	for i, field := range row.Type.Fields() {
		args = append(args, expr.NewConst(train.Text(field.Name)), row.Args[i])
	}
	return expr.NewCall(expr.JSONRowName, types.JSON.Type(), args...)
}
