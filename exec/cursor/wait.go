package cursor

import (
	"context"
	"slices"
	"time"

	"aurora-sql/exec/notify"
	"aurora-sql/exec/persistent"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/watermark"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/base/sqlerr"
)

// silenceBeforeNotice is how long a client waits on a stream that sends nothing before being told why.
const silenceBeforeNotice = 3 * time.Second

// Wait waits until Next may have more, a deadline's channel is ready, or the context ends.
func (c *Cursor) Wait(ctx context.Context, deadline <-chan struct{}) error {
	silent := notify.NewSignal()
	if !c.toldOfSilence && slices.ContainsFunc(c.withSources(), (*pipeline.Status).IsWaiting) {
		defer c.config.Runtime.Clock.AfterFunc(silenceBeforeNotice, silent.Raise)()
	}
	select {
	case <-c.wake:
	case <-deadline:
	case <-silent:
		c.explainSilence()
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// Wake ends the present or the next Wait. Any goroutine may call it.
func (c *Cursor) Wake() { c.wake.Raise() }

// runUpTo has the cursor run up to a position, even if a shared scan has nothing for it. Any goroutine may call it.
func (c *Cursor) runUpTo(position int64) {
	c.pipeline.Sharing.Demand(position)
	c.wake.Raise()
}

// follower implements stream.Follower.
type follower struct{ cursor *Cursor }

func (follower) Output() *stream.Stream { return nil }
func (f follower) Alert(position int64) { f.cursor.runUpTo(position) }

// withSources lists the cursor's query, and those of the derived streams that it reads, directly or not.
func (c *Cursor) withSources() []*pipeline.Status {
	all, seen := []*pipeline.Status{c.pipeline.Status}, map[*persistent.Query]bool{}
	for i := 0; i < len(all); i++ {
		for _, input := range all[i].Live() {
			if source := persistent.Of(input.Stream); source != nil && input.Spec.Contents == nil && !seen[source] {
				all, seen[source] = append(all, source.Status()), true
			}
		}
	}
	return all
}

// explainSilence tells the client if its results are held for a watermark that only a write can bring.
func (c *Cursor) explainSilence() {
	var needs []watermark.Need
	for _, source := range c.withSources() {
		needs = append(needs, source.Needs()...)
	}
	for _, n := range needs {
		if n.Due(c.config.Runtime.Now()) == saturating.Never {
			c.toldOfSilence = true
			c.reader.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `waiting for stream "%s", which is silent`, n.Stream.Relation().Name).
				WithDetail("Results are held until its watermark reaches %s.", n.Text(c.query.Env.Zone)).
				WithHint("Write newer rows, give the stream an idle_timeout, or move its watermark with ADVANCE STREAM."))
			return
		}
	}
}
