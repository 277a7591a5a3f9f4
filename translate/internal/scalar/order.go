package scalar

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
)

// SortTerm is one term of an ORDER BY.
type SortTerm struct {
	Value                  *expr.Expr
	Descending, NullsFirst bool
}

// Equal reports whether two terms sort by the same expression in the same way.
func (s SortTerm) Equal(other SortTerm) bool {
	return s.Descending == other.Descending && s.NullsFirst == other.NullsFirst && s.Value.Equal(other.Value)
}

// Order is the terms of an ORDER BY.
type Order []SortTerm

// Values lists the expressions that are sorted by.
func (o Order) Values() []*expr.Expr {
	return lists.Map(o, func(term SortTerm) *expr.Expr { return term.Value })
}

// Equal reports whether two orders have the same terms.
func (o Order) Equal(other Order) bool { return slices.EqualFunc(o, other, SortTerm.Equal) }

// Rewritten is a copy of the order with each expression replaced.
func (o Order) Rewritten(with func(*expr.Expr) *expr.Expr) Order {
	return lists.Map(o, func(term SortTerm) SortTerm {
		term.Value = with(term.Value)
		return term
	})
}
