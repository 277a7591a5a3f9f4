package exec

import (
	"context"

	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// start fixes what the cursor will read.
func (c *Cursor) start(ctx context.Context) error {
	if err := c.recordStartTime(); err != nil {
		return err
	}
	err := c.awaitInputs(ctx)
	if isOfTheDisk(err) { // which may have room again
		c.engine.reviveStalled(ctx)
		err = c.awaitInputs(ctx)
	}
	if err != nil {
		return err
	}
	if limit := c.Graph.FinalLimit(); limit != nil {
		c.gate = c.nodes[limit.ID] // it counts only the rows that are sent
	}
	if err := c.locateSince(); err != nil {
		return err
	}
	if err := c.checkViews(); err != nil {
		return err
	}
	c.setClockToInputs()
	if err := c.overlay.compute(ctx, c.scans, c.began.position); err != nil {
		return err
	}
	if err := c.takeContents(); err != nil {
		return err
	}
	firstRead := c.began.position + 1
	for _, s := range c.live {
		firstRead = min(firstRead, s.from)
	}
	c.done.Store(firstRead - 1)
	c.gatherExtra()
	return nil
}

// recordStartTime makes a tick if what a new cursor sends first depends on the clock, so that one
// which resumes it can find that time in the log.
func (c *Cursor) recordStartTime() error {
	if len(c.timers) == 0 || c.root() == nil || c.Since.Kind == graph.SincePosition {
		return nil
	}
	return c.engine.tick(need{stream: c.root(), column: commitlog.CommitTime}, c.engine.now())
}

// setClockToInputs has timers begin at the time of the last commit that is taken as read. Replaying
// does not bring them there, since a table's earlier commits, ticks included, come as its contents.
func (c *Cursor) setClockToInputs() {
	if len(c.timers) == 0 {
		return
	}
	last := train.NoWatermark
	for _, s := range c.live {
		last = max(last, s.stream.stored.WatermarkAt(c.began.contents, commitlog.CommitTime))
	}
	if last != train.NoWatermark {
		c.began.time, c.Env.Now, c.presentAt = last, last, c.began.contents
	}
}

// awaitInputs chooses the moment at which the cursor begins, and waits for its inputs to reach that.
func (c *Cursor) awaitInputs(ctx context.Context) (err error) {
	if c.began = (moment{time: c.engine.now()}); len(c.scans) > 0 {
		c.began.position, err = c.Newest(ctx)
	}
	if c.reader.Position > 0 && !c.continuous() {
		c.began.position = c.reader.Position
	}
	for i := 0; i < len(c.scans) && err == nil; i++ {
		if err = c.scans[i].stream.await(ctx, c.began.position); err == nil && c.reader.Position > 0 {
			err = c.scans[i].checkSnapshot()
		}
	}
	return err
}

// locateSince decides from which position the cursor sends, and whether its present rows come first.
func (c *Cursor) locateSince() error {
	if !c.output().flows {
		c.Since = c.sinceAsPosition()
	}
	c.began.contents = c.began.position
	sendFrom := int64(1)
	switch c.Since.Kind {
	case graph.SinceUnsaid:
		sendFrom = c.began.position + 1
	case graph.SincePosition:
		sendFrom = max(c.Since.Position, 1)
		if c.continuous() {
			c.began.contents = min(c.began.position, sendFrom-1)
		}
	}
	resumes := c.Since.Kind == graph.SincePosition && sendFrom > 1
	if !c.continuous() {
		c.stamp.Position = c.began.position
	}
	if c.silent = resumes; !resumes {
		c.presentAt = c.began.contents
	}
	if resumes || !c.Graph.Output().Schema.Retracts {
		return c.locate(sendFrom)
	}
	if !c.needsNetting() {
		c.sendPresentDirectly()
	} else if err := c.result.gather(); err != nil {
		return err
	}
	err := c.locate(1)
	c.sendFrom = sendFrom
	return err
}

// sinceAsPosition is what SINCE means for tables and views alone, which are never read from empty:
// only their changes from then on are wanted.
func (c *Cursor) sinceAsPosition() graph.Since {
	from := c.began.position + 1
	switch c.Since.Kind {
	case graph.SinceNow:
	case graph.SinceAgo:
		for _, s := range c.live {
			if first := s.firstSinceAgo(); first <= s.stream.stored.Last().Position {
				from = min(from, first)
			}
		}
	default:
		return c.Since
	}
	return graph.Since{Kind: graph.SincePosition, Position: from}
}

func (c *Cursor) retainedFrom(s *stream) int64 { return s.retainedFrom(c.began.time) }

// gatherExtra fixes the rows that are not in the log, since they may change before they are read.
func (c *Cursor) gatherExtra() {
	c.system = map[*graph.Box][]*train.Train{}
	for _, box := range c.Graph.Boxes {
		if spec, ok := box.Spec.(*graph.System); ok {
			c.system[box] = c.reader.System(spec)
			for _, t := range c.system[box] {
				c.nodes[box.ID].scratch += int64(t.Footprint())
			}
			_ = c.nodes[box.ID].measure() // a refusal stands, and is met by the first fetch
		} else if s := c.scanAt(box); s != nil && c.overlay != nil {
			s.written = c.reader.Transaction.written(s)
		}
	}
}

// checkSnapshot refuses to read a view at a position from before its query began, where it has no rows or another query's.
func (s *scan) checkSnapshot() error {
	p, view := s.node.pipeline, s.stream.relation()
	if !view.IsPersistent() || !view.HasContents() || s.stream.private || p.continuous() || p.began.position > view.Query.Position {
		return nil
	}
	return sqlerr.New(sqlerr.SerializationFailure, `materialized view "%s" was created or replaced after this transaction took its snapshot`, view.Name).
		WithHint("Run the transaction again.")
}
