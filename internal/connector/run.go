package connector

import (
	"context"
	"time"

	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/connector/job"
)

// The pause before another attempt doubles from the least to the most.
const (
	leastPause = 250 * time.Millisecond
	mostPause  = 5 * time.Second
)

// run is a connector's work under one version of its definition.
type run struct {
	ctx    context.Context
	cancel context.CancelFunc
	done   chan struct{} // closed once it has been canceled, and it and all earlier runs have returned
}

func newRun() *run {
	r := &run{done: make(chan struct{})}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	return r
}

// follow does some work on a goroutine of its own, once an earlier run, if any, has closed its connections.
func (r *run) follow(earlier *run, work func()) {
	go func() {
		defer close(r.done)
		if earlier != nil {
			<-earlier.done
		}
		work()
	}()
}

// retry calls a function until it succeeds or the run is canceled, and reports each failure.
func (r *run) retry(host *job.Host, name string, longest time.Duration, attempt func() error, failed func(error)) {
	for pause := leastPause; r.ctx.Err() == nil; pause = min(2*pause, longest) {
		began := host.Clock.Now()
		err := guard.Run(host.Logger, name, attempt)
		if err == nil || r.ctx.Err() != nil {
			return
		}
		if host.Clock.Now().Sub(began) > 10*longest {
			pause = leastPause
		}
		due := make(chan struct{})
		stopTimer := host.Clock.AfterFunc(pause, func() { close(due) })
		failed(err)
		_ = wait(r.ctx, due) // the loop's condition deals with that
		stopTimer()
	}
}

func wait(ctx context.Context, closed <-chan struct{}) error {
	select {
	case <-closed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
