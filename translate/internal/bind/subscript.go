package bind

import (
	"cmp"
	"math"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
	"aurora-sql/translate/internal/typing"
)

// subscript reads a[i] and a[i:j], of an array, a vector or a jsonb.
func (o operators) subscript(list scalar.Operand, steps []*pg.Node) *expr.Expr {
	indices := steps[0].GetAIndices()
	switch {
	case list.Type.Kind == types.JSONB:
		path, _ := o.jsonbPath(steps, list.Location)
		return o.typer.Apply("#>", list.Expr, path)
	case (list.Type.IsVector() || typing.VectorUnder(list.Expr) != nil) && len(steps) == 1:
		return o.subscriptVector(list, indices)
	case list.Type.Kind == types.Name && len(steps) == 1 && !indices.IsSlice:
		return o.subscriptName(list, indices)
	case !list.Type.IsArray():
		return o.report.Invalid(sqlerr.New(sqlerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting",
			list.Type.Bare()).At(list.Location))
	case len(steps) > 1:
		return o.report.Invalid(array.ErrDimensions.At(list.Location))
	case indices.IsSlice:
		return expr.NewCall(expr.SliceName, list.Type, list.Expr, o.index(indices.Lidx, 1), o.index(indices.Uidx, math.MaxInt32))
	}
	return expr.NewCall(expr.SubscriptName, list.Type.Element(), list.Expr, o.index(indices.Uidx, 0))
}

// subscriptName reads a character of a name. They count from 0.
func (o operators) subscriptName(name scalar.Operand, indices *pg.A_Indices) *expr.Expr {
	one := scalar.Integer(1)
	letter := expr.NewCall("substr", types.Text.Type(), o.typer.Coerce(name, types.Text.Type()), o.typer.Apply("+", o.index(indices.Uidx, 0), one), one)
	return o.typer.Cast(scalar.Operand{Expr: letter, Location: name.Location}, types.Char.Type(), name.Location)
}

// subscriptVector reads the subscripts of an int2vector or an oidvector, which count from 0.
func (o operators) subscriptVector(vector scalar.Operand, indices *pg.A_Indices) *expr.Expr {
	list := typing.OneBased(o.typer.Coerce(vector, vector.Type.AsArray().Type()))
	index := func(node *pg.Node, omitted int64) *expr.Expr {
		return o.typer.Apply("+", o.index(node, omitted), scalar.Integer(1))
	}
	if indices.IsSlice {
		return expr.NewCall(expr.SliceName, list.Type, list, index(indices.Lidx, 0), index(indices.Uidx, math.MaxInt32-1))
	}
	return expr.NewCall(expr.SubscriptName, list.Type.Element(), list, index(indices.Uidx, 0))
}

func (o operators) index(node *pg.Node, omitted int64) *expr.Expr {
	if node == nil {
		return scalar.Integer(omitted)
	}
	return o.require(node, types.Int4, "an array subscript")
}

// jsonbPath reads the subscripts of a jsonb as an array of text, and says whether the first is a number.
func (o operators) jsonbPath(subscripts []*pg.Node, location int32) (path *expr.Expr, startsWithIndex bool) {
	var steps []*expr.Expr
	for i, node := range subscripts {
		indices := node.GetAIndices()
		if indices == nil {
			o.report.Fail(sqlerr.New(sqlerr.WrongObjectType, "type jsonb is not composite").At(location))
			break
		}
		if indices.IsSlice {
			if bound := cmp.Or(indices.Uidx, indices.Lidx); bound != nil {
				location = syntax.Location(bound)
			}
			o.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, "jsonb subscript does not support slices").At(location))
			break
		}
		step := o.operands.Bind(indices.Uidx)
		isIndex := step.Type.Kind == types.Int2 || step.Type.Kind == types.Int4
		if !isIndex && !step.Type.IsString() && step.Type.Kind != types.Bpchar {
			o.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, "subscript type %s is not supported", step.Type.Kind).At(step.Location).
				WithHint("jsonb subscript must be coercible to either integer or text."))
		}
		steps, startsWithIndex = append(steps, o.typer.Coerce(step, types.Text.Type())), startsWithIndex || isIndex && i == 0
	}
	return expr.NewCall(expr.ArrayName, types.Text.Array().Type(), steps...), startsWithIndex
}

// AssignJSONB gives what SET column[subscript] = value makes of the old value of a jsonb column.
func (b Binder) AssignJSONB(old *expr.Expr, target *pg.ResTarget, value *expr.Expr) *expr.Expr {
	path, startsWithIndex := b.operators().jsonbPath(target.Indirection, target.Location)
	empty := jsonb.EmptyObject
	if startsWithIndex {
		empty = jsonb.EmptyArray
	}
	return expr.NewCall(expr.JSONBAssignName, old.Type, expr.NewCoalesce(old, expr.NewConst(train.Value{Type: old.Type, Text: string(empty)})), path, value)
}
