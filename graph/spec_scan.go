package graph

import (
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/train"
)

// CommitTime is the number by which a Scan asks for the hidden column _time.
const CommitTime = -2

// RowID is the one by which a Scan of history asks for the numbers that identify a stream's rows.
const RowID = -3

// Scan reads a stored relation. If its schema is endless it reads live, and otherwise it reads the rows that are there now.
type Scan struct {
	source
	noExpressions
	Stream  uint64 `json:"Stream"` // the relation's id in the catalog and the log
	Name    string `json:"Name"`
	Columns []int  `json:"Columns"` // the stored column for each output, or CommitTime or RowID
	// Contents is set for a table or a materialized view. A live scan of one sends the rows that it has
	// when the query starts, and then its changes.
	Contents *Contents `json:"Contents"`
}

// Contents is what a Scan knows of the rows of a table or a materialized view.
type Contents struct {
	Key []int `json:"Key"` // the stored columns by which the rows are indexed
	// Wanted has the values to look for in the first columns of the key. Rows with other values need not be read.
	Wanted []*Want `json:"Wanted"`
}

// Want is the values to look for in one column of a key. They are either constants, or the values that
// arrive in a column of the right input of a Join.
type Want struct {
	Values []train.Value `json:"Values"`
	Join   int           `json:"Join"` // the id of that box
	Column int           `json:"Column"`
}

// Kind implements Spec.
func (*Scan) Kind() string { return "Scan" }

// Describe implements Spec.
func (s *Scan) Describe(d *Describer) string {
	text := d.Identifier(s.Name) + " (" + list(d.Outputs) + ")"
	switch {
	case s.Contents == nil && !d.Box.Schema.Endless:
		return "history." + text
	case s.Contents != nil && len(s.Contents.Wanted) > 0:
		return text + ", by key"
	}
	return text
}

// Narrow implements Spec.
func (s *Scan) Narrow(_ *Box, wanted []int) (Spec, []int) {
	return Edit(s, func(s *Scan) { s.Columns = lists.Pick(s.Columns, wanted) }), wanted
}

// Renumber implements Spec.
func (s *Scan) Renumber(Renumbering) Spec { return s }
