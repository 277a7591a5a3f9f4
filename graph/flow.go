package graph

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/train"
)

// CommitTime is the number by which a Scan asks for the hidden column _time.
const CommitTime = -2

// Scan reads a stored relation: live if its schema is endless, else the rows that it has now.
type Scan struct {
	Stream  uint64 // its id in the catalog and the log
	Name    string
	Columns []int // the stored column for each output, or CommitTime
	// Contents is set for a table or a materialized view. Read live, it gives the rows that it has
	// when the query starts, and then its changes.
	Contents *Contents
}

// Contents is what a Scan knows of the rows of a table or a materialized view.
type Contents struct {
	Key []int // the stored columns by which they are found
	// Wanted has values for the first of those. Rows with other values need not be read.
	Wanted []*Want
}

// Want is the values that one column of a key may have: some constants, or else those that come to a
// Join in a column of its right input.
type Want struct {
	Values       []train.Value
	Join, Column int
}

// System reads one of the views that describe the server.
type System struct {
	Name    string // with its schema, as in aurora.queries
	Columns []int  // the view's column for each output
}

// KeptRows names the System box by which a replaced view reads the rows that it keeps from before.
const KeptRows = "the rows kept from before"

// GivesKeptRows is true of that box.
func (b *Box) GivesKeptRows() bool {
	system, ok := b.Spec.(*System)
	return ok && system.Name == KeptRows
}

// Values sends rows of expressions that refer to no column.
type Values struct {
	Rows [][]*expr.Expr
}

// Series sends the kept columns of each input row once for each row of some set-returning functions,
// whose columns are added. They advance in step, and give NULLs once they have run out.
type Series struct {
	Calls      []SeriesCall
	Keep       []int
	Ordinality bool // a further column numbers each row's repeats from 1
	KeepsAll   bool // a row for which they give nothing is sent once, with NULLs
}

// SeriesCall is a function of a Series. One with no name gives its argument, once.
type SeriesCall struct {
	Function string
	Args     []int
	Columns  []string // the function's names for them
}

// Values counts the columns of the calls.
func (s *Series) Values() (n int) {
	for _, call := range s.Calls {
		n += len(call.Columns)
	}
	return n
}

// The output ports of a Filter.
const (
	TruePort = iota
	FalsePort
)

// Filter routes rows by a predicate. Those for which it is NULL go to neither port.
type Filter struct {
	Predicate *expr.Expr
	Keep      []int // the input column for each output, so that those only tested are not copied
}

// Map computes a new row from each row. A time column can only be a bare input column.
type Map struct {
	Exprs []*expr.Expr
}

// Union merges inputs of the same types. Its watermarks are the least of those that have not ended.
type Union struct{}

// Shed is a Drop box that the shedder has put in. It is only ever shown: the engine keeps it outside the graph.
type Shed struct {
	Keep    float64 // the share of rows
	Windows bool    // it drops whole windows
	Value   int     // the column by which the least useful go first, or None
}

// Kind implements Spec.
func (*Shed) Kind() string { return "Drop" }

// Restream sends its input to several boxes.
type Restream struct{}

// Output is where the result leaves the graph.
type Output struct {
	Time int // the result's default time column, or None
	// Changes has the client sent _diff and _position after the box's columns, and Progress a row
	// for each position that is complete.
	Changes, Progress bool
}

// Kind implements Spec.
func (*Scan) Kind() string { return "Scan" }

// Kind implements Spec.
func (*System) Kind() string { return "Scan" }

// Kind implements Spec.
func (*Values) Kind() string { return "Values" }

// Kind implements Spec.
func (*Series) Kind() string { return "Series" }

// Kind implements Spec.
func (*Filter) Kind() string { return "Filter" }

// Kind implements Spec.
func (*Map) Kind() string { return "Map" }

// Kind implements Spec.
func (*Union) Kind() string { return "Union" }

// Kind implements Spec.
func (*Restream) Kind() string { return "Restream" }

// Kind implements Spec.
func (*Output) Kind() string { return "Output" }
