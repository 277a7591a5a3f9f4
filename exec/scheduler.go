package exec

import (
	"runtime"
	"sync"
)

// task is work that is done a slice at a time, by one worker at a time.
type task struct {
	// run does a slice, and reports whether more is ready.
	run func() (more bool)

	// These are guarded by the scheduler's mutex.
	queued, running bool
	woken           bool // while it was running
	aside           bool // another worker has taken the place of the one that runs it
}

// scheduler runs the tasks that have work, in turn, on one worker for each processor. A task with
// none costs nothing.
type scheduler struct {
	mu      sync.Mutex
	ready   sync.Cond
	queue   []*task
	closed  bool
	workers sync.WaitGroup
}

func newScheduler() *scheduler {
	s := &scheduler{}
	s.ready.L = &s.mu
	for range runtime.GOMAXPROCS(0) {
		s.workers.Go(s.work)
	}
	return s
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
	t.queued = true
	s.queue = append(s.queue, t)
	s.ready.Signal()
}

func (s *scheduler) work() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.closed {
		if len(s.queue) == 0 {
			s.ready.Wait()
			continue
		}
		t := s.queue[0]
		s.queue[0], s.queue = nil, s.queue[1:]
		t.queued, t.running, t.woken = false, true, false
		s.mu.Unlock()
		more := t.run()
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
