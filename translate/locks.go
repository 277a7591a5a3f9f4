package translate

import "aurora-sql/translate/internal/rel/locking"

// LockedTable is one appearance of a table whose rows a plan locks.
type LockedTable = locking.Table

// The strengths of a LockedTable.
const (
	ForKeyShare    = locking.KeyShare
	ForShare       = locking.Share
	ForNoKeyUpdate = locking.NoKeyUpdate
	ForUpdate      = locking.Update
)

// What a LockedTable does about a row that another transaction has locked, if it does not skip that.
const (
	WaitForLock = locking.Wait
	NoWait      = locking.NoWait
)
