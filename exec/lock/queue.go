package lock

import (
	"slices"
	"time"
)

// scope is how long a lock is held.
type scope uint8

const (
	forTransaction scope = iota
	forSession
)

// held is the modes in which one holder has a lock, by scope.
type held [2]modeSet

func (h held) all() modeSet { return h[forTransaction] | h[forSession] }

// claim is a lock in a mode.
type claim struct {
	tag  Tag
	mode Mode
}

// lock is who has one thing locked, and who waits for it.
type lock struct {
	grants      []grant
	first, last *request
	// isTemplate says that it stands for all the things that one holder alone has in one mode, so that those need no
	// memory of their own. It is copied before any change.
	isTemplate bool
}

type grant struct {
	holder *Holder
	modes  held
}

// request is a holder's place in the queue of a lock.
type request struct {
	claim
	scope  scope
	holder *Holder
	lock   *lock
	// overtakes says that it waits only for those who hold the lock, and not for those ahead of it.
	overtakes      bool
	previous, next *request
	granted        chan struct{}
	since          time.Time
}

// copy gives a lock that can be changed, in place of a template or of nil.
func (l *lock) copy() *lock {
	if l == nil {
		return &lock{}
	}
	return &lock{grants: slices.Clone(l.grants)}
}

func (l *lock) indexOf(h *Holder) int {
	return slices.IndexFunc(l.grants, func(g grant) bool { return g.holder == h })
}

func (l *lock) heldBy(h *Holder) held {
	if i := l.indexOf(h); i >= 0 {
		return l.grants[i].modes
	}
	return held{}
}

func (g grant) blocks(h *Holder, mode Mode) bool {
	return g.holder != h && g.modes.all()&conflicts[mode] != 0
}

// isHeldAgainst reports whether another holder has a mode that conflicts with one.
func (l *lock) isHeldAgainst(h *Holder, mode Mode) bool {
	return slices.ContainsFunc(l.grants, func(g grant) bool { return g.blocks(h, mode) })
}

// isAwaitedAgainst reports whether a new request has to queue behind another. A holder that strengthens its lock does not
// queue behind those who wait for it.
func (l *lock) isAwaitedAgainst(h *Holder, mode Mode) bool {
	if l.first == nil {
		return false
	}
	own := l.heldBy(h).all()
	for r := l.first; r != nil && conflicts[r.mode]&own == 0; r = r.next {
		if conflicts[mode].has(r.mode) {
			return true
		}
	}
	return false
}

func (l *lock) grant(h *Holder, mode Mode, s scope) {
	i := l.indexOf(h)
	if i < 0 {
		i, l.grants = len(l.grants), append(l.grants, grant{holder: h})
	}
	l.grants[i].modes[s] |= setOf(mode)
}

func (l *lock) revoke(h *Holder, mode Mode, s scope) {
	i := l.indexOf(h)
	if l.grants[i].modes[s] &^= setOf(mode); l.grants[i].modes.all() == 0 {
		l.grants = slices.Delete(l.grants, i, i+1)
	}
}

func (l *lock) push(r *request) {
	if r.previous = l.last; l.last == nil {
		l.first = r
	} else {
		l.last.next = r
	}
	l.last = r
}

func (l *lock) remove(r *request) {
	if r.previous == nil {
		l.first = r.next
	} else {
		r.previous.next = r.next
	}
	if r.next == nil {
		l.last = r.previous
	} else {
		r.next.previous = r.previous
	}
}

// blockingHolders lists those who have the lock in a mode that conflicts with the request's.
func (r *request) blockingHolders(yield func(*Holder) bool) {
	for _, g := range r.lock.grants {
		if g.blocks(r.holder, r.mode) && !yield(g.holder) {
			return
		}
	}
}

// blockingWaiters lists, from the nearest, the requests that it has to let go first.
func (r *request) blockingWaiters(yield func(*request) bool) {
	for ahead := r.previous; ahead != nil && !r.overtakes; ahead = ahead.previous {
		if conflicts[r.mode].has(ahead.mode) && !yield(ahead) {
			return
		}
	}
}
