// Package rel adds boxes to a graph, and knows no syntax. It has the relations and columns that all the
// planners share, and the boxes that need no planning: scans, maps, filters and unions.
//
// While a statement is translated every column has an id, and expressions refer to ids. They are turned
// into positions only as each box is added.
package rel

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
)

// Relation is the output of a box, with an id for each column.
type Relation struct {
	Port graph.Port
	IDs  []int
	Time int // the id of the default time column, or graph.None
	// Outer lists the ids that belong to an enclosing query. The relation is then the union of one result
	// for each combination of their values, and every box must keep those results apart.
	Outer []int
	// Labels is set if tumble() or hop() has repeated the rows for their windows.
	Labels *Labels
}

// Box is the box that sends the rows.
func (r Relation) Box() *graph.Box { return r.Port.Box }

// Endless reports whether rows keep coming for as long as the query runs.
func (r Relation) Endless() bool { return r.Box().Schema.Endless }

// Retracts reports whether rows may be retracted.
func (r Relation) Retracts() bool { return r.Box().Schema.Retracts }

// IsAppendOnly reports whether the relation is endless, and its rows are final.
func (r Relation) IsAppendOnly() bool { return r.Endless() && !r.Retracts() }

// IsOneEmptyRow reports whether the relation is that of a SELECT without FROM.
func (r Relation) IsOneEmptyRow() bool {
	values, ok := r.Box().Spec.(*graph.Values)
	return ok && len(values.Rows) == 1 && len(r.IDs) == 0
}

// Position gives the place of a column on the arc, or graph.None.
func (r Relation) Position(id int) int { return slices.Index(r.IDs, id) }

// Positions is Position for several columns.
func (r Relation) Positions(ids []int) []int { return lists.Map(ids, r.Position) }

// Has reports whether the relation has a column.
func (r Relation) Has(id int) bool { return slices.Contains(r.IDs, id) }

// HasAll reports whether the relation has all of some columns.
func (r Relation) HasAll(ids []int) bool { return lists.IsSubset(ids, r.IDs) }

// CanCompute reports whether the relation has all the columns that some expressions read.
func (r Relation) CanCompute(exprs ...*expr.Expr) bool { return r.HasAll(scalar.ColumnsIn(exprs...)) }

// Own lists the ids that do not belong to an enclosing query.
func (r Relation) Own() []int { return lists.Without(r.IDs, r.Outer) }

// IsTime reports whether a column is a time column of the arc: one that has a watermark.
func (r Relation) IsTime(id int) bool {
	at := r.Position(id)
	return at >= 0 && r.Box().Schema.Columns[at].IsTime
}

// IsTimeRef reports whether an expression is a bare time column.
func (r Relation) IsTimeRef(e *expr.Expr) bool { return e.Op == expr.Column && r.IsTime(e.Index) }

// Times lists the ids of the time columns.
func (r Relation) Times() []int { return lists.Pick(r.IDs, r.Box().Schema.TimeColumns()) }

// FollowsTime reports whether an order begins with a time column, ascending.
func (r Relation) FollowsTime(order scalar.Order) bool {
	return len(order) > 0 && !order[0].Descending && r.IsTimeRef(order[0].Value)
}

// Localize turns an expression over ids into one over the positions on the arc.
func (r Relation) Localize(e *expr.Expr) *expr.Expr { return e.Renumber(r.Position) }

// Localize turns an expression over ids into one over the positions in a row that has the given columns.
func Localize(e *expr.Expr, row []int) *expr.Expr { return Relation{IDs: row}.Localize(e) }

// CanBeTime reports whether a column of a kind can be a time column.
func CanBeTime(kind types.Kind) bool { return kind.IsTimestamp() || kind.IsInteger() }

// Computed is a relation that has a column for each of some expressions.
type Computed struct {
	Relation
	IDOf map[*expr.Expr]int
}

// ID gives the column that holds an expression.
func (c Computed) ID(e *expr.Expr) int { return c.IDOf[e] }

// At gives the position of the column that holds an expression.
func (c Computed) At(e *expr.Expr) int { return c.Position(c.IDOf[e]) }

// Replace gives a reference to the column that holds an expression, so that it is not evaluated twice.
// It leaves any other expression as it is.
func (c Computed) Replace(e *expr.Expr) *expr.Expr {
	if id, ok := c.IDOf[e]; ok {
		return expr.NewColumn(id, e.Type)
	}
	return e
}

// SortKeys restates an order, whose expressions have been computed, over positions.
func (c Computed) SortKeys(order scalar.Order) []graph.SortKey {
	return lists.Map(order, func(term scalar.SortTerm) graph.SortKey {
		return graph.SortKey{Column: c.At(term.Value), Descending: term.Descending, NullsFirst: term.NullsFirst}
	})
}
