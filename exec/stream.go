package exec

import (
	"context"
	"sync"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// stream is a part of the log, with what the engine adds to it. That of a table or a materialized
// view is the stream of its changes.
type stream struct {
	stored    *commitlog.Stream
	private   bool // a transaction has made it for itself, and the engine does not list it
	silence   silence
	feed      feed
	progress  broadcast // of its writers, or of whichever query feeds it
	followers sync.Map  // the keys are its live scans
	bookmarks sync.Map  // the keys are those of its sinks

	// DDL replaces these while queries run.
	definition atomic.Pointer[catalog.Relation]
	query      atomic.Pointer[persistent]
	index      atomic.Pointer[index]        // if it has contents
	announced  atomic.Pointer[announcement] // the last change of its on_error
}

func (s *stream) relation() *catalog.Relation { return s.definition.Load() }

// producer is nil for what clients write to.
func (s *stream) producer() *persistent { return s.query.Load() }

// define finds or makes the stream of a relation, which is not yet known to queries if it is new.
func (e *Engine) define(relation *catalog.Relation) *stream {
	s, err := e.stream(relation.ID, relation.Name)
	if err != nil {
		s = &stream{stored: e.log.Stream(relation.ID)}
		s.silence.since = e.now()
		s.feed.init(e, s)
		if !relation.IsPersistent() {
			s.stored.Subscribe(s.progress.notify)
		}
	}
	if old := s.definition.Swap(relation); relation.HasContents() && (old != relation || s.index.Load().overflow.Load() != nil) {
		if old := s.index.Swap(e.newIndex(s)); old != nil {
			old.stop()
		}
	}
	return s
}

// stop ends the work that goes on in the background.
func (s *stream) stop() {
	if producer := s.producer(); producer != nil {
		producer.stop()
		s.progress.notify()
	}
	if index := s.index.Load(); index != nil {
		index.stop()
	}
}

// root is an input from which the stream descends, or nil if it has none.
func (s *stream) root() *stream {
	if s.producer() == nil {
		return s
	}
	return s.producer().root()
}

// frontier is the last position, up to a durable one, for which the stream has all its rows.
func (s *stream) frontier(head int64) (int64, error) {
	if s.producer() == nil {
		return head, nil
	}
	return s.producer().frontier(head)
}

// subscribe has wake called, until the result is, whenever the stream grows or its frontier moves.
func (s *stream) subscribe(wake func()) (cancel func()) { return s.progress.subscribe(wake) }

// next reads a train of some columns, and gives those that were added later their defaults.
func (s *stream) next(reader *commitlog.Reader, slots []int) (train.Train, error) {
	return nextTrain(reader, slots, s.relation())
}

func nextTrain(reader *commitlog.Reader, slots []int, relation *catalog.Relation) (train.Train, error) {
	stored, err := reader.Next()
	if err != nil {
		return train.Train{}, err
	}
	t := *stored
	for i, slot := range slots {
		if column := relation.InSlot(slot); column >= 0 && reader.Lacks(slot) && err == nil {
			err = backfill(&t, i, relation.Columns[column])
		}
	}
	return t, err
}

// await waits until the stream has all its rows up to a durable position.
func (s *stream) await(ctx context.Context, position int64) error {
	if s.producer() == nil {
		return nil
	}
	moved := make(signal, 1)
	defer s.subscribe(moved.raise)()
	for {
		if frontier, err := s.frontier(position); err != nil || frontier == position {
			return err
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Await waits until a persistent query, and the index of its view, have caught up with every commit so far.
func (e *Engine) Await(ctx context.Context, relation *catalog.Relation) error {
	s, err := e.stream(relation.ID, relation.Name)
	if err != nil {
		return err
	}
	head := e.log.Head().Position
	if err = s.await(ctx, head); err == nil && relation.HasContents() {
		_, err = s.index.Load().rowsAt(head)
	}
	return err
}
