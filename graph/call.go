package graph

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// AggregateCall is one aggregate function, over input columns that already have the types that it takes.
type AggregateCall struct {
	Name     string     `json:"Name"`
	Args     []int      `json:"Args"` // none for count(*)
	Type     types.Type `json:"Type"`
	Distinct bool       `json:"Distinct"`
	Filter   int        `json:"Filter"`        // a boolean column, or None
	Order    []SortKey  `json:"Order"`         // ties go by arrival
	Fold     *Fold      `json:"Fold,omitzero"` // nil unless a user has defined the aggregate
	// NullOnOverflow makes a partial sum give NULL instead of failing. The box that uses the sum raises the error.
	NullOnOverflow bool `json:"NullOnOverflow,omitzero"`
	// Merges says that each row of a variance or a standard deviation stands for a group of values. Its Args are
	// their count, their sum, and the sum of their squares if they are exact or else their var_pop.
	Merges bool `json:"Merges,omitzero"`
}

// Fold is the body of a user's aggregate. Its expressions read the state as column 0, and the arguments after it.
type Fold struct {
	Initial train.Value `json:"Initial"`
	Step    *expr.Expr  `json:"Step"`
	Final   *expr.Expr  `json:"Final"`
	// Strict leaves out the rows that have a NULL argument. If Initial is NULL, the first argument of the
	// first other row takes its place.
	Strict bool `json:"Strict"`
	// TimeZone and Now are what the expressions run with.
	TimeZone string `json:"TimeZone"`
	Now      int64  `json:"Now"`
}

// groupCall gives the call that computes an output column, if the box groups rows and the column is not a key or a bound.
func (b *Box) groupCall(column int) (call AggregateCall, ok bool) {
	grouper, ok := b.Spec.(interface{ groupCalls() []AggregateCall })
	if !ok {
		return call, false
	}
	calls := grouper.groupCalls()
	if i := column - (len(b.Schema.Columns) - len(calls)); i >= 0 {
		return calls[i], true
	}
	return call, false
}

// narrowCalls drops the unwanted calls of a box that always sends so many fixed columns before them.
func narrowCalls(calls []AggregateCall, fixed int, wanted []int) (kept []AggregateCall, outputs []int) {
	outputs = lists.Range(0, fixed)
	_, wanted = below(wanted, fixed)
	for _, column := range wanted {
		kept, outputs = append(kept, calls[column-fixed]), append(outputs, column)
	}
	return kept, outputs
}

func (c AggregateCall) format(columns []string) string {
	arguments := words(keyword("DISTINCT", c.Distinct), list(lists.Pick(columns, c.Args)), formatOrder(c.Order, columns))
	if arguments == "" && c.Name == "count" {
		arguments = "*"
	}
	text := c.Name + "(" + arguments + ")"
	if c.Filter != None {
		text += " FILTER (WHERE " + columns[c.Filter] + ")"
	}
	return text
}

func formatCalls(calls []AggregateCall, columns []string) []string {
	return lists.Map(calls, func(call AggregateCall) string { return call.format(columns) })
}

func (d *Describer) groupBy(keys []int, calls []AggregateCall) string {
	return words(list(formatCalls(calls, d.Inputs[0])), clause("GROUP BY", d.columns(keys)))
}
