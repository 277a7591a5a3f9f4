// Package lock makes transactions wait for one another.
//
// One Manager has all the locks of a database: on relations, on rows and keys, and the advisory ones. So it sees every
// deadlock, and finds each at the moment that a wait would close it. Each lock is granted in the order of the requests,
// and a release wakes only those who get the lock.
//
// The manager's mutex is the last that is taken. Nobody may wait for a lock while holding any mutex that others need.
package lock

import (
	"maps"
	"sync"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
)

// Manager has the locks of a database. Any goroutine may use it.
type Manager struct {
	clock  clock.Clock
	budget *memory.Budget

	mu        sync.Mutex
	locks     map[Tag]*lock // those that are held
	peak      int           // the most that the map has had
	waiting   map[*Holder]*request
	deadlocks int64
}

// NewManager makes a manager with no locks.
func NewManager(clk clock.Clock, budget *memory.Budget) *Manager {
	return &Manager{clock: clk, budget: budget, locks: map[Tag]*lock{}, waiting: map[*Holder]*request{}}
}

// outcome is what has come of asking for a lock.
type outcome uint8

const (
	refused outcome = iota
	granted
	alreadyHeld
)

// ask grants a lock if that needs no wait. Otherwise it gives the request that would have to be queued. The caller holds mu.
func (m *Manager) ask(h *Holder, c claim, s scope) (outcome, *request) {
	l := m.locks[c.tag]
	switch {
	case l == nil && s == forTransaction:
		m.locks[c.tag] = h.sole(c.mode)
		return granted, nil
	case l != nil && l.heldBy(h)[s].covers(c.mode):
		return alreadyHeld, nil
	case l == nil || l.isTemplate:
		l = l.copy()
		m.locks[c.tag] = l
	}
	if l.heldBy(h).all().has(c.mode) || !l.isHeldAgainst(h, c.mode) && (c.mode == Probe || !l.isAwaitedAgainst(h, c.mode)) {
		l.grant(h, c.mode, s)
		return granted, nil
	}
	return refused, &request{claim: c, scope: s, holder: h, lock: l, overtakes: c.mode == Probe}
}

// enqueue begins a wait, unless that would never end. The caller holds mu.
func (m *Manager) enqueue(r *request) error {
	r.granted, r.since = make(chan struct{}), m.clock.Now()
	r.lock.push(r)
	m.waiting[r.holder] = r
	err := m.resolveDeadlock(r)
	if err != nil {
		m.deadlocks++
		m.withdraw(r)
	}
	return err
}

// withdraw ends a wait that has not been granted. The caller holds mu.
func (m *Manager) withdraw(r *request) {
	r.lock.remove(r)
	delete(m.waiting, r.holder)
	m.wake(r.lock)
}

// wake grants a lock to each waiter that conflicts with no holder, and with nobody who goes on waiting ahead of it.
func (m *Manager) wake(l *lock) {
	var ahead modeSet
	for r := l.first; r != nil; {
		next := r.next
		if !r.overtakes && ahead&conflicts[r.mode] != 0 || l.isHeldAgainst(r.holder, r.mode) {
			ahead |= setOf(r.mode)
		} else {
			l.remove(r)
			l.grant(r.holder, r.mode, r.scope)
			delete(m.waiting, r.holder)
			close(r.granted)
		}
		r = next
	}
}

// release takes some locks from a holder.
func (m *Manager) release(h *Holder, claims []claim, s scope) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.peak = max(m.peak, len(m.locks))
	for _, c := range claims {
		l := m.locks[c.tag]
		if !l.isTemplate {
			l.revoke(h, c.mode, s)
			m.wake(l)
		}
		if l.isTemplate || len(l.grants) == 0 {
			delete(m.locks, c.tag)
		}
	}
	const smallMap, sparseness = 4096, 64
	if m.peak > smallMap && len(m.locks) < m.peak/sparseness { // a map never shrinks
		m.locks, m.peak = maps.Collect(maps.All(m.locks)), 0
	}
}
