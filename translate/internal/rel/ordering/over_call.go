package ordering

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
)

// Window is what follows OVER.
type Window struct {
	Partition []*expr.Expr
	Order     scalar.Order
	Frame     graph.Frame
}

var defaultFrame = graph.Frame{Unit: graph.Range, End: graph.FrameBound{Kind: graph.CurrentRow}}

// OverCall is a call with OVER.
type OverCall struct {
	Call *rel.Call
	Window
	Offset    int64  // as in graph.OverCall
	standsFor string // the clause that it implements, if it is not in the text
}

// Equal reports whether two calls compute the same.
func (c *OverCall) Equal(other *OverCall) bool {
	same := func(a, b graph.FrameBound) bool { return a.Kind == b.Kind && a.Offset.Identical(b.Offset) }
	return c.Call.Equal(other.Call) && c.sharesBox(other) && c.Offset == other.Offset &&
		c.Frame.Unit == other.Frame.Unit && same(c.Frame.Start, other.Frame.Start) && same(c.Frame.End, other.Frame.End)
}

// Rewrite replaces each expression that the call reads.
func (c *OverCall) Rewrite(with func(*expr.Expr) *expr.Expr) {
	c.Call.Args, c.Partition, c.Order = lists.Map(c.Call.Args, with), lists.Map(c.Partition, with), c.Order.Rewritten(with)
	if c.Call.Filter != nil {
		c.Call.Filter = with(c.Call.Filter)
	}
}

// sharesBox reports whether two calls have the same partitions and order, so that one box computes both.
func (c *OverCall) sharesBox(other *OverCall) bool {
	return slices.EqualFunc(c.Partition, other.Partition, (*expr.Expr).Equal) && c.Order.Equal(other.Order)
}

// dependsOnTies reports whether the results of a call depend on the order of rows that tie.
func (c *OverCall) dependsOnTies() bool {
	switch c.Call.Name {
	case "rank", "dense_rank", "percent_rank", "cume_dist":
		return false
	case "row_number", "ntile", "lag", "lead":
		return true
	}
	return c.Frame.Unit == graph.Rows
}

// needsNoLaterRow reports whether a call that is ordered by time has a row's result as soon as that row's turn comes.
func (c *OverCall) needsNoLaterRow() bool {
	switch name := c.Call.Name; {
	case len(c.Order) > 1 || name == "ntile":
		return false
	case name == "lag" || name == "lead":
		return c.Offset == 0 || c.Offset > 0 == (name == "lag")
	}
	return c.Call.Name == "row_number" || c.Frame.Unit == graph.Rows && c.Frame.End.Kind <= graph.CurrentRow
}
