package transaction

import (
	"context"
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/exec/lock"
	"aurora-sql/internal/backend/activity"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/sqlfront"
)

// Portals is told when a transaction or a savepoint ends, so that it can close the portals that end with it.
// depth is the number of savepoints that precede the one named.
type Portals interface {
	Committed()
	RolledBack()
	Released(depth int)
	RolledBackTo(depth int)
}

// Manager runs the transactions of one session, one at a time.
type Manager struct {
	db          *database.Database
	clock       clock.Clock
	settings    *settings.State
	notices     *frontend.Notices
	statistics  *activity.Statistics
	portals     Portals
	constraints Constraints
	locks       *lock.Holder

	current    *Transaction // nil between transactions
	tempSchema string       // the name of the session's own
	path       resolvedPath // the last that Path has given
}

// NewManager returns a manager with no transaction in progress. SetPortals and SetConstraints must be called before one begins.
func NewManager(db *database.Database, clk clock.Clock, state *settings.State, notices *frontend.Notices, statistics *activity.Statistics,
	locks *lock.Holder,
) *Manager {
	locks.Timeout = func() time.Duration { return state.Current().LockTimeout }
	return &Manager{db: db, clock: clk, settings: state, notices: notices, statistics: statistics, tempSchema: db.NewTempSchema(), locks: locks}
}

// SetPortals connects the session's portals, which are made after the manager because they consult it.
func (m *Manager) SetPortals(portals Portals) { m.portals = portals }

// Begin starts an implicit transaction, unless one is in progress.
func (m *Manager) Begin() {
	if m.current == nil {
		m.current = &Transaction{
			started: datetime.FromTime(m.clock.Now()), mode: m.settings.Current().DefaultMode, settingsBefore: m.settings.Savepoint(),
		}
	}
}

// Current returns the transaction in progress. It calls Begin if there is none.
func (m *Manager) Current() *Transaction {
	m.Begin()
	return m.current
}

// InProgress reports whether there is a transaction, explicit or implicit.
func (m *Manager) InProgress() bool { return m.current != nil }

// Status is a session's transaction status, as its client sees it.
type Status uint8

// The statuses. An implicit transaction counts as Idle.
const (
	Idle Status = iota
	InBlock
	Failed
)

// Status returns the session's transaction status.
func (m *Manager) Status() Status {
	switch {
	case m.current == nil || !m.current.explicit:
		return Idle
	case m.current.failed:
		return Failed
	}
	return InBlock
}

// Fail reacts to an error. An implicit transaction rolls back, and an explicit one refuses statements until it ends.
func (m *Manager) Fail() {
	if m.Status() == Idle {
		m.Rollback()
	} else {
		m.locks.ReleaseTo(m.current.fail())
	}
}

// CheckNotFailed refuses a statement in a failed transaction, unless it can end the failure.
func (m *Manager) CheckNotFailed(statement sqlfront.Statement) error {
	if m.Status() != Failed || Ends(statement) {
		return nil
	}
	return sqlerr.New(sqlerr.InFailedTransaction, "current transaction is aborted, commands ignored until end of transaction block")
}

// Ends reports whether a statement is COMMIT, ROLLBACK or ROLLBACK TO.
func Ends(statement sqlfront.Statement) bool {
	plain, ok := statement.(*sqlfront.Plain)
	return ok && slices.Contains([]pg.TransactionStmtKind{
		pg.TransactionStmtKind_TRANS_STMT_COMMIT, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK, pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO,
	}, plain.Node.GetTransactionStmt().GetKind())
}

// Commit commits the transaction in progress, or rolls it back if that fails.
func (m *Manager) Commit(ctx context.Context) error {
	if err := m.CommitSoFar(ctx); err != nil {
		m.Rollback()
		return err
	}
	m.constraints.EndTransaction()
	m.portals.Committed()
	m.settings.Commit()
	m.statistics.CountCommit()
	m.end()
	return nil
}

// Rollback rolls back the transaction in progress, if there is one.
func (m *Manager) Rollback() {
	t := m.current
	if t == nil {
		return
	}
	if t.writes != nil {
		t.writes.Abort()
	}
	t.rollBackDDL(0)
	m.locks.ReleaseTo(0)
	m.constraints.EndTransaction()
	m.portals.RolledBack()
	m.settings.RollbackTo(t.settingsBefore)
	m.statistics.CountRollback()
	m.end()
}

func (m *Manager) end() {
	if t := m.current; t != nil {
		t.rowIDs.release()
		t.releaseSnapshots()
	}
	m.current = nil
}

// EndBlock carries out COMMIT or ROLLBACK, and reports whether the transaction committed: a failed one
// rolls back in either case. With chain, it begins another transaction in the same mode.
func (m *Manager) EndBlock(ctx context.Context, commit, chain bool) (committed bool, err error) {
	t := m.Current()
	switch {
	case t.explicit:
	case chain && commit:
		return false, NeedsBlock("COMMIT AND CHAIN")
	case chain:
		return false, NeedsBlock("ROLLBACK AND CHAIN")
	default:
		m.notices.Warn(sqlerr.New(sqlerr.NoActiveTransaction, "there is no transaction in progress"))
	}
	if committed = commit && !t.failed; !committed {
		m.Rollback()
	} else if err := m.Commit(ctx); err != nil {
		return false, err
	}
	if chain {
		next := m.Current()
		next.explicit, next.mode = true, t.mode
	}
	return committed, nil
}
