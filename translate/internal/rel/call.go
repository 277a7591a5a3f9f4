package rel

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/scalar"
)

// Call is the call of an aggregate or a window function.
type Call struct {
	ID       int // of the column that holds its result
	Name     string
	Args     []*expr.Expr
	Distinct bool
	Filter   *expr.Expr // or nil
	Order    scalar.Order
	Direct   []*expr.Expr // the arguments that must have one value for a whole group
	Location int32
	// Routine and Fold are set for a user's aggregate.
	Routine *catalog.Relation
	Fold    *graph.Fold
}

// NewCall makes a call that is not in the text.
func (cs *Columns) NewCall(name string, result types.Type, args ...*expr.Expr) *Call {
	return &Call{ID: cs.NewOf(name, result, args...), Name: name, Args: args, Location: diag.Nowhere}
}

// NewCount makes a call of count(*) that is not in the text. The filter may be nil.
func (cs *Columns) NewCount(filter *expr.Expr) *Call {
	count := cs.NewCall("count", types.Int8.Type())
	count.Filter = filter
	return count
}

// Inputs lists what the call reads of each row.
func (c *Call) Inputs() []*expr.Expr {
	list := slices.Concat(c.Args, c.Order.Values())
	if c.Filter != nil {
		list = append(list, c.Filter)
	}
	return list
}

// Rewritten is a copy of the call with its inputs replaced.
func (c *Call) Rewritten(with func(*expr.Expr) *expr.Expr) *Call {
	copied := *c
	if copied.Args, copied.Order = lists.Map(c.Args, with), c.Order.Rewritten(with); c.Filter != nil {
		copied.Filter = with(c.Filter)
	}
	return &copied
}

// Equal reports whether two calls compute the same.
func (c *Call) Equal(other *Call) bool {
	return c.Name == other.Name && c.Routine == other.Routine && c.Distinct == other.Distinct && len(c.Args) == len(other.Args) &&
		c.Order.Equal(other.Order) && slices.EqualFunc(c.Inputs(), other.Inputs(), (*expr.Expr).Equal)
}

// CallInputs lists what some calls read of each row.
func CallInputs(calls []*Call) []*expr.Expr {
	return slices.Concat(lists.Map(calls, (*Call).Inputs)...)
}

// CallIDs lists the columns that hold the results of some calls.
func CallIDs(calls []*Call) []int { return lists.Map(calls, func(c *Call) int { return c.ID }) }
