// Package transaction runs a session's transactions: implicit ones, BEGIN blocks and their savepoints.
//
// A transaction has five kinds of effect, which commit and roll back together. Its rows are gathered in an
// exectxn.Transaction, its DDL is staged in a database.Transaction, its SETs are in a settings.State, its
// locks are in a lock.Holder, and its portals are closed through Portals.
package transaction

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	exectxn "aurora-sql/exec/transaction"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/base/sqlerr"
)

// Transaction is the state of one transaction. Its Manager starts and ends it.
type Transaction struct {
	explicit       bool // it began with BEGIN
	multiStatement bool // it is the implicit transaction of a text with several statements
	failed         bool
	retriable      bool // RunInsert would run the present statement again
	readsNewest    bool // see Manager.ReadNewest
	started        int64
	mode           settings.Mode

	// Under repeatable read, the first query fixes the position that all queries read at.
	snapshot        database.Snapshot
	releaseSnapshot func() // nil until then
	exports         []*database.Export

	writes         *exectxn.Transaction  // nil until the first write
	ddl            *database.Transaction // nil until the first statement of DDL
	rowIDs         *RowIDs               // nil until the first use of ctid
	settingsBefore settings.Savepoint
	savepoints     []savepoint
}

// Started returns the transaction's timestamp, which is the value of now().
func (t *Transaction) Started() int64 { return t.started }

// Explicit reports whether the transaction began with BEGIN.
func (t *Transaction) Explicit() bool { return t.explicit }

// MakeExplicit carries out BEGIN: the transaction then lasts until COMMIT or ROLLBACK.
func (t *Transaction) MakeExplicit() { t.explicit = true }

// SetMultiStatement says whether the statement about to run came in one text with others. As in PostgreSQL,
// such statements form an implicit transaction block.
func (t *Transaction) SetMultiStatement(several bool) { t.multiStatement = several }

// InBlock reports whether the transaction is a block, explicit or implicit.
func (t *Transaction) InBlock() bool { return t.explicit || t.multiStatement }

// Mode returns the isolation level and the access mode.
func (t *Transaction) Mode() settings.Mode { return t.mode }

// SetMode sets a parameter for which settings.IsMode is true.
func (t *Transaction) SetMode(name, value string) error {
	mode, err := t.mode.With(name, value)
	if err != nil {
		return err
	}
	if mode.Isolation != t.mode.Isolation && t.snapshot.Position != 0 {
		return sqlerr.New(sqlerr.ActiveTransaction, "SET TRANSACTION ISOLATION LEVEL must be called before any query")
	}
	t.mode = mode
	return nil
}

// CheckWritable refuses a statement that writes, if the transaction is read-only.
func (t *Transaction) CheckWritable(verb string) error {
	if t.mode.ReadOnly {
		return sqlerr.New(sqlerr.ReadOnlyTransaction, "cannot execute %s in a read-only transaction", verb)
	}
	return nil
}

// CheckWritableTo is CheckWritable, except that a temporary table may always be written. The target may be nil.
func (t *Transaction) CheckWritableTo(verb string, target *catalog.Relation) error {
	if target != nil && target.IsTemporary() {
		return nil
	}
	return t.CheckWritable(verb)
}

// PendingWrites returns the uncommitted writes, or nil if Manager.Writes has not been called for them.
func (t *Transaction) PendingWrites() *exectxn.Transaction { return t.writes }

func (t *Transaction) abortWrites() {
	if t.writes != nil {
		t.writes.Abort()
		t.writes = nil
	}
}

// fail marks the transaction as failed, and at once undoes the writes that can no longer commit. It says which locks are
// still needed, so that nobody waits for the others.
func (t *Transaction) fail() lock.Mark {
	if t.failed = true; len(t.savepoints) == 0 {
		t.abortWrites()
		for _, export := range t.exports {
			export.Abandoned.Store(true)
		}
		return 0
	}
	last := t.savepoints[len(t.savepoints)-1]
	t.writes.RollbackTo(last.writes)
	return last.locks
}

// NeedsBlock returns the error for a statement that was run outside a transaction block.
func NeedsBlock(verb string) *sqlerr.Error {
	return sqlerr.New(sqlerr.NoActiveTransaction, "%s can only be used in transaction blocks", verb)
}
