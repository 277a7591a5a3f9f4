package generator

import (
	"context"
	"math"
	"sync"

	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/connector/intake"
	"aurora-sql/internal/connector/job"
	"aurora-sql/internal/value/datetime"
)

const (
	// never is the due time of the next step for a generator that has ended.
	never      = math.MaxInt64
	retryAfter = datetime.Second
)

// schedule takes a generator's steps under one version of the catalog. It has no goroutine of its own: the steps are
// taken in the clock's callbacks, so a manual clock returns with the rows committed.
type schedule struct {
	*Generator
	ctx   context.Context
	open  func() (*job.Job, error)
	meter *job.Meter

	mu        sync.Mutex // held while it works
	stopTimer func()
	maker     *rowMaker // nil until a job has been opened, and after it has failed
}

// Start runs the generator until a context ends. The caller then calls finish, before it starts the generator again.
func (g *Generator) Start(ctx context.Context, open func() (*job.Job, error), meter *job.Meter) (finish func()) {
	s := &schedule{Generator: g, ctx: ctx, open: open, meter: meter, stopTimer: func() {}}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sleepUntil(min(g.wakeAt, g.host.Now()+intake.StepInterval)) // so that a flood of DDL cannot put the step off for ever
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.stopTimer()
		s.closeJob()
	}
}

func (s *schedule) sleepUntil(time int64) {
	if s.wakeAt = time; time != never {
		s.stopTimer = s.host.Clock.At(datetime.ToTime(time), s.work)
	}
}

// work takes the steps that are due.
func (s *schedule) work() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.ctx.Err() == nil {
		var next int64
		err := guard.Run(s.host.Logger, "a generator", func() (err error) {
			next, err = s.step()
			return err
		})
		switch {
		case s.ctx.Err() != nil:
			return
		case err != nil:
			s.closeJob()
			s.meter.Outage(err)
			next = s.host.Now() + retryAfter
		default:
			s.meter.Ready()
		}
		if next > s.host.Now() {
			s.sleepUntil(next)
			return
		}
	}
}

// step makes one commit, and says when the next is due.
func (s *schedule) step() (next int64, err error) {
	if s.maker == nil {
		j, err := s.open()
		if err != nil {
			return 0, err
		}
		s.maker = &rowMaker{Generator: s.Generator, job: j}
		if err := s.maker.prepare(); err != nil {
			return 0, err
		}
	}
	step := s.maker.writer.Begin()
	defer step.Abort()
	if next, err = s.maker.fill(step); err != nil {
		return 0, err
	}
	return next, step.Commit()
}

func (s *schedule) closeJob() {
	if s.maker != nil {
		s.maker.job.Close()
	}
	s.maker = nil
}
