package predicate

import (
	"strings"

	"aurora-sql/graph/expr"
)

// TakesLocks reports whether an expression takes or releases an advisory lock. It then has to be evaluated for just the rows
// that PostgreSQL would, even if nothing reads its value.
func TakesLocks(e *expr.Expr) bool {
	return e.Any(func(node *expr.Expr) bool {
		return node.Op == expr.Call && (strings.HasPrefix(node.Name, "pg_advisory_") || strings.HasPrefix(node.Name, "pg_try_advisory_"))
	})
}
