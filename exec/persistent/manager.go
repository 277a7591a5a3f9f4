// Package persistent runs the queries that write derived streams and materialized views.
//
// Each is a pipeline that the scheduler's workers run, a slice at a time, whenever it has input. Its output is a
// function of the log, so it is stored without a sync. After a restart the query restores its checkpoint, replays
// with its output suppressed, and goes on from the last position of which output has survived.
//
// Whoever drives a query's pipeline holds its lock, Query.running: a worker for a slice, and a checkpoint, DDL or
// a reader for a moment. That lock is taken after those of the checkpoints and of the definitions, and before
// those of shared scans and heaps. A goroutine holds two only while a new query stops the one that it replaces.
package persistent

import (
	"iter"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/exec/backpressure"
	"aurora-sql/exec/monitor"
	"aurora-sql/exec/notify"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/schedule"
	"aurora-sql/exec/shed"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/storage/state"
)

// Config is what the persistent queries of a database need.
type Config struct {
	Runtime      *pipeline.Runtime
	Store        state.Store // has their checkpoints
	Scheduler    *schedule.Scheduler
	Backpressure *backpressure.Controller
	Decisions    *shed.DecisionLog
	Monitor      *monitor.Registry
	// WakeMaintenance is called when a checkpoint is due, a query has failed, or a stream is over its max_bytes.
	// Replaced is called when a query's files and decisions may have become garbage. Neither may block.
	WakeMaintenance func()
	Replaced        func()
}

// Manager starts, replaces and resumes persistent queries. The streams keep the queries themselves: see Of.
type Manager struct {
	config    Config
	runtime   *pipeline.Runtime
	shedder   *shed.Shedder
	stuck     notify.Broadcast // when a query has become stuck in one train
	recovered atomic.Bool
}

// NewManager makes a manager for a database that is being opened.
func NewManager(config Config) *Manager {
	m := &Manager{config: config, runtime: config.Runtime}
	m.shedder = shed.NewShedder(func(yield func(shed.Query) bool) {
		for q := range m.All() {
			if q.health() == nil && !yield(&q.service) {
				return
			}
		}
	}, m.runtime.Clock, m.runtime.Logger)
	return m
}

// Recovered is called once the queries that were there before the restart have all been derived.
func (m *Manager) Recovered() { m.recovered.Store(true) }

// Close tells every query that it is about to be stopped. Otherwise one would take the end of its input for a failure.
func (m *Manager) Close() {
	m.shedder.Close()
	for q := range m.All() {
		q.stopping.Store(true)
	}
}

// Of gives the query that writes a stream, or nil if clients do.
func Of(s *stream.Stream) *Query {
	q, _ := s.Producer().(*Query)
	return q
}

// All lists the queries, those of the oldest relations first.
func (m *Manager) All() iter.Seq[*Query] {
	return func(yield func(*Query) bool) {
		for _, s := range m.runtime.Streams.All() {
			if q := Of(s); q != nil && !yield(q) {
				return
			}
		}
	}
}

// queryOf finds the query of a relation that has one, unless it has been dropped.
func (m *Manager) queryOf(relation *catalog.Relation) (*Query, error) {
	s, err := m.runtime.Streams.Get(relation.ID, relation.Name)
	if err != nil {
		return nil, err
	}
	return Of(s), nil
}

// Derive makes a derived stream or a materialized view known to queries, and runs the query that
// writes it. One that already does must have been retired, or have failed.
func (m *Manager) Derive(relation *catalog.Relation, query pipeline.Query) error {
	query.ExpiresRows = relation.HasContents() && relation.Options.Retention != retention.Off
	q := &Query{
		manager: m, planned: query, firstName: relation.Name, definition: relation.Query,
		running: notify.NewLock(), replaying: !m.recovered.Load(),
	}
	q.service = service{runtime: m.runtime, shedder: m.shedder, task: &q.task, wake: q.Wake}
	q.ceiling.Store(saturating.Never)
	lost := q.restore(relation)
	if q.pipeline == nil {
		q.resetExtras(relation)
		var err error
		if q.pipeline, err = q.newPipeline(relation, query); err != nil {
			return err
		}
	}
	q.output = m.runtime.Streams.Define(relation)
	if old := Of(q.output); old != nil && q.saved.Position() == 0 {
		q.failures.Inherit(old.failures, q.definition.Position)
	}
	q.launch(relation, lost)
	return nil
}
