package bind

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

// BindRow gives the fields of a row constructor, or else the one value.
func (b Binder) BindRow(node *pg.Node) (fields []scalar.Operand) {
	row := node.GetRowExpr()
	if row == nil {
		return []scalar.Operand{b.Bind(node)}
	}
	for _, arg := range row.Args {
		if outputs, isStar := b.expandStar(arg, scope.Names{}); isStar {
			fields = append(fields, scalar.Operands(outputs)...)
		} else {
			fields = append(fields, b.Bind(arg))
		}
		if len(fields) > syntax.MaxColumns {
			b.report.Fail(sqlerr.New(sqlerr.TooManyColumns, "ROW expressions can have at most %d entries", syntax.MaxColumns).At(row.Location))
			break
		}
	}
	return fields
}

// row reads ROW(…) as a value, whose fields are called f1, f2 and so on.
func (b Binder) row(node *pg.Node) *expr.Expr {
	values := lists.Map(b.BindRow(node), func(o scalar.Operand) *expr.Expr { return o.Expr })
	return b.typer.Record(lists.Map(lists.UpTo[int](len(values)), func(i int) string { return fmt.Sprint("f", i+1) }), values)
}

// itemNamed gives the FROM item whose whole row a reference means: name.*, or a bare name that no column has.
func (b Binder) itemNamed(ref *pg.ColumnRef) (item scope.Item, ok bool) {
	switch name := syntax.Words(ref.GetFields()); {
	case len(name) > 1 && syntax.IsStar(ref):
		var err error
		item, err = b.scope.Item(name[:len(name)-1])
		b.report.Check(err, ref.Location)
		return item, true
	case len(name) == 1:
		return b.scope.WholeRow(name[0])
	}
	return item, false
}

// wholeRow makes a record of the row of a FROM item. It is NULL where an outer join has found no row.
func (b Binder) wholeRow(item scope.Item, location int32) *expr.Expr {
	fields := b.readVisible(item.Fields, location)
	row := b.typer.Record(lists.Map(fields, func(f scalar.Output) string { return f.Name }), lists.Map(fields, func(f scalar.Output) *expr.Expr { return f.Expr }))
	if relation := b.text.RelationOf(item.Fields.Visible()); relation != nil && !b.report.Failed() {
		row = expr.NewCall(expr.RowName, relation.Type(), row.Args...)
	}
	switch {
	case !item.Nullable:
		return row
	case item.Witness == nil:
		return b.report.Invalid(sqlerr.Unsupported("a whole row from this side of an outer join").At(location).
			WithHint("Compare one of its columns with = in the ON of a LEFT or RIGHT JOIN, or list its columns in ROW(…)."))
	}
	return expr.NewCase(scalar.IsNull(b.Read(scope.Field{Value: item.Witness}, location).Expr), scalar.Null(row.Type), row)
}

// BindFields gives what IS NULL tests: the fields of a row or a record, or else the one value.
func (b Binder) BindFields(node *pg.Node) []scalar.Operand {
	if item, ok := b.itemNamed(node.GetColumnRef()); ok {
		return scalar.Operands(b.readVisible(item.Fields, syntax.Location(node)))
	}
	values := b.BindRow(node)
	if node.GetRowExpr() != nil || values[0].Type.Kind != types.Record || len(values[0].Type.Fields()) == 0 {
		return values
	}
	return scalar.Operands(b.readVisible(b.typer.RecordFields(values[0].Expr), values[0].Location))
}

// fieldsOf lists the fields of a value that has to be a record. selection is what follows it, for the error.
func (b Binder) fieldsOf(record scalar.Operand, selection *pg.Node) scope.Fields {
	switch {
	case record.Type.Kind == types.Record:
		return b.typer.RecordFields(record.Expr)
	case selection.GetAStar() != nil:
		b.report.Fail(sqlerr.New(sqlerr.WrongObjectType, "type %s is not composite", record.Type.Bare()))
	default:
		b.report.Fail(sqlerr.New(sqlerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type",
			selection.GetString_().GetSval(), record.Type.Bare()).At(record.Location))
	}
	return nil
}

// selectable lists the fields among which the last of some steps selects. They follow a node, and that one is no subscript.
func (b Binder) selectable(node *pg.Node, steps []*pg.Node) (scope.Fields, types.Type) {
	last := len(steps) - 1
	if item, ok := b.itemNamed(node.GetColumnRef()); ok && last == 0 { // its other columns need not be read
		return item.Fields, types.Record.Type()
	}
	record := scalar.At(b.indirection(node, steps[:last]), syntax.Location(node))
	return b.fieldsOf(record, steps[last]), record.Type
}

// indirection reads a value that is followed by field selections and subscripts.
func (b Binder) indirection(node *pg.Node, steps []*pg.Node) *expr.Expr {
	if len(steps) == 0 || b.report.Failed() {
		return b.Bind(node).Expr
	}
	b.report.Nest(1)
	defer b.report.Nest(-1)
	last, location := len(steps)-1, syntax.Location(node)
	switch {
	case steps[last].GetAStar() != nil:
		return b.report.Invalid(sqlerr.New(sqlerr.FeatureNotSupported, `row expansion via "*" is not supported here`).At(location))
	case steps[last].GetAIndices() != nil:
		for last > 0 && steps[last-1].GetAIndices() != nil {
			last--
		}
		return b.operators().subscript(scalar.At(b.indirection(node, steps[:last]), location), steps[last:])
	}
	name := steps[last].GetString_().GetSval()
	fields, typ := b.selectable(node, steps)
	switch matches := fields.Named(name); {
	case len(matches) == 1:
		return b.Read(matches[0], location).Expr
	case typ.IsNamed():
		return b.report.Invalid(sqlerr.New(sqlerr.UndefinedColumn, `column "%s" not found in data type %s`, name, typ).At(location))
	}
	return b.report.Invalid(sqlerr.New(sqlerr.UndefinedColumn, `could not identify column "%s" in record data type`, name).At(location))
}

// AssignField gives what SET column.field = value makes of the old value of a column. assign converts the value to a type.
func (b Binder) AssignField(old *expr.Expr, steps []*pg.Node, location int32, assign func(name string, to types.Type) *expr.Expr) *expr.Expr {
	name := steps[0].GetString_().GetSval()
	place := slices.IndexFunc(old.Type.Fields(), func(f types.Field) bool { return f.Name == name })
	switch {
	case steps[0].GetString_() == nil:
		return b.report.Invalid(sqlerr.Unsupported("assigning to an element of an array").At(location))
	case old.Type.Kind != types.Record:
		return b.report.Invalid(sqlerr.New(sqlerr.DatatypeMismatch, `cannot assign to field "%s" because type %s is not a composite type`, name, old.Type.Bare()).At(location))
	case place < 0:
		return b.report.Invalid(sqlerr.New(sqlerr.UndefinedColumn, `cannot assign to field "%s" because there is no such column in data type %s`, name, old.Type).At(location))
	case len(steps) > 1:
		return b.typer.WithField(old, place, b.AssignField(b.typer.RecordFields(old)[place].Value, steps[1:], location, assign))
	}
	return b.typer.WithField(old, place, assign(name, old.Type.Member(place)))
}
