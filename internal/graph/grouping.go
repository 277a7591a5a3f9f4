package graph

import "aurora-sql/internal/types"

// AggregateCall is one aggregate function over input columns that have its declared kinds.
type AggregateCall struct {
	Name     string
	Args     []int // none for count(*)
	Type     types.Type
	Distinct bool
	Filter   int       // a boolean column, or None
	Order    []SortKey // ties go by arrival
}

// Aggregate groups all its input. It sends the keys, then the calls. With no keys it sends exactly
// one row, and with no calls it is DISTINCT. It has no time columns.
type Aggregate struct {
	Keys  []int
	Calls []AggregateCall
}

// Kind implements Spec.
func (*Aggregate) Kind() string { return "Aggregate" }
