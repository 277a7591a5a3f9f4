package bind

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

func (b Binder) columnRef(ref *pg.ColumnRef) *expr.Expr {
	if syntax.IsStar(ref) {
		return b.report.Invalid(sqlerr.Unsupported("a whole row as a value").At(ref.Location))
	}
	field, err := b.scope.Column(syntax.Words(ref.Fields))
	if !b.report.Check(err, ref.Location) {
		return scalar.Null(types.Unknown.Type())
	}
	if field.Value.Op == expr.Column {
		b.columns.NoteNamed(field.Value.Index)
	}
	return b.Read(field, ref.Location).Expr
}

// Read gives the value of a field, as the text asks for it at a location.
func (b Binder) Read(field scope.Field, location int32) scalar.Output {
	if b.text.NoteRead(field); field.Gone {
		b.report.Fail(sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, field.Name).At(location))
	}
	if b.checkRead != nil {
		b.report.Check(b.checkRead(field), location)
	}
	value := b.report.Reuse(field.Value).Replace(func(node *expr.Expr) *expr.Expr {
		if node.Op != expr.Column {
			return nil
		}
		return b.columns.Read(node.Index, location, b.allows&InAggregate != 0)
	})
	return scalar.Output{Name: field.Name, Operand: scalar.At(value, location)}
}

// readVisible reads the fields that * stands for.
func (b Binder) readVisible(fields scope.Fields, location int32) []scalar.Output {
	return lists.Map(fields.Visible(), func(f scope.Field) scalar.Output { return b.Read(f, location) })
}

// SelectList reads the items of a select list or of RETURNING. from is what a bare * expands to.
func (b Binder) SelectList(targets []*pg.Node, from scope.Names) (outputs []scalar.Output) {
	for _, target := range targets {
		outputs = append(outputs, b.target(target.GetResTarget(), from)...)
		if syntax.CheckWidth(len(outputs), b.report); b.report.Failed() {
			break
		}
	}
	return outputs
}

// target reads one item, which stands for several outputs if it ends in *.
func (b Binder) target(target *pg.ResTarget, from scope.Names) []scalar.Output {
	if ref := target.Val.GetColumnRef(); syntax.IsStar(ref) {
		return b.star(ref, from)
	}
	if of := target.Val.GetAIndirection(); len(of.GetIndirection()) == 1 && of.Indirection[0].GetAStar() != nil {
		return b.readVisible(b.fieldsOf(of.Arg), syntax.Location(of.Arg))
	}
	output := scalar.Output{Name: target.Name, Operand: b.bindAny(target.Val)}
	if output.Name == "" {
		output.Name = syntax.OutputName(target.Val, b.subqueryNames)
	}
	return []scalar.Output{output}
}

// star expands * or name.*.
func (b Binder) star(ref *pg.ColumnRef, from scope.Names) []scalar.Output {
	fields := from.Fields
	if qualifier := ref.Fields[:len(ref.Fields)-1]; len(qualifier) > 0 {
		item, err := b.scope.Item(syntax.Words(qualifier))
		b.report.Check(err, ref.Location)
		fields = item.Fields
	} else if len(from.Items)+len(fields) == 0 {
		b.report.Fail(sqlerr.New(sqlerr.SyntaxError, "SELECT * with no tables specified is not valid").At(ref.Location))
	}
	return b.readVisible(fields, ref.Location)
}

// fieldsOf lists what (node).name can select: the columns of a FROM item, or the fields of a record.
func (b Binder) fieldsOf(node *pg.Node) scope.Fields {
	if item, ok := b.scope.WholeRow(syntax.BareName(node)); ok {
		return item.Fields
	}
	record := b.bindAny(node)
	fields := b.typer.RecordFields(record.Expr)
	if fields == nil {
		b.report.Fail(sqlerr.New(sqlerr.WrongObjectType, "type %s is not composite", record.Type.Kind).At(record.Location))
	}
	return fields
}

// indirection reads a value that is followed by a field selection or by subscripts.
func (b Binder) indirection(node *pg.A_Indirection) *expr.Expr {
	steps, location := node.Indirection, syntax.Location(node.Arg)
	if steps[0].GetAIndices() != nil {
		return b.operators().subscript(b.Bind(node.Arg), steps)
	}
	b.report.Refuse(steps[0].GetAStar() != nil, "a whole row as a value", location)
	name := steps[0].GetString_().GetSval()
	matches := b.fieldsOf(node.Arg).Named(name)
	if len(matches) != 1 {
		return b.report.Invalid(sqlerr.New(sqlerr.UndefinedColumn, "could not identify column %q in record data type", name).At(location))
	}
	value := b.Read(matches[0], location)
	if len(steps) > 1 {
		return b.operators().subscript(value.Operand, steps[1:])
	}
	return value.Expr
}
