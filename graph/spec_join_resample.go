package graph

import (
	"slices"

	"aurora-sql/graph/expr"
)

// ResampleJoin sends each left row once, followed by the calls over the right rows that match it.
// It always has a time bound.
type ResampleJoin struct {
	passesInput
	Match
	// The calls' columns are numbered within Arguments, if there are any, and else within the right input.
	// With Arguments, ties in a call's Order go by the right time before they go by arrival.
	Calls     []AggregateCall `json:"Calls"`
	Arguments []*expr.Expr    `json:"Arguments"` // over the left columns followed by the right ones
}

// Kind implements Spec.
func (*ResampleJoin) Kind() string { return "Resample" }

// Describe implements Spec.
func (j *ResampleJoin) Describe(d *Describer) string {
	columns := d.Inputs[Right]
	if len(j.Arguments) > 0 {
		columns = d.exprs(j.Arguments, slices.Concat(d.sides()))
	}
	return words(list(formatCalls(j.Calls, columns)), d.match(j.Match))
}

// Expressions implements Spec.
func (j *ResampleJoin) Expressions() []*expr.Expr {
	return append(j.Match.Expressions(), j.Arguments...)
}

// PassesOn implements Spec.
func (*ResampleJoin) PassesOn(port int) bool { return port == Left }

// Renumber implements Spec.
func (j *ResampleJoin) Renumber(r Renumbering) Spec {
	return Edit(j, func(j *ResampleJoin) {
		if j.Match, j.Arguments = j.renumbered(r), r.joined().exprs(j.Arguments); len(j.Arguments) == 0 {
			j.Calls = r.input(Right).calls(j.Calls)
		}
	})
}

// Horizon implements Spec.
func (j *ResampleJoin) Horizon(*Box) Horizon { return j.Bound.horizon() }
