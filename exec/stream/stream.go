// Package stream is the runtime state of stored relations, and the graph in which they feed each other.
//
// A Stream is a relation's part of the log, with its present definition, the query that produces it, the
// heap of its rows, and its readers. That of a table or a materialized view is the stream of its changes.
// The package answers what follows from those alone: how far a stream is complete, what it retains, where
// the clock has taken its watermark, and whether a view can be read.
//
// Any goroutine may use a Stream, and the package starts none. Its own mutexes, but for that of HoldKeys, are never
// held while another package of the engine is called. The Registry's definitions lock is taken after that of the checkpoints,
// and before that of any query.
package stream

import (
	"context"
	"sync"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/exec/failing"
	"aurora-sql/exec/notify"
	"aurora-sql/exec/table"
	"aurora-sql/exec/unique"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Stream is one relation at run time.
type Stream struct {
	registry   *Registry
	stored     *commitlog.Stream
	private    bool // a transaction has made it for itself, and the registry does not list it
	ticker     Ticker
	retention  Retention
	progress   notify.Broadcast // of its writers, or of its producer
	followers  sync.Map         // the keys are of type *following
	committers sync.RWMutex     // see HoldKeys
	duplicates atomic.Int64
	indexScans sync.Map // see IndexScans
	stale      atomic.Pointer[[]staleSpan]

	// DDL replaces these while queries run.
	definition atomic.Pointer[catalog.Relation]
	producer   atomic.Pointer[Producer]
	heap       atomic.Pointer[table.Heap]
	indexes    atomic.Pointer[[]*graph.Index]
	keys       atomic.Pointer[unique.Set]
	announced  atomic.Pointer[announcement] // the last change of its on_error
}

// Producer is the persistent query that writes a derived stream or a materialized view. Any goroutine may call its methods.
type Producer interface {
	Definition() *catalog.Query
	Graph() *graph.Graph
	// Inputs is all its scans, and Live those of them that never end.
	Inputs() Inputs
	Live() Inputs
	// Frontier is the last position, up to a durable one, whose output is all visible.
	Frontier(head int64, memo Memo) (int64, error)
	// Failures is when its result has had failing rows.
	Failures() *failing.History
	// Evict has it check its memory soon, and fail if that has been refused. It does not block.
	Evict()
	// Stop ends it for good, and waits until it is not running.
	Stop()
}

func newStream(registry *Registry, stored *commitlog.Stream) *Stream {
	s := &Stream{registry: registry, stored: stored}
	s.ticker = Ticker{registry: registry, stored: stored, relation: &s.definition}
	s.retention = Retention{stored: stored, relation: &s.definition}
	return s
}

// Ticker moves the stream's watermarks as the clock passes.
func (s *Stream) Ticker() *Ticker { return &s.ticker }

// Retention decides what the log keeps of the stream.
func (s *Stream) Retention() *Retention { return &s.retention }

// Relation is the present definition.
func (s *Stream) Relation() *catalog.Relation { return s.definition.Load() }

// Stored is the stream's part of the log.
func (s *Stream) Stored() *commitlog.Stream { return s.stored }

// IsPrivate reports whether the stream is known only to the transaction that has made it.
func (s *Stream) IsPrivate() bool { return s.private }

// Heap is nil unless the relation is a table or a materialized view.
func (s *Stream) Heap() *table.Heap { return s.heap.Load() }

// Producer is nil for a relation that clients write to.
func (s *Stream) Producer() Producer {
	if q := s.producer.Load(); q != nil {
		return *q
	}
	return nil
}

// SwapProducer gives the stream a producer, and returns the one that it had, which the caller must stop.
func (s *Stream) SwapProducer(q Producer) Producer {
	if old := s.producer.Swap(&q); old != nil {
		return *old
	}
	return nil
}

// Overflowed implements table.Source.
func (s *Stream) Overflowed() {
	if q := s.Producer(); q != nil {
		q.Evict()
	}
}

// Redefine replaces the definition of a private stream.
func (s *Stream) Redefine(relation *catalog.Relation) { s.definition.Store(relation) }

// Stop ends the stream's producer, its heap and its set of keys.
func (s *Stream) Stop() {
	if q := s.Producer(); q != nil {
		q.Stop()
		s.progress.Notify()
	}
	if h := s.Heap(); h != nil {
		h.Stop()
	}
	s.Keys().Stop()
}

// Subscribe has wake called, until cancel is, whenever the stream grows or its frontier moves. Wake must not block.
func (s *Stream) Subscribe(wake func()) (cancel func()) { return s.progress.Subscribe(wake) }

// NotifyProgress wakes the subscribers. The producer calls it when it has worked, or has failed.
func (s *Stream) NotifyProgress() { s.progress.Notify() }

// Frontier is the last position, up to a durable one, for which the stream has all its rows.
func (s *Stream) Frontier(head int64) (int64, error) {
	if q := s.Producer(); q != nil {
		return q.Frontier(head, nil)
	}
	return head, nil
}

// Await waits until the stream has all its rows up to a durable position.
func (s *Stream) Await(ctx context.Context, position int64) error {
	if s.Producer() == nil {
		return nil
	}
	moved := notify.NewSignal()
	defer s.Subscribe(moved.Raise)()
	for {
		if reached, err := s.Frontier(position); err != nil || reached == position {
			return err
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Watermark is that of a stored column, or of commitlog.CommitTime, after the stream's last commit.
func (s *Stream) Watermark(column int) int64 {
	return s.stored.WatermarkAt(s.stored.Last().Position, column)
}

// WatermarkValue gives a watermark the type of its column. It is NULL for train.NoWatermark.
func (s *Stream) WatermarkValue(column int, watermark int64) train.Value {
	value := train.Value{Type: types.Timestamptz.Type(), Int: watermark, Null: watermark == train.NoWatermark}
	if column != commitlog.CommitTime {
		value.Type = s.Relation().StoredTypes()[column]
	}
	return value
}
