// Package exec runs box graphs over the commit log. The Engine wires together the packages beneath this one,
// none of which knows of it. Each imports only those in the rows below its own:
//
//	cursor, maintenance       a client's query; checkpoints and trimming in the background
//	preview                   what an open transaction will do to views
//	persistent, transaction   the queries of derived streams and views; a session's writes
//	monitor                   the status of queries and streams
//	pipeline                  one query over the log: its scans, commits and result
//	dataflow                  the running boxes of one graph, with no knowledge of the log
//	replay                    how much of the log a query has to read again
//	handover                  the switch from one query to its replacement
//	sharedscan, shed          one read of a stream for many queries; load shedding
//	watermark                 what boxes wait for, and the ticks that bring it
//	stream                    relations at run time, and the graph in which they feed each other
//	table, failing            the rows of tables and views; rows that cannot be computed
//	unique                    the keys by which a stream ignores repeated rows
//	layout                    the slots in which the log stores columns
//	checkpoint, backpressure  files of state; slowing writers
//	reach, rejects            how far back a graph's results depend on its input; skipped rows
//	fence                     shielding boxes from watermarks that go back
//	lock                      the locks that transactions wait for
//	schedule, notify          the pool of workers; signals and mutexes
//
// Mutexes are taken in this order: a cursor's, the checkpoints', the definitions', a persistent query's, and then
// those of shared scans, heaps and sets of keys.
package exec

import (
	"context"
	"log/slog"

	"aurora-sql/exec/backpressure"
	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/cursor"
	"aurora-sql/exec/lock"
	"aurora-sql/exec/maintenance"
	"aurora-sql/exec/monitor"
	"aurora-sql/exec/persistent"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/rejects"
	"aurora-sql/exec/schedule"
	"aurora-sql/exec/sharedscan"
	"aurora-sql/exec/shed"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/table"
	"aurora-sql/exec/transaction"
	"aurora-sql/exec/unique"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/datetime"
)

// Engine runs the queries of one database. Any goroutine may use it.
type Engine struct {
	Memory *memory.Budget
	Locks  *lock.Manager

	log          *commitlog.Log
	runtime      *pipeline.Runtime
	streams      *stream.Registry
	heaps        *table.Config
	rejects      *rejects.List
	scheduler    *schedule.Scheduler
	backpressure backpressure.Controller
	checkpoints  *checkpoint.Manager
	monitor      *monitor.Registry
	persistent   *persistent.Manager
	maintenance  *maintenance.Loop
	cursors      cursor.Config
	transactions transaction.Config
}

// New makes an engine with no streams, which keeps its checkpoints in a store.
func New(log *commitlog.Log, store state.Store, budget *memory.Budget, clk clock.Clock, logger *slog.Logger, tuned tuning.Options) *Engine {
	e := &Engine{Memory: budget, Locks: lock.NewManager(clk, budget), log: log}
	// The maintenance loop depends on all the rest, which reaches it only through these.
	wake := func() { e.maintenance.Wake() }
	watch := func(s *stream.Stream) { e.maintenance.Watch(s) }
	noteGarbage := func() { e.maintenance.NoteGarbage() }

	e.scheduler = schedule.New(func() int64 { return datetime.FromTime(clk.Now()) }, logger)
	e.rejects = rejects.Load(store, clk, logger, func(id uint64) bool { return log.Stream(id) != nil })
	e.checkpoints = checkpoint.NewManager(log, store, clk, e.rejects.Save)
	e.heaps = &table.Config{Memory: budget, Store: store, Scheduler: e.scheduler, Clock: clk, Logger: logger, CheckpointDue: wake}
	e.streams = stream.NewRegistry(stream.Config{
		Log: log, Clock: clk, Changed: watch, Overfull: wake,
		Heaps: e.heaps,
		Keys:  &unique.Config{Log: log, Memory: budget, Store: store, Clock: clk},
	})
	sharedScans := sharedscan.NewManager(sharedscan.Config{
		Log: log, Scheduler: e.scheduler, Backpressure: &e.backpressure, Logger: logger,
		Mode: tuned.SharedScans, MemoryLimit: budget.Status().Limit,
	})
	e.runtime = &pipeline.Runtime{
		Log: log, Streams: e.streams, SharedScans: sharedScans, Rejects: e.rejects,
		Memory: budget, Clock: clk, Logger: logger, Tuning: tuned,
	}
	e.monitor = monitor.NewRegistry(e.runtime)
	decisions := shed.LoadDecisions(log)
	e.persistent = persistent.NewManager(persistent.Config{
		Runtime: e.runtime, Store: store, Scheduler: e.scheduler, Backpressure: &e.backpressure,
		Decisions: decisions, Monitor: e.monitor, WakeMaintenance: wake, Replaced: noteGarbage,
	})
	e.maintenance = maintenance.NewLoop(maintenance.Config{
		Log: log, Streams: e.streams, Checkpoints: e.checkpoints, Persistent: e.persistent,
		Decisions: decisions, Rejects: e.rejects, Clock: clk, Logger: logger,
	})
	e.cursors = cursor.Config{Runtime: e.runtime, Persistent: e.persistent, Monitor: e.monitor}
	e.transactions = transaction.Config{Log: log, Streams: e.streams, Memory: budget, Locks: e.Locks, Admit: e.Admit, Overfull: wake}
	return e
}

// Start runs the queries and the maintenance, once every relation is known. The queries have all been queued
// by then, so those that replay one stream subscribe to its shared scan before that has its first turn.
func (e *Engine) Start() {
	e.persistent.Recovered()
	e.scheduler.Start()
	e.maintenance.Start()
}

// Close stops the persistent queries. All cursors must have been closed.
func (e *Engine) Close() {
	e.maintenance.Close()
	e.persistent.Close()
	for _, s := range e.streams.All() {
		s.Stop()
	}
	e.scheduler.Close()
	e.rejects.Close()
}

// Checkpoint saves all state as of now, and deletes what has expired.
func (e *Engine) Checkpoint(ctx context.Context) error { return e.maintenance.Checkpoint(ctx) }

// Vacuum deletes the files that have expired.
func (e *Engine) Vacuum(ctx context.Context) error { return e.maintenance.Vacuum(ctx) }

// VacuumFull removes the deleted values of some relations from their files, and from those of state.
func (e *Engine) VacuumFull(ctx context.Context, ids []uint64) error {
	return e.maintenance.VacuumFull(ctx, ids)
}

// Backup sends the files of a data directory that has every commit acknowledged so far.
func (e *Engine) Backup(ctx context.Context, send commitlog.SendFile) error {
	return e.maintenance.Backup(ctx, send)
}
