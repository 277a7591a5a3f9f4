package environment

import (
	"aurora-sql/exec/lock"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
)

// advisoryLocks implements builtin.Locks.
type advisoryLocks struct{ env *Env }

func (f functions) Locks() builtin.Locks { return advisoryLocks(f) }

func (a advisoryLocks) Lock(l builtin.AdvisoryLock, wait bool) (bool, error) {
	locks := a.env.session.Transactions.Locks()
	tag, mode := advisoryTag(l)
	if l.IsTransactional {
		return locks.Request(a.env.ctx, tag, mode, wait)
	}
	return locks.AcquireLasting(a.env.ctx, tag, mode, wait)
}

func (a advisoryLocks) Unlock(l builtin.AdvisoryLock) bool {
	tag, mode := advisoryTag(l)
	wasHeld := a.env.session.Transactions.Locks().ReleaseLasting(tag, mode)
	if !wasHeld {
		a.env.session.Notices.Warn(sqlerr.New(sqlerr.Warning, "you don't own a lock of type %s", mode))
	}
	return wasHeld
}

func (a advisoryLocks) UnlockAll() { a.env.session.Transactions.Locks().ReleaseAllLasting() }

func (a advisoryLocks) Blockers(pid int32) []int32 {
	return a.env.session.Database.Locks().Blockers(pid)
}

func advisoryTag(l builtin.AdvisoryLock) (lock.Tag, lock.Mode) {
	key, mode := lock.AdvisoryKey{High: uint32(l.Key >> 32), Low: uint32(l.Key), Arguments: 1}, lock.Exclusive
	if l.IsPair {
		key.Arguments = 2
	}
	if l.IsShared {
		mode = lock.Share
	}
	return lock.Advisory(key), mode
}

func (i introspection) Locks() []lock.Status { return i.env.session.Database.Locks().List() }

func (i introspection) Backends() []pgcatalog.Backend {
	events := map[int32]string{}
	for _, wait := range i.env.session.Database.Locks().Waits() {
		events[wait.PID] = pgcatalog.WaitEvent(wait.Tag)
	}
	backends := i.env.session.Registry.Backends()
	for at, backend := range backends {
		backends[at].WaitEvent = events[backend.PID]
	}
	return backends
}
