// Package cursor runs the query of a client, finite or continuous, as that client asks for rows.
//
// A slow client therefore just falls behind in the log. The boxes run in a coroutine, which Next resumes on the
// session's own goroutine, and which stops at each train of the result, however many one step of input gives.
//
// Cursor.running is held while they run. The only other goroutine that takes it is one that evicts the cursor for
// want of memory. It comes before the other locks of the engine.
package cursor

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"aurora-sql/exec/monitor"
	"aurora-sql/exec/notify"
	"aurora-sql/exec/persistent"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/transaction"
	"aurora-sql/exec/watermark"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

// Config is what the cursors of a database need.
type Config struct {
	Runtime    *pipeline.Runtime
	Persistent *persistent.Manager
	Monitor    *monitor.Registry
}

// Reader is the client for whom a cursor runs.
type Reader struct {
	PID int32
	// Position is where a finite query reads, or 0 for the newest.
	Position int64
	// Transaction, if there is one, has writes that a finite query is to see.
	Transaction *transaction.Transaction
	// System gives the present rows of a system view.
	System func(*graph.System) []*train.Train
	// MayRead reports whether the client may see the rows of some relations.
	MayRead func(relations []uint64) bool
	Notice  func(*sqlerr.Error)
	Warn    func(*sqlerr.Error)
}

// Cursor is a running query of a client. Its methods are for one goroutine at a time, but for Wake.
type Cursor struct {
	Graph *graph.Graph

	config   *Config
	query    pipeline.Query
	reader   Reader
	pipeline *pipeline.Pipeline
	pinned   pipeline.Pinned // opened by the first call to Next
	wake     notify.Signal
	alarm    *watermark.Alarm
	release  []func()
	endAt    atomic.Int64 // the last position to read, once the time of a FOR clause is up
	// firstTick is the position of the first tick that it has made since Newest, or 0. A derived stream
	// passes a tick on only when its own query has run.
	firstTick int64

	running  sync.Mutex // held against an eviction
	evicting bool
	last     *train.Train // what Next has returned
	stop     func()
	resume   func() (*train.Train, bool)
	yield    func(*train.Train) bool
	ctx      context.Context // of the call to Next that is under way
	err      error           // why the coroutine returned: io.EOF at the end of the result

	heartbeat                    heartbeat
	warnedOfError, toldOfSilence bool
}

var errClosed = errors.New("the cursor is closed")

// Next returns a train of one or more rows, which is valid until the next call, or io.EOF at the end. It
// returns neither each time that it has processed all the input that it knew of; Wait then waits
// for more. If the context ends, the cursor loses nothing and can be used again.
func (c *Cursor) Next(ctx context.Context) (*train.Train, error) {
	c.running.Lock()
	defer c.running.Unlock()
	c.ctx, c.last = ctx, nil
	if cause := c.pipeline.Scans.EvictedSnapshot(); cause != nil && c.err == nil { // the eviction has yet to get here
		c.abort(cause)
	}
	t, alive := c.resume()
	switch {
	case !alive:
		c.pipeline.Discard()
		return nil, c.err
	case t == nil:
		return nil, context.Cause(ctx)
	}
	c.last = new(*t) // an eviction clears the original
	return c.last, nil
}

// Last is the train that Next last returned, or nil if the cursor has since been closed or evicted.
func (c *Cursor) Last() *train.Train {
	c.running.Lock()
	defer c.running.Unlock()
	return c.last
}

// Newest is the position up to which a read that begins now must see: that of every commit so far,
// and of what the clock has done upstream.
func (c *Cursor) Newest(ctx context.Context) (int64, error) {
	c.firstTick = 0
	if err := persistent.TickUpstream(ctx, c.pipeline.Status.Inputs()); err != nil {
		return 0, err
	}
	head, err := c.config.Runtime.Log.Barrier()
	c.pipeline.Sharing.Demand(head.Position)
	return head.Position, err
}

// Reached reports whether Next has returned all the rows of the commits up to a position, and of any
// tick that was due to the cursor itself when Newest was called.
func (c *Cursor) Reached(position int64) bool {
	return c.pipeline.Progress.Done() >= max(position, c.firstTick)
}

// Meters gives what has been measured of each box of the Graph.
func (c *Cursor) Meters() []graph.Meter { return c.pipeline.Status.Meters() }

// Scanned implements transaction.Source.
func (c *Cursor) Scanned() (relations []uint64, position int64) {
	return c.pipeline.Status.Inputs().IDs(), c.pipeline.Progress.Began().Position
}

// Close frees the cursor. It may be called again.
func (c *Cursor) Close() {
	c.running.Lock()
	defer c.running.Unlock()
	for _, release := range c.release {
		release()
	}
	c.release, c.last, c.err = nil, nil, cmp.Or(c.err, errClosed)
}

func (c *Cursor) describe(status *monitor.QueryStatus) {
	status.PID, status.Role, status.SQL = c.reader.PID, c.query.Role, c.query.SQL
	status.SkipsErrors = c.pipeline.Status.Failing() == nil
}
