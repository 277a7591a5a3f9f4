package translate

import (
	"math"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// arrayElements reads what is between the brackets of ARRAY[…].
func (b binder) arrayElements(node *pg.A_ArrayExpr) []operand {
	return mapped(node.Elements, func(element *pg.Node) operand {
		o := b.bind(element)
		if o.Type.IsArray() {
			return unwritten(b.invalid(array.ErrDimensions.At(o.location)))
		}
		return o
	})
}

func (b binder) arrayConstructor(node *pg.A_ArrayExpr) *expr.Expr {
	if len(node.Elements) == 0 {
		return b.invalid(sqlerr.New(sqlerr.IndeterminateDatatype, "cannot determine type of empty array").At(node.Location).
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[]."))
	}
	elements, common := b.unify("ARRAY", b.arrayElements(node))
	return expr.NewCall(expr.ArrayName, common.Array(), elements...)
}

// castConstructor is ARRAY[…]::type[], whose elements need have no type in common.
func (b binder) castConstructor(node *pg.A_ArrayExpr, to types.Type) *expr.Expr {
	if len(node.Elements) == 0 {
		return expr.NewConst(train.Value{Type: to})
	}
	return expr.NewCall(expr.ArrayName, to, mapped(b.arrayElements(node), func(o operand) *expr.Expr {
		return b.cast(o, to.Element(), o.location)
	})...)
}

// subscript reads a[i] and a[i:j].
func (b binder) subscript(list operand, steps []*pg.Node) *expr.Expr {
	indices := steps[0].GetAIndices()
	switch {
	case list.Type.Kind == types.JSONB:
		return b.jsonbSubscript(list, steps)
	case indices == nil:
		return b.invalid(sqlerr.New(sqlerr.WrongObjectType, "type %s is not composite", list.Type.Kind).At(list.location))
	case (list.Type.IsVector() || vectorUnder(list.Expr) != nil) && len(steps) == 1:
		return b.subscriptVector(list, indices)
	case !list.Type.IsArray():
		return b.invalid(sqlerr.New(sqlerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting",
			list.Type.Kind).At(list.location))
	case len(steps) > 1:
		return b.invalid(array.ErrDimensions.At(list.location))
	case indices.IsSlice:
		return expr.NewCall(expr.SliceName, list.Type, list.Expr, b.arrayIndex(indices.Lidx, 1), b.arrayIndex(indices.Uidx, math.MaxInt32))
	}
	return expr.NewCall(expr.SubscriptName, list.Type.Element(), list.Expr, b.arrayIndex(indices.Uidx, 0))
}

// subscriptVector reads the subscripts of an int2vector or an oidvector, which count from 0.
func (b binder) subscriptVector(vector operand, indices *pg.A_Indices) *expr.Expr {
	list := fromOne(b.coerce(vector, vector.Type.AsArray().Type()))
	index := func(node *pg.Node, omitted int64) *expr.Expr {
		return b.apply("+", b.arrayIndex(node, omitted), b.arrayIndex(nil, 1))
	}
	if indices.IsSlice {
		return expr.NewCall(expr.SliceName, list.Type, list, index(indices.Lidx, 0), index(indices.Uidx, math.MaxInt32-1))
	}
	return expr.NewCall(expr.SubscriptName, list.Type.Element(), list, index(indices.Uidx, 0))
}

func (b binder) arrayIndex(node *pg.Node, omitted int64) *expr.Expr {
	if node == nil {
		return expr.NewConst(train.Int(types.Int4, omitted))
	}
	return b.demand(b.bind(node), types.Int4, "an array subscript")
}

// quantified is ANY or ALL over an array.
func (b binder) quantified(op string, e *pg.A_Expr) *expr.Expr {
	value, list, all := b.bind(e.Lexpr), b.bind(e.Rexpr), e.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL
	if list.Type.IsVector() {
		list.Expr = b.coerce(list, list.Type.AsArray().Type())
	}
	if !list.Type.IsArray() && list.Type.Kind != types.Unknown {
		return b.invalid(sqlerr.New(sqlerr.WrongObjectType, "op ANY/ALL (array) requires array on right side").At(e.Location))
	}
	signature, err := builtin.ResolveOperator(op, []types.Type{value.Type, list.Type.Element()})
	switch {
	case err != nil:
		b.check(err, e.Location)
		return boolean(false)
	case signature.Result.Kind != types.Bool:
		return b.invalid(sqlerr.New(sqlerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean").At(e.Location))
	case signature.Args[1].IsArray():
		return b.invalid(sqlerr.New(sqlerr.UndefinedObject, "could not find array type for data type %s", signature.Args[1].Kind).At(e.Location))
	}
	left, right := b.coerce(value, signature.Args[0]), fromOne(b.coerce(list, signature.Args[1].Array()))
	if members := b.constantElements(right); len(members) > 0 && (op == "=" && !all || op == "<>" && all) {
		// IN searches its constants, where ANY would try each.
		if first := members[0].Type.Kind; left.Type.Kind == first || left.Type.IsInteger() && first.IsInteger() {
			args, _ := b.unify("IN", mapped(append([]*expr.Expr{left}, members...), unwritten))
			return negated(expr.NewTest(expr.In, args...), all)
		}
	}
	return expr.NewCall(expr.Quantified(signature.Name, all), signature.Result, left, right)
}

// constantElements lists those of an array that is known before the query runs.
func (t *translator) constantElements(list *expr.Expr) []*expr.Expr {
	readsRow := list.Any(func(node *expr.Expr) bool { return node.Op == expr.Column })
	if readsRow || builtin.VolatilityOf(list) != builtin.Immutable {
		return nil
	}
	value, known, err := t.fold(list)
	if !known || err != nil || value.Null {
		return nil
	}
	elements := train.NewVector(list.Type.Element())
	array.Unpack(elements, []byte(value.Text))
	return mapped(upTo(elements.Len()), func(i int) *expr.Expr { return expr.NewConst(elements.Value(i)) })
}
