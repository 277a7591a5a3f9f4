package database

import (
	"cmp"
	"context"
	"errors"

	"aurora-sql/exec/lock"
	"aurora-sql/internal/backend/ddl/staging"
)

// Locks has the locks of all sessions.
func (db *Database) Locks() *lock.Manager { return db.engine.Locks }

var errWouldWait = errors.New("a lock is not free")

// runLocked is run for a step that has yet to take its locks. It waits for them only while other DDL can commit.
func (c *commit) runLocked(locks *lock.Holder, step staging.Step) error {
	defer locks.ReleaseTo(locks.Mark())
	for {
		err := c.run(func(change *staging.Change) error {
			if err := step(change); err != nil {
				return err
			}
			return tryLocks(locks, change.Needs().Locks)
		})
		if !errors.Is(err, errWouldWait) {
			return err
		}
		if err := awaitLocks(c.ctx, locks, c.change); err != nil {
			return err
		}
	}
}

// tryLocks takes locks if they are free, and otherwise gives errWouldWait.
func tryLocks(locks *lock.Holder, requests []staging.LockRequest) error {
	for _, request := range requests {
		if granted, err := locks.TryAcquire(lock.Relation(request.Relation.ID), request.Mode); !granted {
			return cmp.Or(err, errWouldWait)
		}
	}
	return nil
}

// ensureLocks is for the last staging, which cannot wait. The transaction has the locks already, unless other DDL has given a
// statement more to do.
func (t *Transaction) ensureLocks(requests []staging.LockRequest) error {
	err := tryLocks(t.locks, requests)
	if errors.Is(err, errWouldWait) {
		return staging.Conflict("A statement would now change a relation that another transaction has locked.")
	}
	return err
}

// awaitLocks takes the locks of a staged change. The caller must not hold the lock that serializes DDL.
func awaitLocks(ctx context.Context, locks *lock.Holder, change *staging.Change) error {
	for _, request := range change.Needs().Locks {
		if err := locks.Acquire(ctx, lock.Relation(request.Relation.ID), request.Mode); err != nil {
			return err
		}
	}
	return nil
}
