package graph

import "aurora-sql/internal/base/lists"

// JoinType says which sides' unmatched rows are sent.
type JoinType uint8

// The types of join. Their numbers are stored.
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

// Join pairs the rows of two inputs.
//
// With a time bound it skips late rows, frees its state as the watermarks pass, and passes on the
// time columns of both sides. Without one it sees every row and holds each until the other input
// ends. It then has time columns only if just one side is endless, and the other side's unmatched
// rows are not wanted: that other side is read first, so nothing is held back.
type Join struct {
	listsOutputs
	Type JoinType `json:"Type"`
	// Lookup says that the right input, which retracts, is only consulted: each left row is joined to the rows
	// that are there when it arrives, and is not kept. The join is inner or left, and has the left's time columns.
	Lookup bool `json:"Lookup"`
	Match
	Keep []int `json:"Keep"` // for each output, its place among the left columns followed by the right ones
}

// KeepsUnmatched reports whether the rows of a side are sent even without a match.
func (j *Join) KeepsUnmatched(side int) bool {
	return j.Type == FullJoin || j.Type == [...]JoinType{Left: LeftJoin, Right: RightJoin}[side]
}

// Kind implements Spec.
func (*Join) Kind() string { return "Join" }

// Describe implements Spec.
func (j *Join) Describe(d *Describer) string {
	return words([...]string{"INNER", "LEFT", "RIGHT", "FULL"}[j.Type], keyword("LOOKUP", j.Lookup), d.match(j.Match))
}

// Origins implements Spec. A join with a time bound holds each row until the other side's watermark is past
// all that the row can match, and its own watermark cannot pass a row that it holds.
func (j *Join) Origins(box *Box, column int) []Origin {
	own := joinedOrigin(box, j.Keep[column])
	switch {
	case j.Bound == nil:
		return []Origin{own}
	case own.Port == Left:
		return []Origin{own, {Port: Right, Column: j.Bound.Right, Lag: j.Bound.High}}
	}
	return []Origin{own, {Port: Left, Column: j.Bound.Left, Lag: -j.Bound.Low}}
}

// Narrow implements Spec.
func (j *Join) Narrow(_ *Box, wanted []int) (Spec, []int) {
	return Edit(j, func(j *Join) { j.Keep = lists.Pick(j.Keep, wanted) }), wanted
}

// Renumber implements Spec.
func (j *Join) Renumber(r Renumbering) Spec {
	return Edit(j, func(j *Join) { j.Match, j.Keep = j.renumbered(r), r.joined().columns(j.Keep) })
}

// Horizon implements Spec. A lookup, or a join to a finite input, holds no row of the stream.
func (j *Join) Horizon(box *Box) Horizon {
	if j.Bound != nil {
		return j.Bound.horizon()
	}
	hasFiniteSide := !box.Input(Left).Endless || !box.Input(Right).Endless
	return Horizon{Bounded: j.Lookup || hasFiniteSide && !box.Schema.Retracts}
}
