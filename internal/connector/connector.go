package connector

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/generator"
	"aurora-sql/internal/connector/intake"
	"aurora-sql/internal/connector/job"
	"aurora-sql/internal/connector/kinds"
	"aurora-sql/internal/connector/outflow"
	"aurora-sql/sqlfront"
)

// connector is the state of a source or a sink that survives from one run to the next.
type connector struct {
	host     *job.Host
	holds    *intake.Holds
	id       uint64
	progress *job.Progress
	meter    *job.Meter
	uses     []uint64     // itself, and all that its plan depends on
	hold     *intake.Hold // of a source from another system into a stream
	bookmark atomic.Pointer[stream.Bookmark]
	paused   atomic.Bool

	mu        sync.Mutex
	relation  *catalog.Relation
	run       *run
	outcome   <-chan struct{} // closed once the run has been ready or has failed, or a pause has taken effect
	generator *generator.Generator
}

func newConnector(host *job.Host, holds *intake.Holds, changed func(), relation *catalog.Relation, progress *job.Progress) *connector {
	c := &connector{host: host, holds: holds, id: relation.ID, progress: progress}
	c.meter = job.NewMeter(host.Logger.With("connector", relation.Name), func(failing bool) {
		if bookmark := c.bookmark.Load(); bookmark != nil {
			bookmark.SetStalled(failing || c.paused.Load())
		}
		changed()
	})
	host.Rejects.KeepSerial(c.id, true)
	intake.RestoreRejects(host, c.id, progress)
	return c
}

// define takes a new definition, and gives the function that begins its run. Any earlier run has been halted.
func (c *connector) define(relation *catalog.Relation, among *catalog.Snapshot) (start func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	definition := relation.Connector
	if definition.Driver == catalog.GeneratorDriver && (c.relation == nil || !c.relation.Connector.Equal(definition)) {
		c.generator = generator.New(c.host, definition.Generator)
	}
	c.relation = relation
	c.uses = lists.Map(among.Expanded([]uint64{c.id}), func(r *catalog.Relation) uint64 { return r.ID })
	c.paused.Store(definition.Paused)
	attached := c.attach(among)
	return func() { c.start(among, attached) }
}

func (c *connector) start(among *catalog.Snapshot, attached error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	relation, definition, earlier, r := c.relation, c.relation.Connector, c.run, newRun()
	c.run, c.outcome = r, c.meter.Restart()
	open := func() (*job.Job, error) {
		if attached != nil {
			return nil, attached
		}
		return job.Open(r.ctx, c.host, relation, among, c.progress, c.meter)
	}
	switch hold, bookmark := c.hold, c.bookmark.Load(); {
	case definition.Paused:
		c.outcome = r.done
		r.follow(earlier, func() {})
	case c.generator != nil:
		finish := c.generator.Start(r.ctx, open, c.meter)
		r.follow(earlier, func() {
			<-r.ctx.Done()
			finish()
		})
	default:
		longest := mostPause
		if !definition.ReachesOut() {
			longest = time.Second
		}
		r.follow(earlier, func() {
			r.retry(c.host, relation.Name, longest, func() error { return attempt(open, hold, bookmark) }, c.meter.Outage)
		})
	}
}

// attach takes the connector's place in the stream that it reads or writes, which it keeps even while it is paused.
func (c *connector) attach(among *catalog.Snapshot) error {
	definition := c.relation.Connector
	if from := among.ByID(definition.From); from != nil && c.bookmark.Load() == nil {
		s, err := c.host.Engine.Stream(from)
		if err != nil {
			return err
		}
		c.bookmark.Store(s.Bookmark(c.relation.Name, outflow.Delivered(c.relation, among, c.progress.Totals()).Position))
	}
	if into := among.ByID(definition.Into); definition.ReachesOut() && into != nil && into.IsStream() && c.hold == nil {
		s, err := c.host.Engine.Stream(into)
		if err != nil {
			return err
		}
		c.hold = c.holds.Add(s)
	}
	if isInherited(c.host, c.relation) {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the %s comes from a backup or a copy of another server, which may still be running it", c.relation.Kind).
			WithHint("If this server has taken that one's place, run ALTER %s %s RESUME.", c.relation.Keyword(), sqlfront.QuoteIdentifier(c.relation.Name))
	}
	return nil
}

// isInherited reports whether a connector's slots, sessions and targets may belong to the server that this one was copied from.
func isInherited(host *job.Host, relation *catalog.Relation) bool {
	return relation.Connector.ReachesOut() && relation.Connector.Timeline != host.Engine.Timeline()
}

var errReturned = errors.New("the driver has stopped without a cause")

// attempt runs one job until it fails.
func attempt(open func() (*job.Job, error), hold *intake.Hold, bookmark *stream.Bookmark) error {
	j, err := open()
	if err != nil {
		return err
	}
	defer j.Close()
	switch kind := kinds.Find(j.Relation.Connector.Driver); {
	case kind == nil:
		return copyToStream(j, bookmark)
	case j.Relation.Kind == catalog.Sink:
		out := outflow.New(j, bookmark)
		defer out.Close()
		return j.Conceal(cmp.Or(kind.Sink.Run(j.Context, out), errReturned))
	default:
		in, err := intake.New(j, hold)
		if err != nil {
			return err
		}
		defer in.Close()
		return j.Conceal(cmp.Or(kind.Source.Run(j.Context, in), errReturned))
	}
}

// fence returns when a run that has been canceled will commit nothing more.
func (c *connector) fence() {
	if c.progress.Fence(); c.hold != nil {
		c.hold.Reset()
	}
	if !c.relation.Connector.ReachesOut() { // it waits for no other system
		<-c.run.done
	}
}

// release lets go of the streams of a connector that has been dropped.
func (c *connector) release() {
	if bookmark := c.bookmark.Load(); bookmark != nil {
		bookmark.Release()
	}
	if c.hold != nil {
		c.hold.Release()
	}
	c.host.Rejects.KeepSerial(c.id, false)
}

func (c *connector) await(ctx context.Context) error {
	c.mu.Lock()
	outcome, paused := c.outcome, c.relation.Connector.Paused
	c.mu.Unlock()
	if err := wait(ctx, outcome); err != nil || paused {
		return err
	}
	if err := c.meter.Failure(); !errors.Is(err, stream.ErrUnfilled) { // it is for the source to say why
		return err
	}
	return nil
}
