package graph

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// AggregateCall is one aggregate function over input columns that have its declared kinds.
type AggregateCall struct {
	Name     string
	Args     []int // none for count(*)
	Type     types.Type
	Distinct bool
	Filter   int       // a boolean column, or None
	Order    []SortKey // ties go by arrival
	Fold     *Fold     `json:",omitzero"` // nil unless a user has defined the aggregate
	// NullOnOverflow has a partial sum give NULL instead of failing. The error is for those who use it to raise.
	NullOnOverflow bool `json:",omitzero"`
	// Merges says that each row of a variance or a standard deviation stands for a group of values. Its Args are
	// their count, their sum, and the sum of their squares if they are exact or else their var_pop.
	Merges bool `json:",omitzero"`
}

// Fold is a user's aggregate. Its expressions read the state as column 0, and the arguments after it.
type Fold struct {
	Initial     train.Value
	Step, Final *expr.Expr
	// Strict leaves out the rows that have a NULL argument. If Initial is NULL, the first argument of the
	// first other row takes its place.
	Strict bool
	// TimeZone and Now are what the expressions run with.
	TimeZone string
	Now      int64
}

// Aggregate groups all its input. It sends the keys, then the calls. With no keys it sends exactly
// one row, and with no calls it is DISTINCT. It has no time columns.
type Aggregate struct {
	Keys  []int
	Calls []AggregateCall
}

// Kind implements Spec.
func (*Aggregate) Kind() string { return "Aggregate" }
