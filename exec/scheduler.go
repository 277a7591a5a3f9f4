package exec

import (
	"log/slog"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"aurora-sql/internal/base/guard"
)

// task is work that is done a slice at a time, by one worker at a time.
type task struct {
	// run does a slice, and reports whether more is ready.
	run func() (more bool)
	// urgency is how fast it is losing utility, given when it was queued. It is asked only while the task is rated.
	urgency func(now, queued int64) float64
	rated   atomic.Bool

	// These are guarded by the scheduler's mutex.
	ticket          int64 // its place in the order of arrival
	since           int64 // when it was queued, if it is rated
	queued, running bool
	woken           bool // while it was running
	aside           bool // another worker has taken the place of the one that runs it
}

// overtakes is how many urgent tasks may go before the one that has waited longest, so that none starves.
const overtakes = 3

// scheduler runs the tasks that have work on one worker for each processor: first those that are
// losing utility fastest, and otherwise in turn. A task with no work costs nothing.
type scheduler struct {
	mu           sync.Mutex
	ready        sync.Cond
	now          func() int64
	logger       *slog.Logger
	plain, rated []*task // each in order of arrival
	tickets      int64
	overtaken    int
	closed       bool
	workers      sync.WaitGroup
}

func newScheduler(now func() int64) *scheduler {
	s := &scheduler{now: now}
	s.ready.L = &s.mu
	return s
}

func (s *scheduler) start() {
	for range runtime.GOMAXPROCS(0) {
		s.workers.Go(s.work)
	}
}

// wake makes sure that a task runs at least once from now on.
func (s *scheduler) wake(t *task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.running {
		t.woken = true
	} else if !t.queued {
		s.enqueue(t)
	}
}

func (s *scheduler) enqueue(t *task) {
	s.tickets++
	if t.queued, t.ticket = true, s.tickets; t.rated.Load() {
		t.since, s.rated = s.now(), append(s.rated, t)
	} else {
		s.plain = append(s.plain, t)
	}
	s.ready.Signal()
}

// take removes the task that is to run next, or gives nil.
func (s *scheduler) take() (t *task) {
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

// mostUrgent is -1 if no task is losing utility.
func (s *scheduler) mostUrgent() (index int) {
	if len(s.rated) == 0 {
		return -1
	}
	index, greatest, now := -1, 0.0, s.now()
	for i, t := range s.rated {
		var urgency float64
		if guard.Do(s.logger, "rating a task", func() { urgency = t.urgency(now, t.since) }); urgency > greatest {
			index, greatest = i, urgency
		}
	}
	return index
}

func (s *scheduler) work() {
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
		guard.Do(s.logger, "a task", func() { more = t.run() }) // a last resort: each task tells its own readers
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

// setAside leaves a long slice the worker that it has, and starts another for the rest of the tasks.
func (s *scheduler) setAside(t *task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.running && !t.aside && !s.closed {
		t.aside = true
		s.workers.Go(s.work)
	}
}

func (s *scheduler) close() {
	s.mu.Lock()
	s.closed = true
	s.ready.Broadcast()
	s.mu.Unlock()
	s.workers.Wait()
}
