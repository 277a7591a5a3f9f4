package graph

import "aurora-sql/internal/expr"

// The input ports of a join.
const (
	Left = iota
	Right
)

// JoinType says which sides' unmatched rows are sent.
type JoinType uint8

// The types of join.
const (
	InnerJoin JoinType = iota
	LeftJoin
	RightJoin
	FullJoin
)

// JoinKey equates two columns of one layout.
type JoinKey struct {
	Left, Right int
	NullsMatch  bool // IS NOT DISTINCT FROM
}

// TimeBound demands Low <= right time - left time <= High.
type TimeBound struct {
	Left, Right int // time columns
	Low, High   int64
}

// Match says which pairs of rows belong together: those that satisfy all of it.
type Match struct {
	Keys  []JoinKey
	Bound *TimeBound // or nil
	Other *expr.Expr // over the left columns followed by the right ones, or nil
}

// Join pairs the rows of two inputs.
//
// With a time bound it skips late rows, frees its state as the watermarks pass, and passes on the
// time columns of both sides. Without one it sees every row and holds each until the other input
// ends. It then has time columns only if just one side is endless, and the other side's unmatched
// rows are not wanted: that other side is read first, so nothing is held back.
type Join struct {
	Type JoinType
	// Lookup says that the right input, which retracts, is only consulted: each left row is joined to
	// what it holds then, and is not kept. The join is inner or left, and has the left's time columns.
	Lookup bool
	Match
	Keep []int // for each output, its place among the left columns followed by the right ones
}

// ResampleJoin sends each left row once, followed by the calls over the right rows that match it.
// It always has a time bound. The calls' columns are numbered within the right input.
type ResampleJoin struct {
	Match
	Calls []AggregateCall
}

// Kind implements Spec.
func (*Join) Kind() string { return "Join" }

// Kind implements Spec.
func (*ResampleJoin) Kind() string { return "Resample" }
