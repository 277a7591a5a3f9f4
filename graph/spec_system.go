package graph

import "aurora-sql/internal/base/lists"

// System reads one of the views that describe the server.
type System struct {
	source
	noExpressions
	Name    string `json:"Name"`    // with its schema, as in aurora.queries
	Columns []int  `json:"Columns"` // the view's column for each output
	// Sequence is set if it reads the row of a sequence instead.
	Sequence uint64 `json:"Sequence,omitempty"`
}

// KeptRows names the System box through which a replaced view reads the rows that it keeps from its old query.
const KeptRows = "the rows kept from before"

// GivesKeptRows reports whether a box is the System box named KeptRows.
func (b *Box) GivesKeptRows() bool {
	system, ok := b.Spec.(*System)
	return ok && system.Name == KeptRows
}

// Kind implements Spec.
func (*System) Kind() string { return "Scan" }

// Describe implements Spec.
func (s *System) Describe(d *Describer) string { return s.Name + " (" + list(d.Outputs) + ")" }

// Narrow implements Spec.
func (s *System) Narrow(_ *Box, wanted []int) (Spec, []int) {
	return Edit(s, func(s *System) { s.Columns = lists.Pick(s.Columns, wanted) }), wanted
}

// Renumber implements Spec.
func (s *System) Renumber(Renumbering) Spec { return s }
