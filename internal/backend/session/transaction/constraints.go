package transaction

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/exec/table"
)

// Constraints enforces what cannot be checked until a statement has written all its rows, or until its transaction commits.
type Constraints interface {
	// Watch gives the journal in which a statement's changes to a table are to be noted, or nil.
	Watch(*catalog.Relation) *table.Journal
	// A statement that has written rows ends with EndStatement, or with ForgetStatement if it is to be undone.
	EndStatement(context.Context) error
	ForgetStatement()
	Savepoint() (rollBack func())
	BeforeCommit(context.Context) error
	EndTransaction()
}

// SetConstraints connects the session's constraints, which are made after the manager because they consult it.
func (m *Manager) SetConstraints(constraints Constraints) { m.constraints = constraints }

// endStatement is given the outcome of a statement's own writes, and gives that of the whole.
func (m *Manager) endStatement(ctx context.Context, err error) error {
	if err != nil {
		m.constraints.ForgetStatement()
		return err
	}
	return m.constraints.EndStatement(ctx)
}

// ReadNewest has queries read the newest rows, whatever the isolation, until restore is called. A new constraint has to
// hold for those.
func (m *Manager) ReadNewest() (restore func()) {
	t := m.Current()
	t.readsNewest = true
	return func() { t.readsNewest = false }
}
