package transaction

import (
	"context"
	"errors"

	"aurora-sql/catalog"
	"aurora-sql/exec/table"
	exectxn "aurora-sql/exec/transaction"
	"aurora-sql/exec/unique"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/base/sqlerr"
)

// Writes returns where the transaction's rows go, and opens that on first use.
func (m *Manager) Writes() *exectxn.Transaction {
	t := m.Current()
	if t.writes == nil {
		t.writes = m.db.Executor().BeginWith(m.locks)
		t.writes.Role, t.writes.Watch = m.settings.Current().Identity.Current, m.constraints.Watch
		t.linkWritesToDDL()
	}
	t.writes.Retriable, t.writes.Snapshot, t.writes.Zone = t.retriable, t.snapshot.Position, m.settings.Current().Zone
	return t.writes
}

// HasWrites reports whether the transaction may have uncommitted rows.
func (m *Manager) HasWrites() bool { return m.current != nil && m.current.writes != nil }

// RunWrite runs a statement that writes rows, unless CheckWritableTo refuses. If the statement has to start over, it is
// undone, and the error is ErrStalePlan. It keeps its locks, so the same row cannot stop it twice.
func (m *Manager) RunWrite(ctx context.Context, verb string, target *catalog.Relation, write func() error) error {
	return m.undoIfStale(func() error { return m.RunInsert(ctx, verb, target, write) })
}

func (m *Manager) undoIfStale(write func() error) error {
	t := m.Current()
	var start exectxn.Savepoint
	hadWrites := t.writes != nil
	if hadWrites {
		start = t.writes.Savepoint()
	}
	switch err := write(); {
	case !errors.Is(err, table.ErrMoved) && !errors.Is(err, ErrStalePlan):
		return err
	case hadWrites:
		t.writes.RollbackTo(start)
	default:
		t.abortWrites()
	}
	return ErrStalePlan
}

// RunInsert is RunWrite for a statement that can be found stale only before its first row, and so needs no savepoint. One that is a
// whole transaction also starts over if another is about to commit the same unique_key of a stream, once that has.
func (m *Manager) RunInsert(ctx context.Context, verb string, target *catalog.Relation, write func() error) error {
	t, mark := m.Current(), m.locks.Mark()
	if err := t.CheckWritableTo(verb, target); err != nil {
		return err
	}
	t.retriable = t.writes == nil && !t.InBlock() && t.mode.Isolation != settings.RepeatableRead
	err := m.endStatement(ctx, write())
	t.retriable = false
	busy, isBusy := errors.AsType[unique.Busy](err)
	if !isBusy {
		return err
	}
	t.abortWrites()
	m.locks.ReleaseTo(mark) // no deadlock can be seen through this wait
	select {
	case <-busy.Over:
		return ErrStalePlan
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// EndMessage marks the end of a client's message. A transaction's views show only the writes of the current one.
func (m *Manager) EndMessage() {
	if m.HasWrites() {
		m.current.writes.EndMessage()
	}
}

// CommitSoFar commits the rows and the DDL so far, releases the locks, and leaves the transaction open.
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
	if t.writes != nil {
		if err := m.constraints.BeforeCommit(ctx); err != nil {
			t.abortWrites()
			return nil, err
		}
	}
	if err := m.applyOnCommit(ctx); err != nil {
		return nil, err
	}
	writes, ddl := t.writes, m.Staged()
	t.writes, t.ddl = nil, nil
	defer m.locks.ReleaseTo(0)
	switch {
	case ddl != nil:
		return ddl.Commit(ctx, m.Caller(), writes)
	case writes != nil && len(writes.Erasing()) > 0: // it replaces queries, as DDL does
		writes.Definitions = nil // any are of DDL that was rolled back, and lack what others have created since
		return m.db.Begin(m.locks).Commit(ctx, m.Caller(), writes)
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
