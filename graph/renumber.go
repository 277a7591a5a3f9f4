package graph

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
)

// Renumbering gives new numbers to the input columns of a box, after the optimizer has removed some.
type Renumbering struct {
	To func(port, column int) int
	// A join numbers the columns of its two inputs as one list, so the width of the left input matters.
	OldLeftWidth, NewLeftWidth int
}

// input renumbers the columns of one input.
func (r Renumbering) input(port int) numbering {
	return func(column int) int { return r.To(port, column) }
}

// joined renumbers places among the left columns followed by the right ones.
func (r Renumbering) joined() numbering {
	return func(place int) int {
		if place < r.OldLeftWidth {
			return r.To(Left, place)
		}
		return r.NewLeftWidth + r.To(Right, place-r.OldLeftWidth)
	}
}

// numbering gives the new number of a column. Its methods copy what they renumber.
type numbering func(column int) int

func (n numbering) columns(columns []int) []int { return lists.Map(columns, n) }

func (n numbering) optional(column int) int {
	if column == None {
		return None
	}
	return n(column)
}

func (n numbering) expr(e *expr.Expr) *expr.Expr {
	if e == nil {
		return nil
	}
	return e.Renumber(n)
}

func (n numbering) exprs(exprs []*expr.Expr) []*expr.Expr { return lists.Map(exprs, n.expr) }

func (n numbering) order(keys []SortKey) []SortKey {
	return lists.Map(keys, func(key SortKey) SortKey {
		key.Column = n(key.Column)
		return key
	})
}

func (n numbering) call(call AggregateCall) AggregateCall {
	call.Args, call.Order, call.Filter = n.columns(call.Args), n.order(call.Order), n.optional(call.Filter)
	return call
}

func (n numbering) calls(calls []AggregateCall) []AggregateCall { return lists.Map(calls, n.call) }
