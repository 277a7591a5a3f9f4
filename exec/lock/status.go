package lock

import (
	"cmp"
	"slices"
	"time"
)

// Status is a lock that somebody has, or waits for.
type Status struct {
	Tag  Tag
	Mode Mode
	PID  int32
	// WaitingSince is zero if the lock has been granted.
	WaitingSince time.Time
}

// List gives the locks that are held or waited for. As in PostgreSQL, one on a row or a key shows only while somebody waits for it.
func (m *Manager) List() (list []Status) {
	m.mu.Lock()
	for tag, l := range m.locks {
		if l.first == nil && (tag.Kind() == OnRow || tag.Kind() == OnKey) {
			continue
		}
		for _, g := range l.grants {
			for mode := range modeLimit {
				if g.modes.all().has(mode) {
					list = append(list, Status{Tag: tag, Mode: mode, PID: g.holder.PID})
				}
			}
		}
	}
	m.mu.Unlock()
	list = append(list, m.Waits()...)
	slices.SortFunc(list, func(a, b Status) int {
		return cmp.Or(cmp.Compare(a.Tag.space, b.Tag.space), cmp.Compare(a.Tag.key, b.Tag.key), cmp.Compare(a.PID, b.PID), cmp.Compare(a.Mode, b.Mode))
	})
	return list
}

// Waits gives the locks that are waited for.
func (m *Manager) Waits() (list []Status) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for h, r := range m.waiting {
		list = append(list, Status{r.tag, r.mode, h.PID, r.since})
	}
	return list
}

// Blockers lists those for whom a session waits: they have its lock, or are ahead of it in the queue.
func (m *Manager) Blockers(pid int32) (pids []int32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for h, r := range m.waiting {
		if h.PID != pid {
			continue
		}
		for holder := range r.blockingHolders {
			pids = append(pids, holder.PID)
		}
		for ahead := range r.blockingWaiters {
			pids = append(pids, ahead.holder.PID)
		}
	}
	slices.Sort(pids)
	return slices.Compact(pids)
}

// Deadlocks counts those that have been found.
func (m *Manager) Deadlocks() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.deadlocks
}
