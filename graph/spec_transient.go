package graph

import "aurora-sql/internal/base/lists"

// Transient sends the rows of each train, and retracts them before the next train and at the end of the commit.
//
// It lets a stream look up a correlated subquery without being held. The subquery is computed from the Transient's
// rows, and is the right side of a lookup join. The left side gets the same trains, each after the Transient has.
type Transient struct {
	stateless
	noExpressions
	listsOutputs
	Keep []int `json:"Keep"` // the input column for each output
}

// Kind implements Spec.
func (*Transient) Kind() string { return "Transient" }

// Describe implements Spec.
func (*Transient) Describe(d *Describer) string {
	return list(d.Outputs) + " of the rows being looked up"
}

// Origins implements Spec.
func (t *Transient) Origins(_ *Box, column int) []Origin { return copied(t.Keep[column]) }

// Narrow implements Spec.
func (t *Transient) Narrow(_ *Box, wanted []int) (Spec, []int) {
	return &Transient{Keep: lists.Pick(t.Keep, wanted)}, wanted
}

// Renumber implements Spec.
func (t *Transient) Renumber(r Renumbering) Spec { return &Transient{Keep: r.input(0).columns(t.Keep)} }
