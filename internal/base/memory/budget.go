// Package memory shares one budget among all that can grow with the data.
//
// Each consumer of memory has an Account, and reports its usage after each train. An account reserves in steps, so
// nearly every report compares two numbers and touches nothing shared. When the budget is spent, the victim is the
// largest account of the owner who holds the most. If that is the account that is asking, its request is refused.
// Otherwise it is evicted.
//
// Ad hoc work gives way first. Persistent accounts, which belong to persistent queries and to the rows of views,
// compete only with each other and with tables, as if ad hoc work used no memory.
package memory

import (
	"cmp"
	"math"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"aurora-sql/internal/base/bytesize"
	"aurora-sql/internal/base/sqlerr"
)

const (
	// minStep is the least step in which an account reserves.
	minStep = 16 << 10
	// small is the size up to which an account is never evicted, and may overdraw the budget. An administrator can
	// therefore always inspect the server and drop something.
	small = 256 << 10
	// minOverdraft is the least by which the budget may be overdrawn, however low it is.
	minOverdraft = 8 << 20
)

// Budget is an amount of memory, and who has it.
type Budget struct {
	size, limit  int64
	used, pinned atomic.Int64
	persistent   atomic.Int64 // the part of used that persistent accounts have
	smallAdHoc   atomic.Int64 // the part that small ad hoc accounts have
	refusals     atomic.Int64

	mu        sync.Mutex
	evictable map[*Account]int64 // what each has reserved, if that is not small
}

// NewBudget makes the budget of a process that may take so many bytes, or any number for 0. The
// accounts get half. The rest is for garbage, for the moment at which a slice is copied, and for
// the buffers that nobody counts.
func NewBudget(size int64) *Budget {
	b := &Budget{size: size, limit: size / 2, evictable: map[*Account]int64{}}
	if size == 0 {
		b.limit = math.MaxInt64 / 4
	}
	return b
}

// Status describes a budget.
type Status struct {
	Limit, Used int64
	Pinned      int64 // the part of Used that is tables
	Refusals    int64 // evictions included
}

// Status describes the budget as it is now.
func (b *Budget) Status() Status {
	return Status{Limit: b.limit, Used: b.used.Load(), Pinned: b.pinned.Load(), Refusals: b.refusals.Load()}
}

// Pin counts more, or less, memory that can be neither refused nor evicted.
func (b *Budget) Pin(bytes int64) {
	if bytes == 0 {
		return
	}
	b.pinned.Add(bytes)
	if b.used.Add(bytes) > b.limit && bytes > 0 {
		b.evictPersistent(0, nil)
		b.evictAdHoc(0, nil)
	}
}

// MayPin reports whether so many more bytes can be pinned. That must leave a quarter of the budget unpinned, and enough
// for what the persistent accounts hold.
func (b *Budget) MayPin(bytes int64) bool {
	return b.pinned.Load()+bytes <= b.limit-max(b.limit/4, b.persistent.Load())
}

// Refuse is the error for something that needs more than there is.
func (b *Budget) Refuse(what string, bytes int64) *sqlerr.Error {
	b.refusals.Add(1)
	return sqlerr.New(sqlerr.OutOfMemory, "out of memory in %s", what).
		WithDetail("It had come to %s. The server runs with --memory %s, of which half is for state and buffers, and tables take %s.",
			rounded(bytes), rounded(b.size), rounded(b.pinned.Load()))
}

func rounded(bytes int64) string {
	if bytes < 10<<20 {
		return bytesize.Format((bytes + 1<<10 - 1) &^ (1<<10 - 1))
	}
	return bytesize.Format(bytes &^ (1<<20 - 1))
}

// hardLimit is the most that may be in use. It exceeds the limit, to allow for small accounts and for evicted ones that
// have not yet released their memory.
func (b *Budget) hardLimit() int64 { return b.limit + max(b.limit/4, minOverdraft) }

// longLived is the memory that would be in use if all ad hoc work ended.
func (b *Budget) longLived() int64 { return b.pinned.Load() + b.persistent.Load() }

func (b *Budget) evictAdHoc(size int64, asker *Account) bool {
	return b.evictLargerThan(size, asker, false, b.used.Load)
}

func (b *Budget) evictPersistent(size int64, asker *Account) bool {
	return b.evictLargerThan(size, asker, true, b.longLived)
}

// claim ranks accounts: by all that their owner holds, and then by their own size.
type claim struct{ owned, size int64 }

func (c claim) exceeds(other claim) bool {
	return cmp.Or(cmp.Compare(c.owned, other.owned), cmp.Compare(c.size, other.size)) > 0
}

// evictLargerThan evicts either persistent or ad hoc accounts, greatest claim first, until use() will be within the
// limit once they have released their memory. It reports false if the next victim would be the asker, which is counted
// as having the given size.
func (b *Budget) evictLargerThan(size int64, asker *Account, persistent bool, use func() int64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for {
		excess, candidates := use()-b.limit, map[*Account]int64{}
		for a, reserved := range b.evictable {
			if a.Evicted() && (a.isPersistent || !persistent) {
				excess -= reserved
			} else if a.isPersistent == persistent {
				candidates[a] = reserved
			}
		}
		if excess <= 0 {
			return true
		}
		if asker != nil {
			candidates[asker] = size
		}
		victim := greatestClaim(candidates, asker)
		if victim == asker {
			return false
		}
		victim.evicted.Store(true)
		victim.evict()
	}
}

// greatestClaim chooses the victim among some accounts. A tie goes against the asker, which may be nil.
func greatestClaim(sizes map[*Account]int64, asker *Account) *Account {
	owned := map[Owner]int64{}
	for a, size := range sizes {
		owned[a.owner] += size
	}
	var greatest claim
	payer := asker
	for a, size := range sizes {
		c := claim{owned[a.owner], size}
		if a.owner == Nobody {
			c.owned = size
		}
		if c.exceeds(greatest) || c == greatest && a == asker {
			payer, greatest = a, c
		}
	}
	return payer
}

// makeRoom decides whether an account may grow to a size that takes the budget past its limit, and evicts others if
// need be. It does not wait for them to release their memory: one that runs on the asker's goroutine never would.
func (b *Budget) makeRoom(a *Account, size int64) bool {
	if !a.isPersistent {
		fits := (b.evictAdHoc(size, a) || size <= small) && b.used.Load() <= b.hardLimit()
		return fits || size <= small && b.smallAdHoc.Load() <= minOverdraft
	}
	if !b.evictPersistent(size, a) && size > small || b.longLived() > b.hardLimit() {
		return false
	}
	b.evictAdHoc(0, nil) // what cannot be evicted, such as a transaction, is refused when it next grows
	return true
}

// Owner stands for a role, whose accounts count together.
type Owner uint32

// Nobody owns the accounts that each count alone.
const Nobody Owner = 0

// Account is one consumer's share of a budget. One goroutine at a time may use it.
type Account struct {
	budget   *Budget
	owner    Owner
	reserved int64
	evict    func()
	evicted  atomic.Bool
	// isPersistent says that it never gives way to ad hoc work.
	isPersistent bool
}

// Open starts an empty account for ad hoc work. If evict is not nil, the account may be evicted. Evict is then called
// once, on any goroutine. Without blocking, it must see to it that the account is soon released.
func (b *Budget) Open(owner Owner, evict func()) *Account {
	return &Account{budget: b, owner: owner, evict: evict}
}

// OpenPersistent is Open for work that outlasts any session.
func (b *Budget) OpenPersistent(evict func()) *Account {
	return &Account{budget: b, evict: evict, isPersistent: true}
}

// Evicted reports whether the account has been told to release its memory. Any goroutine may call it.
func (a *Account) Evicted() bool { return a.evicted.Load() }

// Hold sets how much the consumer has, or is about to allocate, and reports whether that is allowed.
func (a *Account) Hold(bytes int64) bool {
	if bytes > a.reserved || bytes+2*step(bytes) < a.reserved {
		return a.reserve(bytes+step(bytes)) && !a.Evicted()
	}
	return !a.Evicted()
}

func step(bytes int64) int64 { return max(minStep, bytes/64) }

// Release gives everything back. Unless it was evicted, the account can be used again.
func (a *Account) Release() {
	if a.reserved > 0 {
		a.reserve(0)
	}
}

func (a *Account) reserve(bytes int64) bool {
	b, more := a.budget, bytes-a.reserved
	if more > 0 && a.Evicted() {
		return false
	}
	if a.move(a.reserved, bytes) > b.limit && more > 0 && !b.makeRoom(a, bytes) {
		a.move(bytes, a.reserved)
		return false
	}
	if a.evict != nil && max(bytes, a.reserved) > small {
		b.updateEvictable(a, bytes)
	}
	a.reserved = bytes
	b.hurryCollector(more)
	return true
}

// move updates the budget's totals for a change in the account's size, and returns the new total in use.
func (a *Account) move(from, to int64) (used int64) {
	b := a.budget
	if a.isPersistent {
		b.persistent.Add(to - from)
	} else {
		b.smallAdHoc.Add(ifSmall(to) - ifSmall(from))
	}
	return b.used.Add(to - from)
}

func ifSmall(size int64) int64 {
	if size > small {
		return 0
	}
	return size
}

// hurryCollector runs the garbage collector after a large change in one account. A large increase means that a big
// slice has been copied, and the old one might not be collected before the next copy is made.
func (b *Budget) hurryCollector(more int64) {
	switch leap := max(b.limit/16, minOverdraft); {
	case more > leap:
		runtime.GC()
	case -more > 8*leap:
		go debug.FreeOSMemory()
	}
}

func (b *Budget) updateEvictable(a *Account, reserved int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.evictable[a] = reserved; reserved <= small {
		delete(b.evictable, a)
	}
}
