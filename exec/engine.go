// Package exec runs box graphs over the commit log.
//
// A pipeline is one query's boxes, with its own position in the log. It merges its inputs in commit
// order and pushes one train at a time through its boxes, depth first, so no arc has a queue: the
// log is the queue. A Cursor is a pipeline that runs when its client asks for rows. A persistent
// query is one that a pool of workers runs whenever it has input, and whose output is stored.
package exec

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/datetime"
)

// Engine runs the queries of one database.
type Engine struct {
	Memory *memory.Budget

	log       *commitlog.Log
	clock     clock.Clock
	logger    *slog.Logger
	tuning    tuning.Options
	scheduler *scheduler
	rejects   rejectList
	store     state.Store
	upkeep    upkeep
	shedder   shedder
	ledgers   sync.Map // of []decision, by ledger
	laggards  laggards
	spins     broadcast // of a persistent query that has begun to spin
	defining  lock

	batchBytes int64        // the most that a feed reads in a turn
	batched    atomic.Int64 // the size of the batches that members hold
	started    atomic.Bool

	mu          sync.Mutex
	streams     map[uint64]*stream
	queries     map[int64]*pipeline // the continuous ones
	lastQueryID int64
}

// New makes an engine with no streams, which keeps its checkpoints in a store.
func New(log *commitlog.Log, store state.Store, budget *memory.Budget, clk clock.Clock, logger *slog.Logger, tuned tuning.Options) *Engine {
	e := &Engine{
		Memory: budget, log: log, store: store, clock: clk, logger: logger, tuning: tuned,
		defining: make(lock, 1), upkeep: upkeep{saving: make(lock, 1), wake: make(signal, 1), cancel: func() {}},
		streams: map[uint64]*stream{}, queries: map[int64]*pipeline{},
	}
	e.scheduler, e.batchBytes = newScheduler(e.now), batchBytes(budget.Status().Limit)
	e.loadLedgers()
	e.rejects.load(e)
	return e
}

// HoldDefinitions is the lock for DDL. While it is held no query is resumed, and no history deleted.
func (e *Engine) HoldDefinitions(ctx context.Context) (release func(), err error) {
	return e.defining.Unlock, e.defining.acquire(ctx)
}

// Close stops the persistent queries. All cursors must have been closed.
func (e *Engine) Close() {
	e.shedder.close()
	e.upkeep.cancel()
	e.upkeep.done.Wait()
	streams := e.allStreams()
	for _, s := range streams {
		if q := s.producer(); q != nil {
			q.stopping.Store(true) // all first, or one would take the end of its input for a failure
		}
	}
	for _, s := range streams {
		s.stop()
	}
	e.scheduler.close()
	e.rejects.close()
}

// Attach makes an input stream or a table known to queries.
func (e *Engine) Attach(relation *catalog.Relation) { e.publish(e.define(relation)) }

// Alter gives a stream new options, or more columns.
func (e *Engine) Alter(relation *catalog.Relation) error {
	s, err := e.stream(relation.ID, relation.Name)
	if err != nil {
		return err
	}
	s.restartSilence(e.now())
	s.definition.Store(relation)
	e.watch(s)
	s.alertReaders(e.log.Head().Position, map[*stream]bool{}) // on_error may have changed
	if root := s.root(); root == s {                          // so that the queries which wait on it look at their alarms again
		return e.commit(func(txn *commitlog.Txn) error { return txn.Tick(s.stored) })
	}
	return nil
}

// Detach forgets a stream, and stops the query that feeds it if there is one.
func (e *Engine) Detach(id uint64) {
	e.mu.Lock()
	s := e.streams[id]
	delete(e.streams, id)
	e.mu.Unlock()
	if s != nil {
		s.stop()
		e.upkeep.untidy.Store(true)
		e.upkeep.wake.raise()
	}
}

func (e *Engine) publish(s *stream) {
	defer e.watch(s)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.streams[s.relation().ID] = s
}

// stream finds a stream that a plan names, which may have been dropped since the plan was made.
func (e *Engine) stream(id uint64, name string) (*stream, error) {
	if s := e.findStream(id); s != nil {
		return s, nil
	}
	return nil, errDropped(name)
}

// findStream gives nil for a relation that has yet to be committed.
func (e *Engine) findStream(id uint64) *stream {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.streams[id]
}

func errDropped(name string) error {
	return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" has been dropped`, name)
}

func (e *Engine) allStreams() []*stream {
	e.mu.Lock()
	defer e.mu.Unlock()
	return sortedValues(e.streams)
}

// register lists a continuous query in Queries, until the result is called.
func (e *Engine) register(p *pipeline) (unregister func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.lastQueryID++
	p.id = e.lastQueryID
	e.queries[p.id] = p
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.queries, p.id)
	}
}

func (e *Engine) now() int64 { return datetime.FromTime(e.clock.Now()) }

// Health says why the log takes no writes, if it does not.
func (e *Engine) Health() error { return e.log.Health() }

// Commits counts the commits that the log has ever had.
func (e *Engine) Commits() int64 { return e.log.CommitsBetween(0, e.log.Head().Position) }
