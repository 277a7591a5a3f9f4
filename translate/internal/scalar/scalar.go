// Package scalar has shorthands for building and examining expressions, and the forms in which
// expressions pass between the parts of the translator.
package scalar

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Null is the NULL of a type.
func Null(t types.Type) *expr.Expr { return expr.NewConst(train.Null(t)) }

// Bool is a boolean constant.
func Bool(value bool) *expr.Expr { return expr.NewConst(train.Bool(value)) }

// Integer is a constant of type integer.
func Integer(value int64) *expr.Expr { return expr.NewConst(train.Int(types.Int4, value)) }

// Bigint is a constant of type bigint.
func Bigint(value int64) *expr.Expr { return expr.NewConst(train.Int(types.Int8, value)) }

// Not negates a condition.
func Not(e *expr.Expr) *expr.Expr { return expr.NewTest(expr.Not, e) }

// NotIf negates a condition if negate is set.
func NotIf(e *expr.Expr, negate bool) *expr.Expr {
	if negate {
		return Not(e)
	}
	return e
}

// IsNull is the test e IS NULL.
func IsNull(e *expr.Expr) *expr.Expr { return expr.NewTest(expr.IsNull, e) }

// AllOf is the AND of any number of conditions.
func AllOf(tests ...*expr.Expr) *expr.Expr { return junction(expr.And, tests) }

// AnyOf is the OR of any number of conditions.
func AnyOf(tests ...*expr.Expr) *expr.Expr { return junction(expr.Or, tests) }

func junction(op expr.Op, tests []*expr.Expr) *expr.Expr {
	switch len(tests) {
	case 0:
		return Bool(op == expr.And)
	case 1:
		return tests[0]
	}
	return expr.NewTest(op, tests...)
}

// IsComparison reports whether an expression applies one of the six comparison operators.
func IsComparison(e *expr.Expr) bool { return e.Op == expr.Call && IsComparisonOperator(e.Name) }

// IsComparisonOperator reports whether a name is that of one of the six comparison operators.
func IsComparisonOperator(name string) bool {
	return slices.Contains([]string{"<", "<=", "=", "<>", ">=", ">"}, name)
}

// IsVolatile reports whether an expression may have another value each time that it is evaluated.
func IsVolatile(e *expr.Expr) bool { return builtin.VolatilityOf(e) == builtin.Volatile }

// IsFixed reports whether an expression has the same value whenever it is evaluated.
func IsFixed(e *expr.Expr) bool {
	return ReadsNoColumn(e) && builtin.VolatilityOf(e) == builtin.Immutable
}

// ReadsNoColumn reports whether an expression is independent of the row.
func ReadsNoColumn(e *expr.Expr) bool {
	return !e.Any(func(node *expr.Expr) bool { return node.Op == expr.Column })
}

// ColumnsIn lists the columns that expressions read, each once.
func ColumnsIn(exprs ...*expr.Expr) []int {
	var ids []int
	for _, e := range exprs {
		e.EachColumn(func(id int) {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		})
	}
	return ids
}

// ParamsToColumns turns parameter $1 into column 0, and so on.
func ParamsToColumns(e *expr.Expr) *expr.Expr {
	return e.Replace(func(node *expr.Expr) *expr.Expr {
		if node.Op != expr.Param {
			return nil
		}
		return expr.NewColumn(node.Index, node.Type)
	})
}

// Size counts the nodes of an expression.
func Size(e *expr.Expr) (nodes int) {
	e.Any(func(*expr.Expr) bool { nodes++; return false })
	return nodes
}

// Height counts the nodes on the longest path through an expression.
func Height(e *expr.Expr) (height int) {
	for _, arg := range e.Args {
		height = max(height, Height(arg))
	}
	return height + 1
}
