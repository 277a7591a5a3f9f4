// Package shed is load shedding: where a query's rows can be dropped without making any other row wrong, how
// much each query should drop so that all fit the processors, and the dropping itself.
//
// The Shedder plans on a timer's goroutine, or on that of the query which wakes it, from meters that any goroutine
// may read. It takes no query's lock: it leaves a request with the query's Drops. The query itself makes that a
// durable decision at the start of a commit, and a replay follows the decisions, and so drops the same rows.
package shed

import (
	"iter"
	"log/slog"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"aurora-sql/catalog/qos"
	"aurora-sql/exec/stream"
	"aurora-sql/graph"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/value/datetime"
)

const (
	// interval is the time between two rounds of planning.
	interval = 50 * datetime.Millisecond
	// quietRounds is how many rounds without input show that a query's load has passed.
	quietRounds = 10
)

// Query is a persistent query, as the Shedder sees it from another goroutine.
type Query interface {
	Quality() qos.Spec
	Drops() *Drops
	Graph() *graph.Graph
	Meter(box int) graph.Meter
	Live() stream.Inputs
	// Position is the last that it has finished, and LastWorked the time of the last commit that it had to run for.
	Position() int64
	LastWorked() int64
	// Wake has it run soon, and does not block.
	Wake()
}

// Shedder decides, from the rates and costs of all persistent queries, what those with qos_loss drop.
// It runs only while one of them has input or is dropping.
type Shedder struct {
	queries iter.Seq[Query]
	clock   clock.Clock
	logger  *slog.Logger
	awake   atomic.Bool

	mu        sync.Mutex
	stop      func() // of the timer
	closed    bool
	last      int64 // the time of the last round
	estimates map[Query]*estimate
}

// NewShedder makes one that sleeps. Queries lists those that are running, each time that it is ranged over.
func NewShedder(queries iter.Seq[Query], clk clock.Clock, logger *slog.Logger) *Shedder {
	return &Shedder{queries: queries, clock: clk, logger: logger}
}

// Wake is called whenever a query that may shed has input, or is dropping.
func (s *Shedder) Wake() {
	if !s.awake.Load() && !s.awake.Swap(true) {
		s.round()
	}
}

// Close stops the planning for good.
func (s *Shedder) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed = true; s.stop != nil {
		s.stop()
	}
}

// round leaves the queries dropping what they were if it panics. The next Wake starts afresh.
func (s *Shedder) round() {
	if !guard.Do(s.logger, "the shedder", s.plan) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.estimates = nil
		s.awake.Store(false)
	}
}

func (s *Shedder) plan() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	now := datetime.FromTime(s.clock.Now())
	if s.estimates == nil {
		s.last = now
	}
	seconds := float64(max(now-s.last, interval)) / float64(datetime.Second)
	estimates, busy, strained := map[Query]*estimate{}, false, false
	var loads []*load
	known := stream.Backlogs{}
	for q := range s.queries {
		est := s.estimates[q]
		if est == nil {
			if isIdle(q, now) {
				continue
			}
			est = newEstimate(q)
		}
		est.update(now, seconds, known)
		estimates[q], loads = est, append(loads, &est.load)
		busy = busy || len(q.Quality().Loss) > 0 && est.quiet < quietRounds || est.isDropping()
		// Estimates alone start no shedding: some output has to be feeling the load.
		strained = strained || est.isDropping() || est.delay > q.Quality().Patience()/3
	}
	if s.last, s.estimates = now, estimates; strained {
		allot(loads, runtime.GOMAXPROCS(0))
		for _, est := range estimates {
			est.decide()
		}
	}
	if s.awake.Store(busy); busy {
		s.stop = s.clock.AfterFunc(datetime.ToDuration(interval), s.round)
	} else {
		s.estimates = nil
	}
}

// isIdle reports whether a query can be left out of a plan, because it cannot shed and makes no load.
func isIdle(q Query, now int64) bool {
	return len(q.Quality().Loss) == 0 && q.Drops().sites() == nil &&
		q.LastWorked() < now-quietRounds*interval && q.Live().LastCommit() <= q.Position()
}

func (est *estimate) isDropping() bool {
	return slices.ContainsFunc(est.keeps, func(keep float64) bool { return keep < 1 })
}

// decide asks the query to drop what has been allotted to it.
func (est *estimate) decide() {
	next := &decision{}
	for i, keep := range est.keeps {
		site := &est.load.sites[i]
		if site.keep = damp(keep, site.keep); est.quiet >= quietRounds {
			site.keep = 1
		}
		next.Keeps, next.Cutoffs = append(next.Keeps, site.keep), append(next.Cutoffs, site.grades.cutoff(site.keep))
	}
	q := est.query
	q.Drops().lost.Store(int64((1 - est.load.delivered()) * lostScale))
	if !slices.Equal(next.Keeps, est.keeps) {
		est.keeps = next.Keeps
		q.Drops().wanted.Store(next)
		q.Wake()
	}
}
