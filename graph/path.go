package graph

import (
	"fmt"
	"slices"
	"strings"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
)

// Path is a way for a Scan to find, through an index, all the rows that matter to the boxes after it. It may find
// others too, so those boxes still test each row.
type Path struct {
	Index *Index
	// Cases are alternatives: every row that matters is within one of them.
	Cases []Case
	// Probes narrow the cases further.
	Probes []Probe
	// Ordered says that the rows come in the Scan's Order if the index is read forward, or else Backward.
	Ordered, Backward bool
	// Tests are those from which the cases come, over the stored columns. They are for EXPLAIN.
	Tests []*expr.Expr
}

// Case has a set of values for each key of an index.
type Case []Spans

// Spans is a set of encoded values, as ranges that ascend and do not overlap. Nil stands for all values, so the empty
// set is empty but not nil.
type Spans []Span

// Span is the strings of bytes from From up to, but without, To. An empty To is past them all. Package keys has the encoding.
type Span struct {
	From, To string
	// IsValue says that From is a whole value, and that the span is the keys which begin with it.
	IsValue bool
}

// Probe restricts a key of an index by the values that an expression has for the rows on the right input of a Join.
type Probe struct {
	Key        int    // its place among those of the index
	Op         string // the key has to be =, <, <=, > or >= one of the values
	NullsMatch bool
	Join       *Box
	Value      *expr.Expr
}

// describe names the index, and says which part of it is read.
func (p *Path) describe(d *Describer, scan *Scan) string {
	if p.Index.Clustered && d.Box.Schema.Endless {
		return "by key"
	}
	format := func(e *expr.Expr) string {
		return d.expr(e.Renumber(func(slot int) int { return slices.Index(scan.Columns, slot) }), d.Outputs)
	}
	var bounds []string
	if len(p.Tests) > 0 {
		bounds = append(bounds, format(expr.Conjoin(p.Tests)))
	}
	for _, probe := range p.Probes {
		bounds = append(bounds, fmt.Sprintf("%s %s a value of #%d", format(p.Index.Keys[probe.Key].Value), probe.Op, probe.Join.Inputs[Right].Box.ID))
	}
	text := "by index"
	if p.Index.Clustered {
		text = "by key"
	}
	if p.Index.Name != "" {
		text += " " + d.Identifier(p.Index.Name)
	}
	if len(bounds) > 0 {
		text += " (" + strings.Join(bounds, " AND ") + ")"
	}
	return words(text, keyword("in order", p.Ordered && !p.Backward), keyword("in reverse order", p.Ordered && p.Backward))
}

func describePaths(d *Describer, scan *Scan) string {
	return strings.Join(lists.Map(scan.Contents.Paths, func(p *Path) string { return p.describe(d, scan) }), " or ")
}
