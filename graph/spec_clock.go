package graph

import (
	"slices"

	"aurora-sql/graph/expr"
)

// Clock keeps comparisons of rows with now() current. It adds a column of type timestamptz, holding an instant
// at which each comparison has the value that it has at present. The boxes after it read that column in place of
// now(), and so give a row the same result when it is retracted as when it was added.
//
// When a comparison may change, the box retracts the row and adds it with a later instant. It has no time columns.
type Clock struct {
	unbounded
	passesInput
	Comparisons []*expr.Expr `json:"Comparisons"`
}

// Kind implements Spec.
func (*Clock) Kind() string { return "Clock" }

// Describe implements Spec.
func (c *Clock) Describe(d *Describer) string { return list(d.exprs(c.Comparisons, d.Inputs[0])) }

// Expressions implements Spec.
func (c *Clock) Expressions() []*expr.Expr { return c.Comparisons }

// Narrow implements Spec. If no box reads the instant, there is no comparison to keep current.
func (c *Clock) Narrow(box *Box, wanted []int) (Spec, []int) {
	if !slices.Contains(wanted, len(box.Input(0).Columns)) {
		c = &Clock{}
	}
	return c, box.addedColumns()
}

// Renumber implements Spec.
func (c *Clock) Renumber(r Renumbering) Spec {
	return &Clock{Comparisons: r.input(0).exprs(c.Comparisons)}
}
