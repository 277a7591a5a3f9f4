package graph

import "aurora-sql/internal/base/lists"

// AsOfJoin pairs each left row with the latest right row that matches it, ties going to the last to
// arrive. It always has a time bound, skips late rows, and passes on the left time columns.
type AsOfJoin struct {
	listsOutputs
	Match
	Outer bool  `json:"Outer"` // a left row with no match is sent too
	Keep  []int `json:"Keep"`  // as in a Join
}

// Kind implements Spec.
func (*AsOfJoin) Kind() string { return "Join" }

// Describe implements Spec.
func (j *AsOfJoin) Describe(d *Describer) string {
	return words("ASOF", keyword("LEFT", j.Outer), d.match(j.Match))
}

// Origins implements Spec.
func (j *AsOfJoin) Origins(box *Box, column int) []Origin {
	return []Origin{joinedOrigin(box, j.Keep[column])}
}

// Narrow implements Spec.
func (j *AsOfJoin) Narrow(_ *Box, wanted []int) (Spec, []int) {
	return Edit(j, func(j *AsOfJoin) { j.Keep = lists.Pick(j.Keep, wanted) }), wanted
}

// Renumber implements Spec.
func (j *AsOfJoin) Renumber(r Renumbering) Spec {
	return Edit(j, func(j *AsOfJoin) { j.Match, j.Keep = j.renumbered(r), r.joined().columns(j.Keep) })
}

// Horizon implements Spec.
func (j *AsOfJoin) Horizon(*Box) Horizon {
	if j.Bound.Low == NoLowerBound {
		return forever
	}
	return j.Bound.horizon()
}
