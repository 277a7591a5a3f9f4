package bind

import (
	"cmp"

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
	if item, ok := b.itemNamed(ref); ok {
		return b.wholeRow(item, ref.Location)
	}
	words := syntax.Words(ref.Fields)
	if table, err := b.scope.RowIDOwner(words); b.report.Check(err, ref.Location) && table != nil {
		return b.rowID(table, ref.Location)
	}
	field, err := b.scope.Column(words)
	if !b.report.Check(err, ref.Location) {
		return scalar.Null(types.Unknown.Type())
	}
	b.text.Mentions().NoteColumn(ref, field, b.scope)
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
		ref := b.columns.Read(node.Index, location, b.allows&InAggregate != 0)
		ref.Collation = cmp.Or(node.Collation, ref.Collation) // a view may show the column under another
		return ref
	})
	return scalar.Output{Name: field.Name, Operand: scalar.At(value, location)}
}

// readVisible reads the fields that * stands for.
func (b Binder) readVisible(fields scope.Fields, location int32) []scalar.Output {
	b.text.Mentions().NoteSpread(fields, location)
	return lists.Map(fields.Visible(), func(f scope.Field) scalar.Output { return b.Read(f, location) })
}

// SelectList reads the items of a select list or of RETURNING. from is what a bare * expands to.
func (b Binder) SelectList(targets []*pg.Node, from scope.Names) (outputs []scalar.Output) {
	for _, target := range targets {
		made := b.target(target.GetResTarget(), from)
		b.text.Mentions().NoteTarget(target.GetResTarget(), made, from, b.scope)
		outputs = append(outputs, made...)
		if syntax.CheckWidth(len(outputs), b.report); b.report.Failed() {
			break
		}
	}
	return outputs
}

// target reads one item, which stands for several outputs if it ends in *.
func (b Binder) target(target *pg.ResTarget, from scope.Names) []scalar.Output {
	if outputs, isStar := b.expandStar(target.Val, from); isStar {
		return outputs
	}
	output := scalar.Output{Name: target.Name, Operand: b.Bind(target.Val)}
	if output.Name == "" {
		output.Name = syntax.OutputName(target.Val, b.subqueryNames)
	}
	return []scalar.Output{output}
}

// expandStar reads an item of a list if it ends in *.
func (b Binder) expandStar(node *pg.Node, from scope.Names) (outputs []scalar.Output, isStar bool) {
	if ref := node.GetColumnRef(); syntax.IsStar(ref) {
		return b.star(ref, from), true
	}
	of := node.GetAIndirection()
	if steps := of.GetIndirection(); len(steps) == 0 || steps[len(steps)-1].GetAStar() == nil {
		return nil, false
	}
	fields, _ := b.selectable(of.Arg, of.Indirection)
	return b.readVisible(fields, syntax.Location(of.Arg)), true
}

// star expands * or name.*.
func (b Binder) star(ref *pg.ColumnRef, from scope.Names) []scalar.Output {
	fields := from.Fields
	if qualifier := ref.Fields[:len(ref.Fields)-1]; len(qualifier) > 0 {
		item, err := b.scope.Item(syntax.Words(qualifier))
		b.report.Check(err, ref.Location)
		b.text.Mentions().NoteColumn(ref, scope.Field{}, b.scope)
		fields = item.Fields
	} else if len(from.Items)+len(fields) == 0 {
		b.report.Fail(sqlerr.New(sqlerr.SyntaxError, "SELECT * with no tables specified is not valid").At(ref.Location))
	}
	return b.readVisible(fields, ref.Location)
}
