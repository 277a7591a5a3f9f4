package bind

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/scope"
	"aurora-sql/translate/internal/syntax"
)

// There is no type for rows. The functions that make JSON accept rows all the same, because a row that
// is given to one is turned into json on the spot.

// rowTakers has those functions, and says of each whether its first argument must have a type of its own.
var rowTakers = map[string]bool{
	"to_json": true, "to_jsonb": true, "json_agg": true, "jsonb_agg": true, "array_to_json": true, "row_to_json": false,
	"json_build_array": false, "jsonb_build_array": false, "json_build_object": false, "jsonb_build_object": false,
	"json_object_agg": false, "jsonb_object_agg": false,
}

// TakesRows reports whether a function or an aggregate makes JSON, and so accepts rows.
func TakesRows(function string) bool {
	_, takes := rowTakers[function]
	return takes
}

func (b Binder) jsonArguments(function string, nodes []*pg.Node) []scalar.Operand {
	b.aggregatesRows = false
	args := make([]scalar.Operand, len(nodes))
	for i, node := range nodes {
		if args[i] = b.bindForJSON(node); i == 0 && rowTakers[function] && args[i].Type.Kind == types.Unknown {
			b.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown").
				WithHint("Cast the argument, as in 'a'::text."))
		}
	}
	return args
}

// bindForJSON is Bind, except that it reads a row as json, also inside ARRAY[…] and array_agg.
func (b Binder) bindForJSON(node *pg.Node) scalar.Operand {
	if row := node.GetRowExpr(); row != nil {
		return scalar.At(b.typer.JSONRow(b.rowFields(row), scalar.Bool(true)), syntax.Location(node))
	}
	if value := b.wholeRowAsJSON(node.GetColumnRef()); value != nil {
		return scalar.At(value, syntax.Location(node))
	}
	if list := node.GetAArrayExpr(); len(list.GetElements()) > 0 && list.Elements[0].GetRowExpr() != nil {
		elements, common := b.typer.Unify("ARRAY", lists.Map(list.Elements, b.bindForJSON)...)
		return scalar.At(expr.NewCall(expr.ArrayName, common.Array(), elements...), list.Location)
	}
	call := node.GetFuncCall()
	b.aggregatesRows = call != nil && syntax.LastWord(call.Funcname) == "array_agg"
	o := b.bindAny(node)
	if fields := b.typer.RecordFields(o.Expr); fields != nil {
		o.Expr = b.typer.JSONRow(lists.Map(fields, func(f scope.Field) scalar.Output {
			return scalar.Output{Name: f.Name, Operand: scalar.Synthetic(b.report.Reuse(f.Value))}
		}), scalar.Not(scalar.IsNull(o.Expr)))
	}
	return b.typer.NotRecord(o)
}

// rowFields reads ROW(…), whose fields are called f1, f2 and so on.
func (b Binder) rowFields(row *pg.RowExpr) (fields []scalar.Output) {
	for _, arg := range row.Args {
		if ref := arg.GetColumnRef(); syntax.IsStar(ref) {
			fields = append(fields, b.star(ref, scope.Names{})...)
		} else {
			fields = append(fields, scalar.Output{Operand: b.bindForJSON(arg)})
		}
	}
	for i := range fields {
		fields[i].Name = fmt.Sprint("f", i+1)
	}
	syntax.CheckWidth(len(fields), b.report)
	return fields
}

// wholeRowAsJSON reads name.*, or the bare name of a FROM item. It gives nil for any other reference, and for none.
func (b Binder) wholeRowAsJSON(ref *pg.ColumnRef) *expr.Expr {
	name := syntax.Words(ref.GetFields())
	switch {
	case len(name) > 1 && syntax.IsStar(ref):
		name = name[:len(name)-1]
	case len(name) != 1:
		return nil
	default:
		if _, isItem := b.scope.WholeRow(name[0]); !isItem {
			return nil
		}
	}
	item, err := b.scope.Item(name)
	b.report.Check(err, ref.Location)
	fields, exists := b.readVisible(item.Fields, ref.Location), scalar.Bool(true)
	switch {
	case !item.Nullable:
	case item.Witness == nil:
		b.report.Fail(sqlerr.Unsupported("a whole row from this side of an outer join").At(ref.Location).
			WithHint("Compare one of its columns with = in the ON of a LEFT or RIGHT JOIN, or list its columns in json_build_object."))
	default:
		exists = scalar.Not(scalar.IsNull(b.Read(scope.Field{Value: item.Witness}, ref.Location).Expr))
	}
	return b.typer.JSONRow(fields, exists)
}
