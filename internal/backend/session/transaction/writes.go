package transaction

import (
	"context"

	"aurora-sql/exec/table"
	exectxn "aurora-sql/exec/transaction"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/base/sqlerr"
)

// Writes returns where the transaction's rows go, and opens that on first use.
func (m *Manager) Writes() *exectxn.Transaction {
	t := m.Current()
	if t.writes == nil {
		t.writes = m.db.Executor().Begin(!t.InBlock())
		t.writes.Role = m.settings.Current().Identity.Current
		t.linkWritesToDDL()
	}
	t.writes.Retriable = t.retriable
	return t.writes
}

// HasWrites reports whether the transaction may have uncommitted rows.
func (m *Manager) HasWrites() bool { return m.current != nil && m.current.writes != nil }

// RunWrite runs a statement that writes rows, unless the transaction is read-only. If the statement is a
// whole transaction and conflicts with another that is about to end, it waits for that one and runs again.
func (m *Manager) RunWrite(ctx context.Context, verb string, write func() error) error {
	t := m.Current()
	if err := t.CheckWritable(verb); err != nil {
		return err
	}
	t.retriable = t.writes == nil && !t.InBlock() && t.mode.Isolation != settings.RepeatableRead
	defer func() { t.retriable = false }()
	for {
		err := write()
		if err == nil || !t.retriable {
			return err
		}
		wait, transient := table.IsTransient(err)
		if !transient {
			return err
		}
		t.abortWrites()
		if err := wait(ctx); err != nil {
			return err
		}
	}
}

// EndMessage marks the end of a client's message. A transaction's views show only the writes of the current one.
func (m *Manager) EndMessage() {
	if m.HasWrites() {
		m.current.writes.EndMessage()
	}
}

// CommitSoFar commits the rows and the DDL so far, and leaves the transaction open.
func (m *Manager) CommitSoFar(ctx context.Context) error {
	disorder, err := m.CommitSoFarQuietly(ctx)
	for _, d := range disorder {
		m.ReportDisorder(d)
	}
	return err
}

// CommitSoFarQuietly is CommitSoFar for a caller that chooses when to call ReportDisorder.
func (m *Manager) CommitSoFarQuietly(ctx context.Context) ([]exectxn.Disorder, error) {
	t := m.Current()
	writes, ddl := t.writes, m.Staged()
	t.writes, t.ddl = nil, nil
	switch {
	case ddl != nil:
		return ddl.Commit(ctx, m.Caller(), writes)
	case writes != nil:
		return writes.Commit(m.settings.Current().SynchronousCommit)
	}
	return nil, nil
}

// ReportDisorder tells the client of committed rows that were late or dated too far ahead, and of those that the commit ignored.
func (m *Manager) ReportDisorder(d exectxn.Disorder) {
	if d.Duplicates > 0 {
		m.notices.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `the commit ignored %s of stream "%s"`, frontend.CountRows(d.Duplicates), d.Stream.Name).
			WithDetail("Another row with the same unique_key came first."))
	}
	if d.Late > 0 {
		m.notices.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `%s arrived behind the watermark of stream "%s"`, frontend.CountRows(d.Late), d.Stream.Name).
			WithDetail("Late rows are stored, but windows that have closed skip them.").
			WithHint("Give the stream a slack as long as its rows can be out of order."))
	}
	switch {
	case d.Ahead == 0:
	case d.Stream.TimeKind().IsInteger():
		m.notices.Warn(sqlerr.New(sqlerr.Warning, `%s of stream "%s" dated too far ahead of its watermark`, frontend.CountRows(d.Ahead), d.Stream.Name).
			WithDetail("Such rows are stored, but do not move the watermark.").
			WithHint("Check the writer's unit of time. If the gap is real, cross it with ADVANCE STREAM, or give the stream a longer max_ahead."))
	default:
		m.notices.Warn(sqlerr.New(sqlerr.Warning, `%s of stream "%s" dated too far ahead of the server's clock`, frontend.CountRows(d.Ahead), d.Stream.Name).
			WithDetail("Such rows are stored, but do not move the watermark.").
			WithHint("Check the writer's clock and time zone, or give the stream a longer max_ahead."))
	}
}
