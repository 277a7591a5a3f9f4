package cursor

import (
	"cmp"
	"io"
	"sync/atomic"
	"time"

	"aurora-sql/graph"
	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/value/train"
)

func (c *Cursor) coroutine(yield func(*train.Train) bool) {
	c.yield = func(t *train.Train) bool {
		resumed := yield(t)
		if !resumed && c.evicting {
			// Were the boxes to return in the usual way, they would reuse the train that the session may be reading.
			panic(guard.Unwind{})
		}
		return resumed
	}
	c.err = guard.Run(c.config.Runtime.Logger, c.query.SQL, c.run)
}

// run is the body of the coroutine. It yields each train of the result, and nil when it has run out of input.
func (c *Cursor) run() error {
	if limit := c.Graph.FinalLimit(); limit != nil && limit.Spec.(*graph.Limit).Count == 0 {
		return io.EOF // the box would say so only when its first row came
	}
	if err := c.pipeline.Memory.Measure(); err != nil {
		return err
	}
	if err := c.pinned.Open(); err != nil {
		return err
	}
	for !c.pipeline.Finished() {
		if err := c.catchUp(); err != nil {
			return err
		}
		// Windows that the clock has closed are sent before the cursor counts as caught up.
		if c.alarm.Check() {
			c.firstTick = cmp.Or(c.firstTick, c.config.Runtime.Log.Head().Position)
			if err := c.catchUp(); err != nil {
				return err
			}
			c.wake.Raise()
		}
		if err := c.reportProgress(); err != nil {
			return err
		}
		if c.pipeline.Finished() || c.pipeline.Progress.Done() >= c.endAt.Load() {
			break
		}
		if err := c.pipeline.Scans.ReleaseBuffers(); err != nil {
			return err
		}
		if c.pipeline.Sharing.Rest(false); !c.yield(nil) {
			return errClosed
		}
	}
	return io.EOF
}

// catchUp processes the commits that have been made so far, and no later ones.
func (c *Cursor) catchUp() error {
	limit, err := c.pipeline.Status.Live().Frontier(min(c.config.Runtime.Log.Head().Position, c.endAt.Load()), nil)
	if err != nil {
		return err
	}
	limit, failure := c.soundUpTo(limit)
	for more := true; more && err == nil; {
		more, err = c.pipeline.Step(limit)
	}
	if err == nil && c.pipeline.Progress.Done() >= limit && !c.pipeline.Finished() {
		return failure
	}
	return err
}

func (c *Cursor) deliver(t *train.Train) error {
	if t.Len > 0 && !c.yield(t) {
		return errClosed
	}
	return nil
}

// poll pauses the boxes where they are, if the call that they run for has been canceled.
func (c *Cursor) poll() error {
	for c.ctx.Err() != nil {
		if !c.yield(nil) {
			return errClosed
		}
	}
	return nil
}

// heartbeatInterval is the longest that a client which asked for progress hears nothing.
const heartbeatInterval = time.Second

// heartbeat is the timer by which progress is repeated.
type heartbeat struct {
	due  atomic.Bool
	stop func() // of the timer, if one is set
}

func (h *heartbeat) cancel() {
	if h.stop != nil {
		h.stop()
	}
}

// reportProgress says how far a cursor has got, if that is news or it has long been quiet.
func (c *Cursor) reportProgress() error {
	if !c.pipeline.HasProgressRows() {
		return nil
	}
	isDue := c.heartbeat.due.Swap(false)
	if isDue || c.heartbeat.stop == nil {
		c.heartbeat.stop = c.config.Runtime.Clock.AfterFunc(heartbeatInterval, func() {
			c.heartbeat.due.Store(true)
			c.wake.Raise()
		})
	}
	return c.pipeline.SendProgressRow(isDue)
}
