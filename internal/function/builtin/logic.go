package builtin

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

// AtMostOneRow names the function that checks the number of rows of a subquery used as an expression.
const AtMostOneRow = "at_most_one_row"

var errManyRows = sqlerr.New(sqlerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")

func atMostOneRow(rows int64) (int64, error) {
	if rows > 1 {
		return 0, errManyRows
	}
	return truth(true), nil
}

func logicFunctions() []function {
	return []function{
		def(AtMostOneRow, types.Bool, unary(atMostOneRow), types.Int8),
		def("num_nulls", types.Int4, countArguments(true), AnyKind).variadic().nonStrict(),
		def("num_nonnulls", types.Int4, countArguments(false), AnyKind).variadic().nonStrict(),
	}
}

// testOf returns the function for a node that is not a Call, but evaluates all its arguments as a Call does.
func testOf(e *expr.Expr) (f function, ok bool) {
	switch e.Op {
	case expr.Not:
		return function{implementation: kernel(negate)}, true
	case expr.IsNull:
		return function{implementation: countArguments(true)}.nonStrict(), true
	case expr.IsDistinct:
		return function{implementation: distinct(orderOf(e.Args[0].Type))}.nonStrict(), true
	case expr.In:
		return function{implementation: orderOf(e.Args[0].Type).membership()}.nonStrict(), true
	}
	return function{}, false
}

func negate(c *Call) {
	values, mask := argument[int64](c, 0)
	out := Resize[int64](c.out, c.rows)
	for row := range out {
		out[row] = values[row&mask] ^ 1
	}
}

// countArguments counts those that are NULL, or those that are not.
//
//go:noinline
func countArguments(null bool) kernel {
	return func(c *Call) {
		out := Resize[int64](c.out, c.rows)
		clear(out)
		for _, arg := range c.args {
			nulls, mask := arg.Nulls, arg.Mask()
			for row := range out {
				out[row] += truth(nulls.Has(row&mask) == null)
			}
		}
	}
}

// distinct is <>, corrected in the rows that have a NULL.
func distinct(o order) kernel {
	differ := o.comparison(less | greater)
	return func(c *Call) {
		a, b := c.args[0], c.args[1]
		a.AddNullsTo(&c.out.Nulls, c.rows)
		b.AddNullsTo(&c.out.Nulls, c.rows)
		differ(c)
		if c.out.MayHaveNulls() {
			for row := range c.rows {
				if c.skips(row) {
					c.out.Ints[row] = truth(a.NullAt(row) != b.NullAt(row))
				}
			}
			c.out.Nulls = c.out.Nulls[:0]
		}
	}
}
