package stream

import (
	"context"
	"time"

	"aurora-sql/exec/notify"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/sqlerr"
)

// sinkPatience is how long AwaitSinks waits while no sink moves.
const sinkPatience = 30 * time.Second

// AwaitSinks waits until the sinks have dealt with all that comes before a position. It fails if one of them has stopped.
func (r *Retention) AwaitSinks(ctx context.Context, clk clock.Clock, position int64) error {
	moved := notify.NewSignal()
	defer r.sinksMoved.Subscribe(moved.Raise)()
	for {
		behind := r.bookmarkBefore(position, func(*Bookmark) bool { return true })
		if behind == nil {
			return nil
		}
		if stalled := r.bookmarkBefore(position, func(b *Bookmark) bool { return b.stalled.Load() }); stalled != nil {
			return stalled.errBehind()
		}
		waiting, cancel := context.WithCancelCause(ctx)
		stop := clk.AfterFunc(sinkPatience, func() { cancel(behind.errBehind()) })
		select {
		case <-moved:
		case <-waiting.Done():
		}
		err := context.Cause(waiting)
		stop()
		if cancel(nil); err != nil {
			return err
		}
	}
}

func (b *Bookmark) errBehind() error {
	return sqlerr.New(sqlerr.ObjectInUse, `sink "%s" has yet to read what is to be removed`, b.sink).
		WithHint("See aurora.connectors for why. Resume or drop that sink, and try again.")
}
