package exec

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
)

// silenceBeforeNotice is how long a client waits on a stream that sends nothing before being told why.
const silenceBeforeNotice = 3 * time.Second

// Reader is the client for whom a cursor runs.
type Reader struct {
	PID int32
	// Position is where a finite query reads, or 0 for the newest.
	Position int64
	// Transaction, if there is one, has writes that history is to show.
	Transaction *Transaction
	// System gives the present rows of a system view.
	System func(*graph.System) []*train.Train
	// MayRead reports whether the client may see the rows of some relations.
	MayRead func(relations []uint64) bool
	Notice  func(*sqlerr.Error)
	Warn    func(*sqlerr.Error)
}

// Cursor is a query that runs only while its client asks for rows. A slow client therefore just
// falls behind in the log. Its boxes run in a coroutine, which Next resumes and which stops at each
// train of the result, however many one step of input gives.
type Cursor struct {
	*pipeline
	reader  Reader
	system  map[*graph.Box][]*train.Train // the rows of system views
	wake    signal
	alarm   alarm
	release []func()
	endAt   atomic.Int64 // the last position to read, once the time of a FOR clause is up
	// firstTick is the position of the first tick that it has made since Newest, or 0. A derived stream
	// passes a tick on only when its own query has run.
	firstTick int64

	running  sync.Mutex // held against an eviction
	evicting bool
	lent     *train.Train
	stop     func()
	resume   func() (*train.Train, bool)
	yield    func(*train.Train) bool
	ctx      context.Context // of the call to Next that is under way
	err      error           // why the coroutine returned: io.EOF at the end of the result

	heartbeat                    heartbeat
	warnedOfError, toldOfSilence bool
}

var errClosed = errors.New("the cursor is closed")

// Open starts a query at the newest position, which it waits for derived streams to reach. It ends
// after a limit of wall-clock time, in microseconds, unless that is 0.
func (e *Engine) Open(ctx context.Context, query Query, limit int64, reader Reader) (*Cursor, error) {
	c := &Cursor{reader: reader, wake: make(signal, 1)}
	c.running.Lock()
	defer c.running.Unlock()
	var err error
	query.keepsFailures = query.Graph.Output().Spec.(*graph.Output).Changes && !query.Echo
	if txn := reader.Transaction; txn != nil && !query.Graph.IsContinuous() {
		if query.overlay, err = newOverlay(txn, query.Graph, c.mayRead); err != nil {
			return nil, err
		}
	} else if txn != nil {
		if err := txn.checkContinuous(query.Graph); err != nil {
			return nil, err
		}
	}
	if c.pipeline, err = e.newPipeline(query, c, query.SQL); err != nil {
		return nil, err
	}
	if err := c.start(ctx); err != nil {
		c.discard()
		return nil, err
	}
	c.endAt.Store(never)
	c.alarm = alarm{pipeline: c.pipeline, wake: c.wake.raise}
	c.resume, c.stop = iter.Pull(c.coroutine)
	c.release = []func(){c.stop, c.alarm.cancel, c.heartbeat.cancel, c.discard}
	if c.continuous() {
		c.release = append(c.release, c.subscribe(c.wake.raise, false), e.register(c.pipeline))
	}
	if limit > 0 {
		c.release = append(c.release, e.clock.AfterFunc(datetime.ToDuration(limit), func() {
			c.endAt.Store(e.log.Head().Position)
			c.demand(c.endAt.Load())
			c.wake.raise()
		}))
	}
	return c, nil
}

// Next returns a train of one or more rows, lent until the next call, or io.EOF at the end. It
// returns neither each time that it has dealt with all the input that it knew of; Wait then waits
// for more. If the context ends, the cursor loses nothing and can be used again.
func (c *Cursor) Next(ctx context.Context) (*train.Train, error) {
	c.running.Lock()
	defer c.running.Unlock()
	c.ctx, c.lent = ctx, nil
	c.checkSnapshots()
	t, alive := c.resume()
	switch {
	case !alive:
		c.discard()
		return nil, c.err
	case t == nil:
		return nil, context.Cause(ctx)
	}
	c.lent = new(*t) // an eviction clears the original
	return c.lent, nil
}

// Lent is the train that Next last returned, or nil if the cursor has since been closed or evicted.
func (c *Cursor) Lent() *train.Train {
	c.running.Lock()
	defer c.running.Unlock()
	return c.lent
}

// Newest is the position up to which a read that begins now must see: that of every commit so far,
// and of what the clock has done upstream.
func (c *Cursor) Newest(ctx context.Context) (int64, error) {
	c.firstTick = 0
	if err := c.keepTime(ctx, map[*persistent]bool{}); err != nil {
		return 0, err
	}
	position, err := c.engine.Newest()
	c.demand(position)
	return position, err
}

// Reached reports whether Next has returned all the rows of the commits up to a position, and of any
// tick that was due to the cursor itself when Newest was called.
func (c *Cursor) Reached(position int64) bool { return c.done.Load() >= max(position, c.firstTick) }

// Wait waits until Next may have more, a deadline's channel is ready, or the context ends.
func (c *Cursor) Wait(ctx context.Context, deadline <-chan struct{}) error {
	silent := make(signal, 1)
	if !c.toldOfSilence && slices.ContainsFunc(c.withSources(), (*pipeline).holdsRows) {
		defer c.engine.clock.AfterFunc(silenceBeforeNotice, silent.raise)()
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
func (c *Cursor) Wake() { c.wake.raise() }

func (c *Cursor) explainSilence() {
	var needs []need
	for _, p := range c.withSources() {
		needs = append(needs, p.needs()...)
	}
	for _, n := range needs {
		if n.due(c.engine.now()) == never {
			c.toldOfSilence = true
			c.reader.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `waiting for stream "%s", which is silent`, n.stream.relation().Name).
				WithDetail("Results are held until its watermark reaches %s.", n.timeText(c.Env.Zone)).
				WithHint("Write newer rows, give the stream an idle_timeout, or move its watermark with ADVANCE STREAM."))
			return
		}
	}
}

// Close frees the cursor. It may be called again.
func (c *Cursor) Close() {
	c.running.Lock()
	defer c.running.Unlock()
	for _, release := range c.release {
		release()
	}
	c.release, c.lent, c.system, c.err = nil, nil, nil, cmp.Or(c.err, errClosed)
}

func (c *Cursor) coroutine(yield func(*train.Train) bool) {
	c.yield = func(t *train.Train) bool {
		resumed := yield(t)
		if !resumed && c.evicting {
			panic(eviction{})
		}
		return resumed
	}
	c.err = c.guard(c.run)
}

func (c *Cursor) run() error {
	if limit := c.Graph.FinalLimit(); limit != nil && limit.Spec.(*graph.Limit).Count == 0 {
		return io.EOF // the box would say so only when its first row came
	}
	if err := c.output().measure(); err != nil {
		return err
	}
	if err := c.pushFinite(c.began.position, c.system); err != nil {
		return err
	}
	if err := c.openLive(); err != nil {
		return err
	}
	for !c.finished() {
		if err := c.catchUp(); err != nil {
			return err
		}
		// Windows that the clock has closed are among what there is.
		if c.alarm.check() {
			c.firstTick = cmp.Or(c.firstTick, c.engine.log.Head().Position)
			if err := c.catchUp(); err != nil {
				return err
			}
			c.wake.raise()
		}
		if err := c.reportProgress(); err != nil {
			return err
		}
		if c.finished() || c.done.Load() >= c.endAt.Load() {
			break
		}
		if err := c.uncountReaders(); err != nil {
			return err
		}
		if c.rest(false); !c.yield(nil) {
			return errClosed
		}
	}
	return io.EOF
}

// catchUp processes the commits that have been made so far, and no later ones.
func (c *Cursor) catchUp() error {
	limit, err := frontier(c.live, min(c.engine.log.Head().Position, c.endAt.Load()))
	if err != nil {
		return err
	}
	limit, failure := c.soundUpTo(limit)
	for more := true; more && err == nil; {
		more, err = c.step(limit)
	}
	if err == nil && c.done.Load() >= limit && !c.finished() {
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

func (*Cursor) beginCommit(int64) {}

// mayShare is false of a cursor that reports on every commit.
func (c *Cursor) mayShare() bool { return !c.result.spec.Progress }

func (*Cursor) storedMarks() ([]int, *train.Train) { return nil, nil }

func (c *Cursor) rowFailed(cause error) {
	if !c.warnedOfError {
		c.warnedOfError = true
		failure := sqlerr.From(cause)
		c.reader.Warn(sqlerr.New(failure.Code, "a row was skipped: %s", failure.Message).
			WithHint("The query goes on. This row and any others that fail are listed in aurora.rejects."))
	}
}

func (c *Cursor) describe(status *QueryStatus) {
	status.PID, status.SkipsErrors = c.reader.PID, !c.keepsFailures
}
