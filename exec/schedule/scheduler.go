// Package schedule shares the processors among the engine's background work: persistent queries,
// shared scans and heaps.
//
// There is one worker goroutine for each processor. A task runs on one worker at a time, for a slice
// of its own choosing, and costs nothing until it is woken. The scheduler's mutex is a leaf: it is
// not held while a task runs, so Wake may be called under any other lock.
package schedule

import (
	"log/slog"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"aurora-sql/internal/base/guard"
)

// Task is work that is done a slice at a time.
type Task struct {
	// Run does one slice, and reports whether more work is ready.
	Run func() (more bool)
	// Urgency says how fast the task is losing utility, given when it was queued. It is called only
	// while the task is rated, under the scheduler's mutex.
	Urgency func(now, queued int64) float64

	rated atomic.Bool

	// These are guarded by the scheduler's mutex.
	ticket          int64 // its place in the order of arrival
	since           int64 // when it was queued, if it is rated
	queued, running bool
	woken           bool // while it was running
	aside           bool // another worker has taken the place of the one that runs it
}

// SetRated says whether the task's Urgency may put it ahead of others, from the next time that it is queued.
func (t *Task) SetRated(rated bool) { t.rated.Store(rated) }

// overtakes is how many urgent tasks may go before the one that has waited longest, so that none starves.
const overtakes = 3

// Scheduler runs first the tasks that are losing utility fastest, and the others in order of arrival.
type Scheduler struct {
	mu           sync.Mutex
	ready        sync.Cond
	now          func() int64
	logger       *slog.Logger
	plain, rated []*Task // each in order of arrival
	tickets      int64
	overtaken    int
	closed       bool
	workers      sync.WaitGroup
}

// New makes a scheduler that queues tasks, but runs none until Start.
func New(now func() int64, logger *slog.Logger) *Scheduler {
	s := &Scheduler{now: now, logger: logger}
	s.ready.L = &s.mu
	return s
}

// Start starts the workers.
func (s *Scheduler) Start() {
	for range runtime.GOMAXPROCS(0) {
		s.workers.Go(s.work)
	}
}

// Wake makes sure that a task runs at least once from now on.
func (s *Scheduler) Wake(t *Task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.running {
		t.woken = true
	} else if !t.queued {
		s.enqueue(t)
	}
}

func (s *Scheduler) enqueue(t *Task) {
	s.tickets++
	if t.queued, t.ticket = true, s.tickets; t.rated.Load() {
		t.since, s.rated = s.now(), append(s.rated, t)
	} else {
		s.plain = append(s.plain, t)
	}
	s.ready.Signal()
}

// take removes the task that is to run next, or gives nil.
func (s *Scheduler) take() (t *Task) {
	urgent := s.mostUrgent()
	switch {
	case urgent >= 0 && s.overtaken < overtakes:
		s.overtaken++
		t = s.rated[urgent]
		s.rated = slices.Delete(s.rated, urgent, urgent+1)
	case len(s.plain) > 0 && (len(s.rated) == 0 || s.plain[0].ticket < s.rated[0].ticket):
		t, s.plain[0], s.plain, s.overtaken = s.plain[0], nil, s.plain[1:], 0
	case len(s.rated) > 0:
		t, s.rated[0], s.rated, s.overtaken = s.rated[0], nil, s.rated[1:], 0
	}
	return t
}

// mostUrgent gives an index into s.rated, or -1 if no task is losing utility.
func (s *Scheduler) mostUrgent() (index int) {
	if len(s.rated) == 0 {
		return -1
	}
	index, greatest, now := -1, 0.0, s.now()
	for i, t := range s.rated {
		var urgency float64
		if guard.Do(s.logger, "rating a task", func() { urgency = t.Urgency(now, t.since) }); urgency > greatest {
			index, greatest = i, urgency
		}
	}
	return index
}

func (s *Scheduler) work() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.closed {
		t := s.take()
		if t == nil {
			s.ready.Wait()
			continue
		}
		t.queued, t.running, t.woken = false, true, false
		s.mu.Unlock()
		var more bool
		guard.Do(s.logger, "a task", func() { more = t.Run() }) // a last resort: tasks report their own failures
		s.mu.Lock()
		t.running = false
		if more || t.woken {
			s.enqueue(t)
		}
		if t.aside {
			t.aside = false
			return
		}
	}
}

// SetAside is for a task whose slice is taking long. It starts another worker for the other tasks,
// and the task's own worker exits when the slice ends.
func (s *Scheduler) SetAside(t *Task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.running && !t.aside && !s.closed {
		t.aside = true
		s.workers.Go(s.work)
	}
}

// Close waits for the slices that are running, and starts no more.
func (s *Scheduler) Close() {
	s.mu.Lock()
	s.closed = true
	s.ready.Broadcast()
	s.mu.Unlock()
	s.workers.Wait()
}
