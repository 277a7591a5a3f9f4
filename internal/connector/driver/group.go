package driver

import (
	"context"
	"log/slog"
	"sync"

	"aurora-sql/internal/base/guard"
)

// Group is the goroutines that serve one connection. Its context ends, with the cause, when the first of them does.
type Group struct {
	Context context.Context
	// Fail ends the context.
	Fail context.CancelCauseFunc

	logger  *slog.Logger
	running sync.WaitGroup
}

// NewGroup makes a group, which must be closed. A nil logger is the default one.
func NewGroup(ctx context.Context, logger *slog.Logger) *Group {
	g := &Group{logger: logger}
	g.Context, g.Fail = context.WithCancelCause(ctx)
	return g
}

// Go starts some work, which returns once the context has ended.
func (g *Group) Go(what string, work func() error) {
	g.running.Go(func() { g.Fail(guard.Run(g.logger, what, work)) })
}

// Blame gives the reason why the context has ended, since other errors follow from that. Until then it gives the error.
func (g *Group) Blame(err error) error {
	if err != nil && g.Context.Err() != nil {
		return context.Cause(g.Context)
	}
	return err
}

// Close ends the context, and waits for the goroutines.
func (g *Group) Close() {
	g.Fail(nil)
	g.running.Wait()
}
