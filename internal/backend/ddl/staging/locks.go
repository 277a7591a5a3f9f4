package staging

import (
	"cmp"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
)

// LockRequest is a lock that the transaction is to hold until it ends.
type LockRequest struct {
	Relation *catalog.Relation
	Mode     lock.Mode
}

// Lock asks for a lock on a relation, unless no other transaction can know of that. It stands in for the lock
// that defaultLocks would otherwise take on that relation.
func (c *Change) Lock(r *catalog.Relation, mode lock.Mode) {
	if mode == lock.AccessExclusive {
		mode = lock.Define
	}
	if !c.IsNew(r) {
		c.needs.Locks = append(c.needs.Locks, LockRequest{r, mode})
	}
}

// touch notes relations that the statement changes or drops, or means to.
func (c *Change) touch(relations ...*catalog.Relation) {
	for _, r := range relations {
		if was := c.catalog.ByID(r.ID); was != nil && was.IsLockable() && !c.IsNew(was) {
			c.needs.touched = append(c.needs.touched, was)
		}
	}
}

// defaultLocks lists the locks for what the statement has touched. Changing a table keeps its writers out, and even a statement
// that has had no effect, or has failed, lets other DDL on the table finish first. For any other relation only LOCK is waited for.
func (c *Change) defaultLocks() (requests []LockRequest) {
	asked := map[uint64]bool{}
	for _, request := range c.needs.Locks {
		asked[request.Relation.ID] = true
	}
	for _, was := range c.needs.touched {
		switch is := c.catalog.ByID(was.ID); {
		case was.Kind != catalog.Table || was.Mirror != nil:
			if is != was {
				requests = append(requests, LockRequest{was, lock.Redefine})
			}
		case is == nil || !is.SameLayout(was) || is != was && !asked[was.ID]:
			requests = append(requests, LockRequest{was, lock.Define})
		case !asked[was.ID]:
			requests = append(requests, LockRequest{was, lock.ShareUpdateExclusive})
		}
	}
	return requests
}

// Needs returns what the statement that was staged last has asked for. The strongest lock on each relation comes first,
// since two transactions that each had a weaker one would deadlock.
func (c *Change) Needs() Needs {
	locks := append(c.defaultLocks(), c.needs.Locks...)
	slices.SortStableFunc(locks, func(a, b LockRequest) int {
		return cmp.Or(cmp.Compare(a.Relation.ID, b.Relation.ID), cmp.Compare(b.Mode, a.Mode))
	})
	return Needs{Locks: locks, Tasks: c.needs.Tasks}
}
