package builtin

import (
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// AdvisoryLock is what one of the pg_advisory functions asks for.
type AdvisoryLock struct {
	Key      int64
	IsPair   bool // the key was given as two integers, and never names the same lock as a bigint
	IsShared bool
	// IsTransactional says that the lock ends with the transaction, and cannot be released earlier.
	IsTransactional bool
}

// Locks is the part of a Session that has to do with locks.
type Locks interface {
	// Lock takes an advisory lock, and reports whether it has.
	Lock(lock AdvisoryLock, wait bool) (bool, error)
	// Unlock reports whether the session had the lock.
	Unlock(lock AdvisoryLock) bool
	UnlockAll()
	// Blockers lists the sessions for which one is waiting.
	Blockers(pid int32) []int32
}

func lockFunctions() []function {
	list := []function{
		def("pg_advisory_unlock_all", types.Void, kernel(unlockAll)),
		def("pg_blocking_pids", types.Int4.Array(), kernel(blockingPIDs), types.Int4),
	}
	for _, arguments := range [][]types.Kind{{types.Int8}, {types.Int4, types.Int4}} {
		for _, suffix := range []string{"", "_shared"} {
			session := AdvisoryLock{IsPair: len(arguments) == 2, IsShared: suffix != ""}
			transaction := session
			transaction.IsTransactional = true
			list = append(list,
				def("pg_advisory_lock"+suffix, types.Void, kernel(session.wait), arguments...),
				def("pg_advisory_xact_lock"+suffix, types.Void, kernel(transaction.wait), arguments...),
				def("pg_try_advisory_lock"+suffix, types.Bool, kernel(session.try), arguments...),
				def("pg_try_advisory_xact_lock"+suffix, types.Bool, kernel(transaction.try), arguments...),
				def("pg_advisory_unlock"+suffix, types.Bool, kernel(session.unlock), arguments...),
			)
		}
	}
	for i, f := range list {
		list[i] = f.volatile()
	}
	return list
}

// at fills in the key from the arguments of a row.
func (l AdvisoryLock) at(c *Call, row int) AdvisoryLock {
	if l.Key = c.args[0].IntAt(row); l.IsPair {
		l.Key = l.Key<<32 | int64(uint32(c.args[1].IntAt(row)))
	}
	return l
}

func (l AdvisoryLock) wait(c *Call) {
	var halted error // the rows after a failure must not take their locks
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		if halted == nil {
			_, halted = c.env.Session.Locks().Lock(l.at(c, row), true)
		}
		return dst, halted
	})
}

func (l AdvisoryLock) try(c *Call) {
	eachRow(c, func(row int) (int64, error) {
		locked, err := c.env.Session.Locks().Lock(l.at(c, row), false)
		return truth(locked), err
	})
}

func (l AdvisoryLock) unlock(c *Call) {
	eachRow(c, func(row int) (int64, error) { return truth(c.env.Session.Locks().Unlock(l.at(c, row))), nil })
}

func unlockAll(c *Call) {
	eachText(c, func(dst []byte, _ int) ([]byte, error) {
		c.env.Session.Locks().UnlockAll()
		return dst, nil
	})
}

func blockingPIDs(c *Call) {
	pids := train.NewVector(types.Int4.Type())
	eachText(c, func(dst []byte, row int) ([]byte, error) {
		pids.Reset()
		for _, pid := range c.env.Session.Locks().Blockers(int32(c.args[0].IntAt(row))) {
			pids.Ints = append(pids.Ints, int64(pid))
		}
		return array.Pack(dst, pids), nil
	})
}
