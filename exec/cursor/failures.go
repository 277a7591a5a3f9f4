package cursor

import (
	"cmp"

	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/sqlerr"
)

func (c *Cursor) mayRead(relations []uint64) bool {
	return c.reader.MayRead != nil && c.reader.MayRead(relations)
}

// checkViews fails if a view that the cursor reads is failing where the cursor begins, or a table is stale there.
func (c *Cursor) checkViews() error {
	if f := c.pipeline.Scans.FirstFailure(c.pipeline.Status.Inputs(), c.pipeline.Progress.Began().Contents, c.pipeline.Progress.Began().Contents); f != nil {
		return c.errFailingView(f)
	}
	return c.pipeline.Status.Inputs().Stale(c.pipeline.Progress.Began().Contents)
}

// soundUpTo lowers a position to the last before a view that the cursor follows fails, and gives the error that comes next.
func (c *Cursor) soundUpTo(limit int64) (int64, error) {
	f := c.pipeline.Scans.FirstFailure(c.pipeline.Status.Live(), min(max(c.pipeline.Progress.Done(), c.pipeline.Progress.Began().Contents), limit), limit)
	if f == nil {
		return limit, c.pipeline.Status.Live().Stopped(limit)
	}
	return f.From - 1, c.errFailingView(f)
}

func (c *Cursor) errFailingView(f *stream.ViewFailure) error {
	err := f.Row.ViewError(f.View.Name, c.mayRead(f.Inputs))
	if !f.IsOpen() {
		return err.WithHint("The view had this row at position %d. Read it again from the present.", max(f.From, c.pipeline.Progress.Began().Contents))
	}
	return err.WithHint("%s", f.Row.ViewHint())
}

// failIfRowFails ends the cursor if one of its own rows fails at a position, unless that is before the state from
// which its client goes on.
func (c *Cursor) failIfRowFails(position int64) error {
	f := c.pipeline.Status.Failing().Example()
	if f == nil || position < c.pipeline.Progress.SendFrom()-1 {
		return nil
	}
	err := sqlerr.New(f.Code, "%s", cmp.Or(f.Message, "a row cannot be computed"))
	if f.Message != "" && c.mayRead(c.pipeline.Status.Inputs().IDs()) {
		err.Detail = f.DetailWithRow()
	}
	if f.LookedUp {
		return err.WithHint("Mend what the row looked up, and start again without SINCE POSITION.")
	}
	return err.WithHint("Change or delete the row, or have the query avoid the error, and start again. A materialized view with on_error = 'skip' leaves such rows out.")
}

func (c *Cursor) warnOfSkippedRow(cause error) {
	if !c.warnedOfError {
		c.warnedOfError = true
		failure := sqlerr.From(cause)
		c.reader.Warn(sqlerr.New(failure.Code, "a row was skipped: %s", failure.Message).
			WithHint("The query goes on. This row and any others that fail are listed in aurora.rejects."))
	}
}
