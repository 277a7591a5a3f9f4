package bind

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
)

// array reads ARRAY[…].
func (o operators) array(node *pg.A_ArrayExpr) *expr.Expr {
	if len(node.Elements) == 0 {
		return o.report.Invalid(sqlerr.New(sqlerr.IndeterminateDatatype, "cannot determine type of empty array").At(node.Location).
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[]."))
	}
	elements, common := o.typer.Unify("ARRAY", o.elements(node)...)
	return expr.NewCall(expr.ArrayName, common.Array(), elements...)
}

// castArray reads ARRAY[…]::type[], whose elements need have no type in common.
func (o operators) castArray(node *pg.A_ArrayExpr, to types.Type) *expr.Expr {
	if len(node.Elements) == 0 {
		return expr.NewConst(train.Value{Type: to})
	}
	return expr.NewCall(expr.ArrayName, to, lists.Map(o.elements(node), func(element scalar.Operand) *expr.Expr {
		return o.typer.Cast(element, to.Element(), element.Location)
	})...)
}

func (o operators) elements(node *pg.A_ArrayExpr) []scalar.Operand {
	return lists.Map(node.Elements, func(node *pg.Node) scalar.Operand {
		element := o.operands.Bind(node)
		if element.Type.IsArray() {
			return scalar.Synthetic(o.report.Invalid(array.ErrDimensions.At(element.Location)))
		}
		return element
	})
}
