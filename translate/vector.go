package translate

import (
	"slices"
	"strings"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// An int2vector or an oidvector counts from 0, also once it is cast to an array, which the arrays here
// cannot. So that cast is refused when it runs, and the planner takes it out wherever it knows what to do instead.

// vectorUnder gives the vector of which an array is a cast, or nil.
func vectorUnder(e *expr.Expr) *expr.Expr {
	for (e.Op == expr.Cast || e.Op == expr.Assign) && e.Type.IsArray() {
		if e = e.Args[0]; e.Type.IsVector() {
			return e
		}
	}
	return nil
}

// fromOne makes an array that is cast from a vector count from 1. It leaves any other value as it is.
func fromOne(e *expr.Expr) *expr.Expr {
	switch vector := vectorUnder(e); vector {
	case nil:
		return e
	case e.Args[0]:
		return expr.NewCall(expr.VectorElementsName, e.Type, vector)
	}
	return &expr.Expr{Op: e.Op, Type: e.Type, Args: []*expr.Expr{fromOne(e.Args[0])}}
}

var (
	blindToBounds = strings.Fields(`@> <@ && unnest _pg_expandarray cardinality array_length array_ndims array_to_string
		array_to_json to_json to_jsonb`)
	takeVectors = []string{"array_lower", "array_upper", "generate_subscripts"}
)

// adaptToVectors rewrites a resolved call, if it has arrays that are cast from vectors.
func (t *translator) adaptToVectors(call *expr.Expr) *expr.Expr {
	isCast := func(e *expr.Expr) bool { return vectorUnder(e) != nil }
	if !slices.ContainsFunc(call.Args, isCast) {
		return call
	}
	overElements := expr.NewCall(call.Name, call.Type, mapped(call.Args, fromOne)...)
	switch {
	case slices.Contains(blindToBounds, call.Name), isComparison(call) && isCast(call.Args[0]) && isCast(call.Args[1]):
		return overElements
	case call.Name == "array_position" && len(call.Args) == 2:
		return t.apply("-", overElements, expr.NewConst(train.Int(types.Int4, 1)))
	case slices.Contains(takeVectors, call.Name) && len(call.Args) == 2:
		return expr.NewCall(call.Name, call.Type, vectorUnder(call.Args[0]), call.Args[1])
	}
	return call
}
