package rewrite

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
)

// Shorthands for building expressions, and for lists.

var (
	bigint  = types.Int8.Type()
	numeric = types.Numeric.Type()
	float8  = types.Float8.Type()
)

func literal(text string, kind types.Kind) *expr.Expr {
	return cast(expr.NewConst(train.Text(text)), kind.Type())
}

func cast(e *expr.Expr, to types.Type) *expr.Expr {
	if e.Type == to {
		return e
	}
	return &expr.Expr{Op: expr.Cast, Type: to, Args: []*expr.Expr{e}}
}

func isNotNull(e *expr.Expr) *expr.Expr { return scalar.Not(scalar.IsNull(e)) }

func isPositive(count *expr.Expr) *expr.Expr {
	return expr.NewCall(">", types.Bool.Type(), count, scalar.Bigint(0))
}

func all[T any](list []T, test func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !test(item) })
}
