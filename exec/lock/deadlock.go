package lock

import (
	"fmt"
	"slices"
	"strings"

	"aurora-sql/internal/base/sqlerr"
)

// Only a new wait can close a cycle of waits, since whoever is granted a lock is not waiting. So there is never a cycle
// but through the newest request, and that is the one to fail.

// wait is an edge of the graph in which deadlocks are cycles.
type wait struct {
	request *request
	blocker *Holder
	queued  bool // the blocker does not have the lock, and is only ahead in its queue
}

// resolveDeadlock fails if a new request would wait for ever. A cycle that is due only to the order of a queue is broken
// instead, by letting a request overtake. The caller holds mu.
func (m *Manager) resolveDeadlock(r *request) error {
	if cycle := m.findCycle(r, false); cycle != nil {
		return errDeadlock(cycle)
	}
	for m.waiting[r.holder] == r {
		cycle := m.findCycle(r, true)
		if cycle == nil {
			break
		}
		overtaker := cycle[slices.IndexFunc(cycle, func(w wait) bool { return w.queued })].request
		overtaker.overtakes = true
		m.wake(overtaker.lock)
	}
	return nil
}

// findCycle gives waits that lead from a request back to its holder, or nil.
func (m *Manager) findCycle(start *request, throughQueues bool) (cycle []wait) {
	visited := map[*request]bool{}
	var search func(*request) bool
	search = func(r *request) bool {
		visited[r] = true
		for _, w := range r.waits(throughQueues) {
			cycle = append(cycle, w)
			if next := m.waiting[w.blocker]; next == start || next != nil && !visited[next] && search(next) {
				return true
			}
			cycle = cycle[:len(cycle)-1]
		}
		return false
	}
	if !search(start) {
		return nil
	}
	return cycle
}

// waits lists the edges from a request. It leaves out those that another's edges imply, so that a long queue has few.
func (r *request) waits(throughQueues bool) (edges []wait) {
	for holder := range r.blockingHolders {
		edges = append(edges, wait{r, holder, false})
	}
	if !throughQueues {
		return edges
	}
	for ahead := range r.blockingWaiters {
		if edges = append(edges, wait{r, ahead.holder, true}); !ahead.overtakes && conflicts[r.mode]&^conflicts[ahead.mode] == 0 {
			break
		}
	}
	return edges
}

func errDeadlock(cycle []wait) error {
	lines := make([]string, len(cycle))
	for i, w := range cycle {
		lines[i] = fmt.Sprintf("Process %d waits for %s on %s; blocked by process %d.", w.request.holder.PID, w.request.mode, w.request.tag, w.blocker.PID)
	}
	return sqlerr.New(sqlerr.DeadlockDetected, "deadlock detected").
		WithDetail("%s", strings.Join(lines, "\n")).WithHint("Run the transaction again.")
}
