package exec

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/internal/commitlog"
)

// stream is a stream of the log, with what the engine adds to it.
type stream struct {
	relation *catalog.Relation
	stored   *commitlog.Stream
	producer *persistent // nil for an input stream
	silence  silence
}

func (e *Engine) newStream(relation *catalog.Relation) *stream {
	s := &stream{relation: relation, stored: e.log.Stream(relation.ID)}
	s.silence.since = e.now()
	return s
}

// frontier is the last position, up to a durable one, for which the stream has all its rows.
func (s *stream) frontier(head int64) (int64, error) {
	if s.producer == nil {
		return head, nil
	}
	return s.producer.frontier(head)
}

// subscribe has wake called, until the result is, whenever the stream grows or its frontier moves.
func (s *stream) subscribe(wake func()) (cancel func()) {
	if s.producer == nil {
		return s.stored.Subscribe(wake)
	}
	return s.producer.progress.subscribe(wake)
}

// await waits until the stream has all its rows up to a durable position.
func (s *stream) await(ctx context.Context, position int64) error {
	if s.producer == nil {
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

// Await waits until a derived stream has caught up with every commit so far.
func (e *Engine) Await(ctx context.Context, relation *catalog.Relation) error {
	s, err := e.stream(relation.ID, relation.Name)
	if err != nil {
		return err
	}
	return s.await(ctx, e.log.Head().Position)
}
