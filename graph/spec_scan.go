package graph

import (
	"encoding/json"

	"aurora-sql/internal/base/lists"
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

// Contents is what a Scan knows of the rows of a table or a materialized view. Only its key is stored, since a query
// that is restored from a checkpoint has read those rows already.
type Contents struct {
	Key []int `json:"Key"` // the stored columns by which the rows are ordered
	// Paths are ways to read only some of the rows. The Scan takes the one that has the fewest when it runs, or reads them all.
	Paths []*Path `json:"-"`
	// Order, unless it is nil, has the keys by which the Scan has to send its rows, whichever way it finds them.
	Order *Index `json:"-"`
	// Wanted is how many of the first rows in that order the query needs, or 0 for all.
	Wanted int64 `json:"-"`
	// Watched has the indexes that are UniqueWhenRead.
	Watched []*Index `json:"-"`
}

// UnmarshalJSON passes over the keys to seek, which a stored graph may have.
func (c *Contents) UnmarshalJSON(data []byte) error {
	type plain Contents
	return json.Unmarshal(data, (*plain)(c))
}

// Kind implements Spec.
func (*Scan) Kind() string { return "Scan" }

// Describe implements Spec.
func (s *Scan) Describe(d *Describer) string {
	text := d.Identifier(s.Name) + " (" + list(d.Outputs) + ")"
	switch {
	case s.Contents == nil && !d.Box.Schema.Endless:
		return "history." + text
	case s.Contents != nil && len(s.Contents.Paths) > 0:
		return text + ", " + describePaths(d, s)
	}
	return text
}

// Narrow implements Spec.
func (s *Scan) Narrow(_ *Box, wanted []int) (Spec, []int) {
	return Edit(s, func(s *Scan) { s.Columns = lists.Pick(s.Columns, wanted) }), wanted
}

// Renumber implements Spec.
func (s *Scan) Renumber(Renumbering) Spec { return s }
