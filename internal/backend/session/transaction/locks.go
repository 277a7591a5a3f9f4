package transaction

import (
	"context"
	"errors"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
)

// ErrStalePlan says that what a plan uses has changed, and that the plan has had no effect. The statement
// is to be planned again, so no client sees this error.
var ErrStalePlan = errors.New("the plan is older than the catalog")

// Locks has those of the session and of its transaction.
func (m *Manager) Locks() *lock.Holder { return m.locks }

// Lock locks a relation until the transaction ends. It returns ErrStalePlan if DDL has come first.
func (m *Manager) Lock(ctx context.Context, relation *catalog.Relation, mode lock.Mode) error {
	mark, before := m.locks.Mark(), m.db.Catalog()
	if err := m.locks.Acquire(ctx, lock.Relation(relation.ID), mode); err != nil || m.locks.Mark() == mark {
		return err
	}
	if m.db.Catalog() != before || m.Catalog().ByID(relation.ID) != relation {
		return ErrStalePlan
	}
	return nil
}
