package graph

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
)

// Map computes a new row from each row. Only a bare input column can stay a time column.
type Map struct {
	stateless
	listsOutputs
	Exprs []*expr.Expr `json:"Exprs"`
}

// Kind implements Spec.
func (*Map) Kind() string { return "Map" }

// Describe implements Spec.
func (m *Map) Describe(d *Describer) string {
	items := d.exprs(m.Exprs, d.Inputs[0])
	for i, name := range d.Outputs {
		if items[i] != name {
			items[i] += " AS " + name
		}
	}
	return list(items)
}

// Origins implements Spec.
func (m *Map) Origins(_ *Box, column int) []Origin {
	if e := m.Exprs[column]; e.Op == expr.Column {
		return copied(e.Index)
	}
	return nil
}

// Expressions implements Spec.
func (m *Map) Expressions() []*expr.Expr { return m.Exprs }

// Narrow implements Spec.
func (m *Map) Narrow(_ *Box, wanted []int) (Spec, []int) {
	return &Map{Exprs: lists.Pick(m.Exprs, wanted)}, wanted
}

// Renumber implements Spec.
func (m *Map) Renumber(r Renumbering) Spec { return &Map{Exprs: r.input(0).exprs(m.Exprs)} }
