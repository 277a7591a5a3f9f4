package translate

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Shorthands for building and examining expressions.

func null(t types.Type) *expr.Expr { return expr.NewConst(train.Null(t)) }

func boolean(value bool) *expr.Expr { return expr.NewConst(train.Bool(value)) }

func bigint(value int64) *expr.Expr { return expr.NewConst(train.Int(types.Int8, value)) }

func not(e *expr.Expr) *expr.Expr { return expr.NewTest(expr.Not, e) }

func isNull(e *expr.Expr) *expr.Expr { return expr.NewTest(expr.IsNull, e) }

func allOf(tests ...*expr.Expr) *expr.Expr { return junction(expr.And, tests) }

func anyOf(tests ...*expr.Expr) *expr.Expr { return junction(expr.Or, tests) }

func junction(op expr.Op, tests []*expr.Expr) *expr.Expr {
	switch len(tests) {
	case 0:
		return boolean(op == expr.And)
	case 1:
		return tests[0]
	}
	return expr.NewTest(op, tests...)
}

func isComparison(e *expr.Expr) bool {
	return e.Op == expr.Call && slices.Contains([]string{"<", "<=", "=", "<>", ">=", ">"}, e.Name)
}

func isVolatile(e *expr.Expr) bool { return builtin.VolatilityOf(e) == builtin.Volatile }

// isFixed reports whether an expression has the same value whenever it is evaluated.
func isFixed(e *expr.Expr) bool {
	return namesNoColumn(e) && builtin.VolatilityOf(e) == builtin.Immutable
}

func namesNoColumn(e *expr.Expr) bool {
	return !e.Any(func(node *expr.Expr) bool { return node.Op == expr.Column })
}
