package translate

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// A function of several columns gives a record in a select list. That can pass through subqueries
// and CTEs, and have its fields selected. The modifier of its type is its place in translator.shapes.

func (t *translator) record(names []string, values []*expr.Expr) *expr.Expr {
	shape := mapped(upTo(len(names)), func(i int) builtin.Column { return builtin.Column{Name: names[i], Type: values[i].Type} })
	at := slices.IndexFunc(t.shapes, func(other []builtin.Column) bool { return slices.Equal(other, shape) })
	if at < 0 {
		at, t.shapes = len(t.shapes), append(t.shapes, shape)
	}
	return expr.NewCall(expr.RowName, types.Record.WithMod(int32(at)), values...)
}

// notRecord refuses a record where it would have to be shown, compared or computed with.
func (t *translator) notRecord(o operand) operand {
	if o.Type.Kind == types.Record {
		return unwritten(t.invalid(sqlerr.Unsupported("a whole record as a value").At(o.location).
			WithHint("Select its fields, as in (f(x)).*, or call the function in FROM.")))
	}
	return o
}

// recordFields lists the fields of a record, and nothing for any other value.
func (t *translator) recordFields(record *expr.Expr) []field {
	if record.Type.Kind != types.Record || record.Type.Mod() < 0 {
		return nil
	}
	shape := t.shapes[record.Type.Mod()]
	return mapped(upTo(len(shape)), func(i int) field {
		if record.Op == expr.Call && record.Name == expr.RowName {
			return field{name: shape[i].Name, value: record.Args[i]}
		}
		place := expr.NewConst(train.Int(types.Int4, int64(i+1)))
		return field{name: shape[i].Name, value: expr.NewCall(expr.FieldName, shape[i].Type, record, place)}
	})
}

// fieldsIn lists what (node).name can select: the fields of a record, or the columns of a FROM item.
func (b binder) fieldsIn(node *pg.Node) []field {
	name := bareName(node)
	var row *item
	for s := b.scope; s != nil && name != ""; s = s.parent {
		if at := slices.IndexFunc(s.items, func(it item) bool { return it.name == name }); at >= 0 && row == nil {
			row = &s.items[at]
		}
		if len(called(s.fields, name)) > 0 {
			name, row = "", nil
		}
	}
	if row != nil {
		return row.fields
	}
	record := b.bindAny(node)
	fields := b.recordFields(record.Expr)
	if fields == nil {
		b.fail(sqlerr.New(sqlerr.WrongObjectType, "type %s is not composite", record.Type.Kind).At(record.location))
	}
	return fields
}

// indirection reads a value with field selections and subscripts after it.
func (b binder) indirection(node *pg.A_Indirection) *expr.Expr {
	steps, location := node.Indirection, locationOf(node.Arg)
	if steps[0].GetAIndices() != nil {
		return b.subscript(b.bind(node.Arg), steps)
	}
	b.refuse(steps[0].GetAStar() != nil, "a whole row as a value", location)
	name := steps[0].GetString_().GetSval()
	matches := called(b.fieldsIn(node.Arg), name)
	if len(matches) != 1 {
		return b.invalid(sqlerr.New(sqlerr.UndefinedColumn, "could not identify column %q in record data type", name).At(location))
	}
	value := b.mention(matches[0], location)
	if len(steps) > 1 {
		return b.subscript(operand{value, location}, steps[1:])
	}
	return value
}

// starOfRecord expands (record).*, if that is what a node is.
func (b binder) starOfRecord(node *pg.A_Indirection) ([]output, bool) {
	if steps := node.GetIndirection(); len(steps) != 1 || steps[0].GetAStar() == nil {
		return nil, false
	}
	at := locationOf(node.Arg)
	return mapped(visible(b.fieldsIn(node.Arg)), func(f field) output { return output{f.name, operand{b.mention(f, at), at}} }), true
}
