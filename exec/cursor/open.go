package cursor

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/notify"
	"aurora-sql/exec/persistent"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/preview"
	"aurora-sql/exec/stream"
	"aurora-sql/graph"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/datetime"
)

// Open starts a query at the newest position, which it waits for derived streams to reach. It ends
// after a limit of wall-clock time, in microseconds, unless that is 0.
func Open(ctx context.Context, config *Config, query pipeline.Query, limit int64, reader Reader) (*Cursor, error) {
	c := &Cursor{Graph: query.Graph, config: config, query: query, reader: reader, wake: notify.NewSignal()}
	c.running.Lock()
	defer c.running.Unlock()
	if err := c.begin(ctx); err != nil {
		return nil, err
	}
	p := c.pipeline
	c.endAt.Store(saturating.Never)
	c.alarm = p.NewAlarm(c.Wake)
	c.resume, c.stop = iter.Pull(c.coroutine)
	c.release = []func(){c.stop, c.alarm.Cancel, c.heartbeat.cancel, p.Discard}
	if p.Status.IsContinuous() {
		c.release = append(c.release, p.Sharing.Subscribe(follower{c}, c.Wake, false), config.Monitor.Register(p.Status, c.describe))
	}
	if limit > 0 {
		c.release = append(c.release, config.Runtime.Clock.AfterFunc(datetime.ToDuration(limit), func() {
			c.endAt.Store(config.Runtime.Log.Head().Position)
			c.runUpTo(c.endAt.Load())
		}))
	}
	return c, nil
}

// begin builds and starts the pipeline, again if need be.
func (c *Cursor) begin(ctx context.Context) error {
	for {
		if err := c.build(); err != nil {
			return err
		}
		err := c.start(ctx)
		if err == nil {
			return nil
		}
		if c.pipeline.Discard(); !sqlerr.Is(err, sqlerr.SnapshotTooOld) || !c.wasOvertaken() {
			return err
		}
	}
}

// wasOvertaken reports whether the cursor, which is free to choose its position, has lost the rows of a table or a view there
// before it could fix them. VACUUM FULL can do that.
func (c *Cursor) wasOvertaken() bool {
	position := c.pipeline.Progress.Began().Position
	return c.reader.Position == 0 && position > 0 && slices.ContainsFunc(c.pipeline.Status.Inputs(), func(input stream.Input) bool {
		return input.Spec.Contents != nil && input.Stream.Stored().First() > position+1
	})
}

// build makes the cursor's pipeline.
func (c *Cursor) build() (err error) {
	output := c.Graph.Output().Spec.(*graph.Output)
	options := pipeline.Options{Label: c.query.SQL, EndsIfErased: c.Graph.IsContinuous()}
	if output.Changes && !c.query.Echo {
		options.Failures = pipeline.HoldOnFailure
	}
	switch txn := c.reader.Transaction; {
	case txn == nil:
	case c.Graph.IsContinuous():
		err = preview.CheckContinuous(c.config.Runtime.Streams, txn, c.Graph)
	default:
		previews := preview.Config{Runtime: c.config.Runtime, Persistent: c.config.Persistent}
		options.Overlay, err = preview.NewOverlay(previews, txn, c.Graph, c.mayRead)
	}
	if err != nil {
		return err
	}
	c.pipeline, err = pipeline.New(c.config.Runtime, c.query, pipeline.Host{
		Deliver: c.deliver, Poll: c.poll, Evict: c.evict, EvictSnapshot: c.evictSnapshot,
		ShowFailing: c.failIfRowFails, RowSkipped: c.warnOfSkippedRow,
		MayShare: func() bool { return !output.Progress }, // or else it has to report on every commit
	}, options)
	return err
}

// start fixes what the cursor will read.
func (c *Cursor) start(ctx context.Context) error {
	if err := c.recordStartTime(); err != nil {
		return err
	}
	position, now, err := c.awaitInputs(ctx)
	if persistent.IsDiskFailure(err) { // the disk may have room again
		c.config.Persistent.ResumeStalled(ctx)
		position, now, err = c.awaitInputs(ctx)
	}
	if err != nil {
		return err
	}
	located, err := c.pipeline.Startup.LocateAdHoc(position, now)
	if err != nil {
		return err
	}
	if err := c.checkViews(); err != nil {
		return err
	}
	c.pinned, err = located.Pin(ctx, c.reader.System)
	return err
}

// recordStartTime makes a tick if what a new cursor sends first depends on the clock, so that one
// which resumes it can find that time in the log.
func (c *Cursor) recordStartTime() error {
	if !c.pipeline.Status.HasTimers() || c.query.Since.Kind == graph.SincePosition {
		return nil
	}
	if root := c.pipeline.Status.Live().Root(); root != nil {
		return root.Ticker().Tick(commitlog.CommitTime, c.config.Runtime.Now())
	}
	return nil
}

// awaitInputs chooses the position and the time at which the cursor begins, and waits for its inputs to get there.
func (c *Cursor) awaitInputs(ctx context.Context) (position, now int64, err error) {
	inputs := c.pipeline.Status.Inputs()
	if now = c.config.Runtime.Now(); len(inputs) > 0 {
		position, err = c.Newest(ctx)
	}
	inSnapshot := c.reader.Position > 0 && !c.pipeline.Status.IsContinuous()
	if inSnapshot {
		position = c.reader.Position
	}
	for i := 0; i < len(inputs) && err == nil; i++ {
		if err = inputs[i].Stream.Await(ctx, position); err == nil && inSnapshot {
			err = cmp.Or(checkSnapshot(inputs[i].Stream, position), checkFilled(inputs[i], position))
		}
	}
	return position, now, err
}

// checkSnapshot refuses to read a view at a position from before its query began, where it has no rows or another query's. It also
// refuses to read a stream at a position from before rows were erased.
func checkSnapshot(s *stream.Stream, position int64) error {
	if s.Stored().Erasures().Last() > position {
		return sqlerr.New(sqlerr.SnapshotTooOld, `rows of stream "%s" were erased after this transaction took its snapshot`, s.Relation().Name).
			WithHint("Run the transaction again.")
	}
	view := s.Relation()
	if !view.IsPersistent() || !view.HasContents() || s.IsPrivate() || position > view.Query.Position {
		return nil
	}
	return sqlerr.New(sqlerr.SerializationFailure, `materialized view "%s" was created or replaced after this transaction took its snapshot`, view.Name).
		WithHint("Run the transaction again.")
}

// checkFilled refuses to read a table's column at a position from before its values were computed.
func checkFilled(input stream.Input, position int64) error {
	table := input.Stream.Relation()
	if column := table.FilledSince(position, input.Spec.Columns); column != nil && column.Filled != catalog.Uncommitted {
		return sqlerr.New(sqlerr.SerializationFailure, `column "%s" of table "%s" was rewritten after this transaction took its snapshot`, column.Name, table.Name).
			WithHint("Run the transaction again.")
	}
	return nil
}
