package exec

import (
	"cmp"
	"fmt"
	"strings"

	"aurora-sql/internal/base/sqlerr"
)

// hint says how to make a view readable again.
func (f *rowFailure) hint() string {
	if f.lookedUp {
		return "A lookup is made only once. Mend what was looked up, and then drop this view and create it again. " +
			"ALTER MATERIALIZED VIEW … SET (on_error = 'skip') accepts what the lookup found."
	}
	return "Change or delete the row, or replace the view's query. ALTER MATERIALIZED VIEW … SET (on_error = 'skip') leaves such rows out."
}

// describe is the error for a failure in a view. A message may quote a value, so a role that may not
// read the row gets the message only if that never does.
func (f *rowFailure) describe(view string, mayRead bool) *sqlerr.Error {
	if f.message == "" || !mayRead && f.code != sqlerr.DivisionByZero && f.code != sqlerr.CardinalityViolation {
		return sqlerr.New(f.code, `a row of materialized view "%s" cannot be computed`, view)
	}
	err := sqlerr.New(f.code, "%s", f.message).WithWhere(`materialized view "%s"`, view)
	if mayRead {
		err.Detail = f.detailWithRow()
	}
	return err
}

func (f *rowFailure) detailWithRow() string {
	row := fmt.Sprintf("Failing row contains (%s).", f.values)
	if f.relation != "" {
		row = fmt.Sprintf(`Failing row of "%s" contains (%s).`, f.relation, f.stored)
	}
	return strings.TrimSpace(f.detail + " " + row)
}

func (c *Cursor) mayRead(relations []uint64) bool {
	return c.reader.MayRead != nil && c.reader.MayRead(relations)
}

func (c *Cursor) errFailingView(f *viewFailure) error {
	err := f.failure.describe(f.view.Name, c.mayRead(f.inputs))
	if f.until != never {
		return err.WithHint("The view had this row at position %d. Read it again from the present.", max(f.from, c.began.contents))
	}
	return err.WithHint("%s", f.failure.hint())
}

// checkViews fails if a view that the cursor reads is failing where the cursor begins.
func (c *Cursor) checkViews() error {
	if f := c.firstFailure(c.scans, c.began.contents, c.began.contents); f != nil {
		return c.errFailingView(f)
	}
	return nil
}

// soundUpTo lowers a position to the last before a view that the cursor follows fails, and gives the error that comes next.
func (c *Cursor) soundUpTo(limit int64) (int64, error) {
	f := c.firstFailure(c.live, min(max(c.done.Load(), c.began.contents), limit), limit)
	if f == nil {
		return limit, nil
	}
	return f.from - 1, c.errFailingView(f)
}

// holdOutput keeps back the rest of the commit's rows, since the failure may yet be taken back within it.
func (c *Cursor) holdOutput() error {
	if c.direct { // nothing is being taken back
		return c.showFailing(c.began.contents)
	}
	if c.silent || c.result.gathered != nil {
		return nil
	}
	c.result.held = true
	return c.result.gather()
}

// showFailing ends the cursor if a row fails, unless that is before the state from which its client goes on.
func (c *Cursor) showFailing(position int64) error {
	f := c.failing.example()
	if f == nil || position < c.sendFrom-1 {
		return nil
	}
	err := sqlerr.New(f.code, "%s", cmp.Or(f.message, "a row cannot be computed"))
	if f.message != "" && c.mayRead(c.scanned()) {
		err.Detail = f.detailWithRow()
	}
	if f.lookedUp {
		return err.WithHint("Mend what the row looked up, and start again without SINCE POSITION.")
	}
	return err.WithHint("Change or delete the row, or have the query avoid the error, and start again. A materialized view with on_error = 'skip' leaves such rows out.")
}
