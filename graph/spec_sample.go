package graph

import "fmt"

// Sample is TABLESAMPLE: it keeps each row by chance.
type Sample struct {
	stateless
	noExpressions
	passesInput
	Percent float64 `json:"Percent"`
	// Seed decides which rows are kept. Unless the sample is Repeatable, so does the seed of the query.
	Seed       uint64 `json:"Seed"`
	Repeatable bool   `json:"Repeatable"`
	// By lists the columns whose values decide a row's fate, so that a retraction is kept only if its row was.
	// With none, the position of the row's commit and its place in that commit decide.
	By []int `json:"By"`
}

// Kind implements Spec.
func (*Sample) Kind() string { return "Drop" }

// Describe implements Spec.
func (s *Sample) Describe(*Describer) string { return fmt.Sprintf("keep %g%%", s.Percent) }

// Renumber implements Spec.
func (s *Sample) Renumber(r Renumbering) Spec {
	return Edit(s, func(s *Sample) { s.By = r.input(0).columns(s.By) })
}
