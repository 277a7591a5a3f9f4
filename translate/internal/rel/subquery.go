package rel

import "aurora-sql/graph/expr"

// SubqueryKind says what an expression asks of a subquery.
type SubqueryKind uint8

// The kinds of subquery. ALL is the negation of an ANY.
const (
	ValueSubquery SubqueryKind = iota
	ExistsSubquery
	AnySubquery
)

// Subquery is a subquery in an expression. It stands there as a column, which is joined to whichever
// relation the expression turns out to be evaluated over.
type Subquery struct {
	Kind SubqueryKind
	Rows Relation
	// Test, of an AnySubquery, compares the Operands with a row. It reads them under the ids in Slots.
	Test     *expr.Expr
	Operands []*expr.Expr
	Slots    []int
	// Calls are the aggregates over the rows that a ValueSubquery stands for.
	Calls []*Call
	// NullIsFalse says that the expression does not tell NULL from false.
	NullIsFalse bool
	// Required says that the rows for which it is not true will be dropped.
	Required bool
	Location int32
}

// Supplier adds to a relation the columns that it lacks. Any box may be the first to need the result of a
// subquery, or a column of an enclosing query, and it takes joins and aggregates to supply those. So the
// Builder and the planners reach package decorrelate, which is built on them, through this interface.
type Supplier interface {
	// Supply adds the columns that some expressions read.
	Supply(in Relation, exprs ...*expr.Expr) Relation
	// Correlate repeats a relation for each value of those among some columns of enclosing queries that it lacks.
	Correlate(in Relation, ids []int) Relation
	// Domains gives those values without joining them: one relation for each source of the columns.
	Domains(in Relation, ids []int) []Relation
}
