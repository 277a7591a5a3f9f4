// Package outflow reads what a sink has to write from the log.
//
// A sink is a reader with a position, so a slow target makes no queue: its rows wait in the log. The rows of a stream are
// passed on as they are stored. The changes to a table or a view are netted for each commit, and sorted, so that they come in
// the same order however the view was computed.
package outflow

import (
	"context"
	"iter"
	"time"

	"aurora-sql/exec/notify"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/connector/job"
)

// recheckInterval is how often a sink whose view is failing looks again. A change of on_error upstream does not wake it.
const recheckInterval = time.Second

// Outflow implements driver.Outflow for one job.
type Outflow struct {
	*job.Job
	bookmark    *stream.Bookmark
	grown       notify.Signal
	unsubscribe func()

	reader    *reader // nil until the first rows are asked for
	next      func() (*driver.Chunk, bool)
	stop      func()
	from      driver.Mark
	goneBack  bool // reading begins before what has been committed
	unsettled unsettled
}

// New readies a job for its driver.
func New(j *job.Job, bookmark *stream.Bookmark) *Outflow {
	o := &Outflow{Job: j, bookmark: bookmark, grown: notify.NewSignal(), stop: func() {}}
	o.unsubscribe, o.from = bookmark.Stream().Subscribe(o.grown.Raise), o.Delivered()
	return o
}

// Close ends the reading.
func (o *Outflow) Close() {
	o.unsubscribe()
	o.stop()
}

// Delivered implements driver.Outflow.
func (o *Outflow) Delivered() driver.Mark { return Delivered(o.Relation, o.Among, o.Progress.Totals()) }

// Seek implements driver.Outflow.
func (o *Outflow) Seek(mark driver.Mark) error {
	stored, back := o.bookmark.Stream().Stored(), mark.Before(o.Delivered())
	if back { // before the check, so that nothing is deleted after it
		o.bookmark.Move(max(mark.Position, stored.First()-1))
	}
	switch furthest := mark.LastCommit(); {
	case !o.Host.Engine.HasHad(furthest):
		return sqlerr.New(sqlerr.SnapshotTooOld, "the target has rows of position %d, which this server has never had", furthest).
			WithDetail("They were written before this server was restored from a backup, or by another copy of it.").WithHint(startAgain)
	case back && (mark.Position+1 < stored.First() || mark.Before(Delivered(o.Relation, o.Among, job.Totals{}))):
		return sqlerr.New(sqlerr.SnapshotTooOld, "the target has gone back to position %d, and the rows after that have expired", mark.Position).
			WithHint(startAgain)
	}
	o.from, o.goneBack = mark, back
	return nil
}

const startAgain = "Drop the sink, empty its target, and create the sink again."

// Ready implements driver.Runtime. A sink is not ready while the query that it reads has failed, as its next read will say.
func (o *Outflow) Ready() {
	if _, err := o.bookmark.Stream().Frontier(o.Host.Engine.Head()); err == nil {
		o.Job.Ready()
	}
}

// Next implements driver.Outflow.
func (o *Outflow) Next(ctx context.Context) (*driver.Chunk, error) {
	return o.NextThrough(ctx, saturating.Never)
}

// NextThrough implements driver.Outflow.
func (o *Outflow) NextThrough(ctx context.Context, position int64) (*driver.Chunk, error) {
	for {
		if chunk, err := o.Poll(); chunk != nil || err != nil || o.reader.drained >= position {
			return chunk, err
		}
		stopTimer := func() {}
		if o.reader.isBlocked {
			stopTimer = o.Clock().AfterFunc(recheckInterval, o.grown.Raise)
		}
		select {
		case <-o.grown:
		case <-ctx.Done():
		}
		if stopTimer(); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
}

// Poll implements driver.Outflow.
func (o *Outflow) Poll() (_ *driver.Chunk, err error) {
	if o.reader == nil {
		if o.reader, err = newReader(o.Job, o.bookmark.Stream(), o.from); err != nil {
			return nil, err
		}
		o.next, o.stop = iter.Pull(o.reader.chunks)
	}
	chunk, ok := o.next()
	switch {
	case !ok:
		return nil, o.reader.err
	case chunk == nil:
		o.release()
	default:
		o.unsettled.add(chunk)
	}
	return chunk, nil
}

// Commit implements driver.Outflow.
func (o *Outflow) Commit(mark driver.Mark, records driver.Records) error {
	totals, changed := o.Progress.Totals(), driver.Records{}
	for name, value := range records {
		changed[job.DriverRecord(name)] = value
	}
	if mark == o.Delivered() && len(changed) == 0 {
		return nil
	}
	totals.Done, totals.Within, totals.Part = mark.Position, mark.Within, mark.Rows
	totals.Rows += o.unsettled.settle(mark)
	txn := o.Host.Engine.Begin()
	defer txn.Abort()
	if err := o.Progress.Commit(o.Context, txn, totals, changed); err != nil {
		return err
	}
	o.goneBack = false
	o.release()
	return nil
}

// release lets the log delete what has been delivered. If that is all that has been read, it includes the commits since
// which had nothing to send.
func (o *Outflow) release() {
	if o.goneBack {
		return
	}
	position := o.Delivered().Position
	if o.reader != nil && len(o.unsettled) == 0 && !o.Delivered().Before(o.from) {
		position = max(position, o.reader.passed)
	}
	if o.Context.Err() == nil {
		o.bookmark.Move(position)
	}
}
