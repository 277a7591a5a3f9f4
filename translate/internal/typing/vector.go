package typing

import (
	"slices"
	"strings"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/translate/internal/scalar"
)

// The subscripts of an int2vector or an oidvector start at 0, and in PostgreSQL still do after a cast to an
// array. Our arrays always start at 1, so that cast fails if it is ever run. The functions here remove it
// wherever the call around it can be restated without it.

// VectorUnder gives the vector of which an array is a cast, or nil.
func VectorUnder(e *expr.Expr) *expr.Expr {
	for (e.Op == expr.Cast || e.Op == expr.Assign) && e.Type.IsArray() {
		if e = e.Args[0]; e.Type.IsVector() {
			return e
		}
	}
	return nil
}

// OneBased replaces an array that is cast from a vector by an ordinary array of its elements. It leaves any other value as it is.
func OneBased(e *expr.Expr) *expr.Expr {
	switch vector := VectorUnder(e); vector {
	case nil:
		return e
	case e.Args[0]:
		return expr.NewCall(expr.VectorElementsName, e.Type, vector)
	}
	return &expr.Expr{Op: e.Op, Type: e.Type, Args: []*expr.Expr{OneBased(e.Args[0])}}
}

var (
	ignoreLowerBound = strings.Fields(`@> <@ && unnest _pg_expandarray cardinality array_length array_ndims array_to_string
		array_to_json to_json to_jsonb`)
	takeVectors = []string{"array_lower", "array_upper", "generate_subscripts"}
)

// adaptToVectors rewrites a resolved call, if it has arrays that are cast from vectors.
func (t *Typer) adaptToVectors(call *expr.Expr) *expr.Expr {
	isCast := func(e *expr.Expr) bool { return VectorUnder(e) != nil }
	if !slices.ContainsFunc(call.Args, isCast) {
		return call
	}
	overElements := expr.NewCall(call.Name, call.Type, lists.Map(call.Args, OneBased)...)
	switch {
	case slices.Contains(ignoreLowerBound, call.Name), scalar.IsComparison(call) && isCast(call.Args[0]) && isCast(call.Args[1]):
		return overElements
	case call.Name == "array_position" && len(call.Args) == 2:
		return t.Apply("-", overElements, scalar.Integer(1))
	case slices.Contains(takeVectors, call.Name) && len(call.Args) == 2:
		return expr.NewCall(call.Name, call.Type, VectorUnder(call.Args[0]), call.Args[1])
	}
	return call
}

// ForClient is OneBased for a column of a query's result, where no subscript can follow. It covers the arrays whose elements
// have been converted, as in proargtypes::regtype[], since the vector itself could not be shown in their place.
func ForClient(e *expr.Expr) *expr.Expr {
	switch vector := VectorUnder(e); {
	case vector != nil && e.Type.Kind != vector.Type.AsArray():
		return OneBased(e)
	case vector == nil && e.Type.IsArray() && (e.Op == expr.Cast || e.Op == expr.Coalesce || e.Op == expr.Case):
		return &expr.Expr{Op: e.Op, Type: e.Type, Args: lists.Map(e.Args, ForClient)}
	}
	return e
}
