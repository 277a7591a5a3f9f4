package exec

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"aurora-sql/catalog/qos"
	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/value/datetime"
)

const (
	shedInterval = 50 * datetime.Millisecond
	// quietRounds without input make a load one that has passed.
	quietRounds = 10
)

// shedder decides, from the rates and costs of all persistent queries, what those with qos_loss drop.
// It runs only while one of them has input or is dropping.
type shedder struct {
	awake atomic.Bool

	mu        sync.Mutex
	stop      func() // of the timer
	closed    bool
	last      int64 // the time of the last round
	estimates map[*persistent]*estimate
}

// rouse is called whenever a query that may shed has input.
func (e *Engine) rouse() {
	if s := &e.shedder; !s.awake.Load() && !s.awake.Swap(true) {
		e.shedRound()
	}
}

func (s *shedder) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed = true; s.stop != nil {
		s.stop()
	}
}

// shedRound leaves the queries dropping what they were if it panics. The next input starts it afresh.
func (e *Engine) shedRound() {
	if s := &e.shedder; !guard.Do(e.logger, "the shedder", e.planShedding) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.estimates = nil
		s.awake.Store(false)
	}
}

func (e *Engine) planShedding() {
	s := &e.shedder
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	now := e.now()
	if s.estimates == nil {
		s.last = now
	}
	seconds := float64(max(now-s.last, shedInterval)) / float64(datetime.Second)
	estimates, busy, strained := map[*persistent]*estimate{}, false, false
	var loads []*qos.Load
	known := backlogs{}
	for _, stream := range e.allStreams() {
		q := stream.producer()
		if q == nil || q.health() != nil {
			continue
		}
		est := s.estimates[q]
		if est == nil && len(q.quality().Loss) == 0 && q.drops.sites() == nil && q.lastWorked.Load() < now-quietRounds*shedInterval && q.lastInput() <= q.position() {
			continue // idle
		}
		if est == nil {
			est = newEstimate(q)
		}
		est.update(now, seconds, known)
		estimates[q], loads = est, append(loads, &est.load)
		busy = busy || len(q.quality().Loss) > 0 && est.quiet < quietRounds || est.isDropping()
		// Estimates alone start no shedding: some output has to be feeling the load.
		strained = strained || est.isDropping() || est.delay > q.quality().Patience()/3
	}
	if s.last, s.estimates = now, estimates; strained {
		qos.Allot(loads, runtime.GOMAXPROCS(0))
		for _, est := range estimates {
			est.decide()
		}
	}
	if s.awake.Store(busy); busy {
		s.stop = e.clock.AfterFunc(datetime.ToDuration(shedInterval), e.shedRound)
	} else {
		s.estimates = nil
	}
}

func (est *estimate) isDropping() bool {
	return slices.ContainsFunc(est.keeps, func(keep float64) bool { return keep < 1 })
}

// decide asks the query to drop what has been allotted to it.
func (est *estimate) decide() {
	next := &decision{}
	for i, keep := range est.keeps {
		site := &est.load.Sites[i]
		if site.Keep = qos.Damp(keep, site.Keep); est.quiet >= quietRounds {
			site.Keep = 1
		}
		next.Keeps, next.Cutoffs = append(next.Keeps, site.Keep), append(next.Cutoffs, site.Grades.Cutoff(site.Keep))
	}
	q := est.query
	q.lost.Store(int64((1 - est.load.Delivered()) * lostScale))
	if !slices.Equal(next.Keeps, est.keeps) {
		est.keeps = next.Keeps
		q.drops.wanted.Store(next)
		q.engine.scheduler.wake(&q.task)
	}
}
