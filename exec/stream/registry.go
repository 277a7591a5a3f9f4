package stream

import (
	"context"
	"maps"
	"slices"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/exec/notify"
	"aurora-sql/exec/table"
	"aurora-sql/exec/unique"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/datetime"
)

// Config is what the streams of a database share.
type Config struct {
	Log   *commitlog.Log
	Clock clock.Clock
	Heaps *table.Config
	Keys  *unique.Config
	// Changed is called when a stream is published or given new options, and Overfull when one is
	// found to be over its max_bytes. Neither may block.
	Changed  func(*Stream)
	Overfull func()
}

// Registry finds the streams of a database by the ids of their relations.
type Registry struct {
	config       Config
	definitions  notify.Lock
	firstIndexes sync.Map // by relation, until its stream is made

	mu      sync.Mutex
	streams map[uint64]*Stream
}

// NewRegistry makes a registry with no streams.
func NewRegistry(config Config) *Registry {
	return &Registry{config: config, definitions: notify.NewLock(), streams: map[uint64]*Stream{}}
}

func (r *Registry) now() int64 { return datetime.FromTime(r.config.Clock.Now()) }

// HoldDefinitions takes the lock for DDL. While it is held no query is resumed, and no history deleted.
func (r *Registry) HoldDefinitions(ctx context.Context) (release func(), err error) {
	return r.definitions.Unlock, r.definitions.Acquire(ctx)
}

// Define gives a relation's stream its definition. A stream that is new cannot be found until Publish.
// A table or a view gets a new heap, unless its definition is the same and its heap has not overflowed.
func (r *Registry) Define(relation *catalog.Relation) *Stream {
	s := r.Find(relation.ID)
	if s == nil {
		s = newStream(r, r.config.Log.Stream(relation.ID))
		s.ticker.since = r.now()
		r.takeFirstIndexes(s, relation.ID)
		if !relation.IsPersistent() {
			s.stored.Subscribe(s.progress.Notify)
		}
	}
	s.loadStaleness(relation)
	s.followUniqueness(relation)
	if old := s.definition.Swap(relation); relation.HasContents() && (old != relation || s.Heap().Overflow() != nil) {
		if old := s.heap.Swap(table.NewHeap(r.config.Heaps, s)); old != nil {
			old.Stop()
		}
	}
	return s
}

// Publish makes a stream known to queries.
func (r *Registry) Publish(s *Stream) {
	defer r.config.Changed(s)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.streams[s.Relation().ID] = s
}

// Alter gives a stream new options, or completes Stream.Reshape.
func (r *Registry) Alter(relation *catalog.Relation) error {
	s, err := r.Get(relation.ID, relation.Name)
	if err != nil {
		return err
	}
	s.loadStaleness(relation)
	s.ticker.restartIdleness()
	s.followUniqueness(relation)
	if s.definition.Store(relation); relation.Kind == catalog.Table {
		s.Heap().Start()
	}
	r.config.Changed(s)
	s.AlertFollowers(r.config.Log.Head().Position) // on_error may have changed
	if s.Producer() != nil {
		return nil
	}
	// A tick has the queries that wait on the stream set their alarms again.
	return r.commit(func(txn *commitlog.Txn) error { return txn.Tick(s.stored) })
}

// Rename gives a stream the definition by whose names messages are to call it and its columns.
func (r *Registry) Rename(relation *catalog.Relation) {
	if s := r.Find(relation.ID); s != nil {
		s.definition.Store(relation)
	}
}

// Remove forgets a stream and stops it. It reports whether there was one.
func (r *Registry) Remove(id uint64) bool {
	r.mu.Lock()
	s := r.streams[id]
	delete(r.streams, id)
	r.mu.Unlock()
	if s != nil {
		s.Stop()
	}
	return s != nil
}

// Private makes a stream that the registry does not list, for a relation that has yet to be committed.
func (r *Registry) Private(relation *catalog.Relation, stored *commitlog.Stream) *Stream {
	s := newStream(r, stored)
	s.private = true
	if s.definition.Store(relation); relation.HasContents() {
		s.heap.Store(table.NewPrivateHeap(r.config.Heaps, s))
	}
	return s
}

// Find gives nil for a relation that has been dropped, or has yet to be committed.
func (r *Registry) Find(id uint64) *Stream {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.streams[id]
}

// Get finds a stream that a plan names, which may have been dropped since the plan was made.
func (r *Registry) Get(id uint64, name string) (*Stream, error) {
	if s := r.Find(id); s != nil {
		return s, nil
	}
	return nil, ErrDropped(name)
}

// ErrDropped is the error for the use of a relation that is gone.
func ErrDropped(name string) error {
	return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" has been dropped`, name)
}

// Len counts the streams.
func (r *Registry) Len() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.streams)
}

// All lists the streams, oldest first.
func (r *Registry) All() []*Stream {
	r.mu.Lock()
	defer r.mu.Unlock()
	return lists.Map(slices.Sorted(maps.Keys(r.streams)), func(id uint64) *Stream { return r.streams[id] })
}

func (r *Registry) commit(write func(*commitlog.Txn) error) error {
	txn := r.config.Log.Begin()
	defer txn.Abort()
	if err := write(txn); err != nil {
		return err
	}
	_, err := txn.Commit(true)
	return err
}
