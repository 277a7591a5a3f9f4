package graph

import (
	"math"

	"aurora-sql/graph/expr"
)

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

// Mirrored is the type of the same join with its sides exchanged.
func (t JoinType) Mirrored() JoinType {
	return [...]JoinType{InnerJoin, RightJoin, LeftJoin, FullJoin}[t]
}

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

// KeepsUnmatched reports whether the rows of a side are sent even without a match.
func (j *Join) KeepsUnmatched(side int) bool {
	return j.Type == FullJoin || j.Type == [...]JoinType{Left: LeftJoin, Right: RightJoin}[side]
}

// ResampleJoin sends each left row once, followed by the calls over the right rows that match it.
// It always has a time bound.
type ResampleJoin struct {
	Match
	// The calls' columns are numbered within Arguments, if there are any, and else within the right input.
	// With Arguments, ties in a call's Order go by the right time before they go by arrival.
	Calls     []AggregateCall
	Arguments []*expr.Expr // over the left columns followed by the right ones
}

// NoLowerBound is the Low of an AsOfJoin that looks back without limit.
const NoLowerBound = -math.MaxInt64

// AsOfJoin pairs each left row with the latest right row that matches it, ties going to the last to
// arrive. It always has a time bound, skips late rows, and passes on the left time columns.
type AsOfJoin struct {
	Match
	Outer bool  // a left row with no match is sent too
	Keep  []int // as in a Join
}

// Kind implements Spec.
func (*Join) Kind() string { return "Join" }

// Kind implements Spec.
func (*ResampleJoin) Kind() string { return "Resample" }

// Kind implements Spec.
func (*AsOfJoin) Kind() string { return "Join" }
