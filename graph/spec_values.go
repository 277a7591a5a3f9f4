package graph

import (
	"fmt"
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
)

// Values sends rows of expressions that refer to no column.
type Values struct {
	source
	Rows [][]*expr.Expr `json:"Rows"`
}

// Kind implements Spec.
func (*Values) Kind() string { return "Values" }

// Describe implements Spec.
func (v *Values) Describe(d *Describer) string {
	return fmt.Sprintf("%d × (%s)", len(v.Rows), list(d.Outputs))
}

// Expressions implements Spec.
func (v *Values) Expressions() []*expr.Expr { return slices.Concat(v.Rows...) }

// Narrow implements Spec.
func (v *Values) Narrow(_ *Box, wanted []int) (Spec, []int) {
	narrowed := &Values{}
	for _, row := range v.Rows {
		narrowed.Rows = append(narrowed.Rows, lists.Pick(row, wanted))
	}
	return narrowed, wanted
}

// Renumber implements Spec.
func (v *Values) Renumber(Renumbering) Spec { return v }
