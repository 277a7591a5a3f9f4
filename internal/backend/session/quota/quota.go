// Package quota charges the memory that a session holds to the server's budget.
//
// It covers syntax trees, parameters, buffers, prepared statements and portals. The engine accounts for
// the state of a session's queries and for its uncommitted changes to tables.
package quota

import (
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
)

// Account is the memory of one session. Memory is transient when it is taken, and is released with its
// statement unless something that outlives the statement retains it.
type Account struct {
	budget              *memory.Budget
	account             *memory.Account
	transient, retained int64
}

// Open starts an empty account.
func Open(budget *memory.Budget, owner memory.Owner) *Account {
	return &Account{budget: budget, account: budget.Open(owner, nil)}
}

// Take charges transient memory. what names its use in the error, if the budget has no room.
func (a *Account) Take(bytes int, what string) error {
	if total := a.retained + a.transient + int64(bytes); !a.account.Hold(total) {
		return a.budget.Refuse(what, total).WithHint("Do the work in smaller parts, close cursors and prepared statements, or raise --memory.")
	}
	a.transient += int64(bytes)
	return nil
}

// Mark returns the amount of transient memory, to pass to ReleaseTo or RetainSince.
func (a *Account) Mark() int64 { return a.transient }

// ReleaseTo releases the transient memory that was taken after a mark. 0 releases it all.
func (a *Account) ReleaseTo(mark int64) {
	a.transient = min(a.transient, mark)
	a.account.Hold(a.retained + a.transient)
}

// RetainSince keeps the transient memory that was taken after a mark until Free is called, and returns its size. 0 keeps it all.
func (a *Account) RetainSince(mark int64) (bytes int64) {
	bytes, a.transient = a.transient-mark, mark
	a.retained += bytes
	return bytes
}

// Free gives up retained memory. The budget gets it back at the next ReleaseTo.
func (a *Account) Free(bytes int64) { a.retained -= bytes }

// Close releases all the memory.
func (a *Account) Close() { a.account.Release() }

// TooMany returns the error for a session that has reached its limit on some kind of object.
func TooMany(what string, limit int, hint string) error {
	return sqlerr.New(sqlerr.ProgramLimitExceeded, "a session can have at most %d %s", limit, what).WithHint("%s", hint)
}
