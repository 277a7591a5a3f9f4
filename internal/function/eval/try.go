package eval

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

// compileTry gives its argument a list of failures of its own, and turns those into NULLs.
func (c *compiler) compileTry(e *expr.Expr, in *scope) (*operand, error) {
	p, out := c.program, train.NewVector(e.Type)
	var failures []RowError
	var failed train.Bitmap
	swap := func() { p.failures, p.failed, failures, failed = failures, failed, p.failures, p.failed }
	c.emit(func(int) {
		failures, failed = failures[:0], failed[:0]
		swap()
	})
	// Results from inside the Try must not be reused outside it, where their errors have to be raised.
	value, err := c.compile(e.Args[0], newScope(in, in.skip))
	if err != nil {
		return nil, err
	}
	value = c.asColumn(value, e.Type)
	c.emit(func(int) {
		swap()
		shareValues(out, value.Vector)
		out.Nulls.AddAll(failed)
		for _, failure := range failures {
			// Cancellation and lack of memory are not errors of the row, so they are still raised.
			if code := sqlerr.From(failure.Err).Code; code.IsIntervention() || code == sqlerr.OutOfMemory {
				p.fail(failure.Row, failure.Err)
			}
		}
	})
	return &operand{Vector: out}, nil
}
