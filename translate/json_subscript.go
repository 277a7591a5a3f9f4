package translate

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/jsonb"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// jsonbPath reads the subscripts of a jsonb, and says whether the first is a number.
func (b binder) jsonbPath(subscripts []*pg.Node, location int32) (path *expr.Expr, startsWithIndex bool) {
	var steps []*expr.Expr
	for i, node := range subscripts {
		indices := node.GetAIndices()
		if indices == nil {
			b.fail(sqlerr.New(sqlerr.WrongObjectType, "type jsonb is not composite").At(location))
			break
		}
		if indices.IsSlice {
			if bounds := slices.DeleteFunc([]*pg.Node{indices.Uidx, indices.Lidx}, func(n *pg.Node) bool { return n == nil }); len(bounds) > 0 {
				location = locationOf(bounds[0])
			}
			b.fail(sqlerr.New(sqlerr.DatatypeMismatch, "jsonb subscript does not support slices").At(location))
			break
		}
		step := b.bind(indices.Uidx)
		isIndex := step.Type.Kind == types.Int2 || step.Type.Kind == types.Int4
		if !isIndex && !step.Type.IsString() && step.Type.Kind != types.Bpchar {
			b.fail(sqlerr.New(sqlerr.DatatypeMismatch, "subscript type %s is not supported", step.Type.Kind).At(step.location).
				WithHint("jsonb subscript must be coercible to either integer or text."))
		}
		steps, startsWithIndex = append(steps, b.coerce(step, types.Text.Type())), startsWithIndex || isIndex && i == 0
	}
	return expr.NewCall(expr.ArrayName, types.Text.Array().Type(), steps...), startsWithIndex
}

func (b binder) jsonbSubscript(value operand, subscripts []*pg.Node) *expr.Expr {
	path, _ := b.jsonbPath(subscripts, value.location)
	return b.apply("#>", value.Expr, path)
}

// jsonbAssignment is what SET column[subscript] = value makes of the old value of the column.
func (b binder) jsonbAssignment(old *expr.Expr, target *pg.ResTarget, value *expr.Expr) *expr.Expr {
	path, startsWithIndex := b.jsonbPath(target.Indirection, target.Location)
	empty := jsonb.EmptyObject
	if startsWithIndex {
		empty = jsonb.EmptyArray
	}
	return expr.NewCall(expr.JSONBAssignName, old.Type, expr.NewCoalesce(old, expr.NewConst(train.Value{Type: old.Type, Text: string(empty)})), path, value)
}
