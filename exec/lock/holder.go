package lock

import (
	"context"
	"slices"
	"time"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
)

const (
	// claimBytes is what a lock takes besides its key, in the manager's map and in its holder's list.
	claimBytes = 80
	// freeBytes is how much a holder's locks may take before the memory budget hears of them.
	freeBytes = 32 << 10
	// releaseBatch is how many locks are released before others get a turn at the manager's mutex.
	releaseBatch = 1024
)

// ErrTimeout ends a wait that has lasted for lock_timeout.
var ErrTimeout = sqlerr.New(sqlerr.LockNotAvailable, "canceling statement due to lock timeout")

// Holder has the locks of a session, or of a transaction that has none. It belongs to one goroutine.
type Holder struct {
	PID int32 // 0 if it is no session's
	// Timeout, unless it is nil or gives 0, limits each wait.
	Timeout func() time.Duration
	// Waiting, unless it is nil, is called as each wait begins.
	Waiting func()

	manager   *Manager
	claims    []claim // of its transaction, in the order in which they were granted
	lasting   map[claim]int64
	templates [modeLimit]*lock
	account   *memory.Account
	bytes     int64
}

// NewHolder makes a holder whose locks count as an owner's memory.
func (m *Manager) NewHolder(owner memory.Owner) *Holder {
	return &Holder{manager: m, account: m.budget.Open(owner, nil)}
}

// Acquire takes a lock for the rest of the transaction, and waits for it if need be.
func (h *Holder) Acquire(ctx context.Context, tag Tag, mode Mode) error {
	_, err := h.Request(ctx, tag, mode, true)
	return err
}

// TryAcquire is Acquire that reports false instead of waiting.
func (h *Holder) TryAcquire(tag Tag, mode Mode) (bool, error) {
	return h.Request(context.Background(), tag, mode, false)
}

// Request is Acquire if wait is set, and otherwise TryAcquire.
func (h *Holder) Request(ctx context.Context, tag Tag, mode Mode, wait bool) (bool, error) {
	return h.obtain(ctx, claim{tag, mode}, forTransaction, wait)
}

// Holds reports whether the transaction has a lock in a mode.
func (h *Holder) Holds(tag Tag, mode Mode) bool {
	m := h.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.locks[tag]
	return l != nil && l.heldBy(h)[forTransaction].covers(mode)
}

// Mark is a moment in a transaction. The zero value is its start.
type Mark int

// Mark gives the present moment.
func (h *Holder) Mark() Mark { return Mark(len(h.claims)) }

// ReleaseTo gives up the locks that the transaction has taken since a mark.
func (h *Holder) ReleaseTo(mark Mark) {
	if int(mark) >= len(h.claims) {
		return
	}
	for batch := range slices.Chunk(h.claims[mark:], releaseBatch) {
		h.release(batch, forTransaction)
	}
	clear(h.claims[mark:])
	if h.claims = h.claims[:mark]; mark == 0 && cap(h.claims) > releaseBatch {
		h.claims = nil
	}
}

func (h *Holder) obtain(ctx context.Context, c claim, s scope, wait bool) (bool, error) {
	if size := h.bytes + c.bytes(); size > freeBytes && !h.account.Hold(size) {
		return false, h.manager.budget.Refuse("the locks that the transaction holds", size).
			WithHint("Change or lock fewer rows in one transaction, or raise --memory.")
	}
	m := h.manager
	m.mu.Lock()
	result, r := m.ask(h, c, s)
	var err error
	if result == refused && wait {
		result, err = h.await(ctx, r)
	}
	m.mu.Unlock()
	if result == granted {
		if h.bytes += c.bytes(); s == forTransaction {
			h.claims = append(lists.Grow(h.claims, 1), c)
		}
	}
	return result != refused, err
}

// await queues a request, and waits until it is granted. The caller holds the manager's mutex, which is let go meanwhile.
func (h *Holder) await(ctx context.Context, r *request) (outcome, error) {
	m := h.manager
	if err := m.enqueue(r); err != nil {
		return refused, err
	}
	// The timer is set before anybody can see the wait, so that whoever then moves a manual clock makes it fire.
	if h.Timeout != nil && h.Timeout() > 0 {
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer cancel(nil)
		defer m.clock.AfterFunc(h.Timeout(), func() { cancel(ErrTimeout) })()
	}
	if m.mu.Unlock(); h.Waiting != nil {
		h.Waiting()
	}
	select {
	case <-r.granted:
	case <-ctx.Done():
	}
	if m.mu.Lock(); m.waiting[h] != r {
		return granted, nil
	}
	m.withdraw(r)
	return refused, context.Cause(ctx)
}

func (h *Holder) release(claims []claim, s scope) {
	h.manager.release(h, claims, s)
	for _, c := range claims {
		h.bytes -= c.bytes()
	}
	if h.bytes > freeBytes {
		h.account.Hold(h.bytes)
	} else {
		h.account.Release()
	}
}

// sole gives the template of a lock that only this holder has, in one mode.
func (h *Holder) sole(mode Mode) *lock {
	if h.templates[mode] == nil {
		h.templates[mode] = &lock{grants: []grant{{h, held{forTransaction: setOf(mode)}}}, isTemplate: true}
	}
	return h.templates[mode]
}

func (c claim) bytes() int64 { return claimBytes + int64(len(c.tag.key)) }
