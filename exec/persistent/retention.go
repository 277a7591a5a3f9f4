package persistent

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/sqlerr"
)

// Holds lists the streams that the query would read after a restart, each with the first position that it would need.
func (q *Query) Holds() iter.Seq2[*stream.Stream, int64] {
	return func(yield func(*stream.Stream, int64) bool) {
		// A view finds the rows that it keeps from the query before it by undoing its own changes.
		if q.definition.Kept != nil && q.saved.Position() == 0 && !yield(q.output, q.definition.Position+1) {
			return
		}
		for _, input := range q.Live() {
			if !yield(input.Stream, q.needsFrom(input)) {
				return
			}
		}
	}
}

// needsFrom is the first position of an input that the query would read after a restart.
func (q *Query) needsFrom(input stream.Input) int64 {
	switch saved := q.saved.Position(); {
	case saved == 0 && input.Spec.Contents == nil:
		return max(1, q.definition.Starts[input.Spec.Stream])
	case input.Spec.Contents != nil:
		return max(saved, min(q.definition.Position, q.definition.LookedUpFrom(input.Spec.Stream))) + 1
	default:
		return saved + 1
	}
}

// checkReplayable makes sure that the log has all that the query needs. It has, unless a checkpoint is lost.
func (q *Query) checkReplayable(lost error) error {
	for _, input := range q.Live() {
		if input.Stream.Stored().First() <= q.needsFrom(input) {
			continue
		}
		if lost == nil {
			lost = q.manager.config.Store.ErrMissing(checkpoint.QueryFile(q.output.Relation().ID))
		}
		return lost
	}
	return nil
}

// readersBefore lists the queries that hold some of a stream before a position, oldest first.
func readersBefore(s *stream.Stream, position int64) (readers []*Query) {
	for input, follower := range s.Followers() {
		if q, ok := follower.(*Query); ok && q.launched.Load() && q.needsFrom(input) < position {
			readers = append(readers, q)
		}
	}
	slices.SortFunc(readers, func(a, b *Query) int { return cmp.Compare(a.output.Relation().ID, b.output.Relation().ID) })
	return readers
}

// AwaitReaders waits until the queries have read the rows that put a stream over its max_bytes. It fails if one of them has.
func AwaitReaders(ctx context.Context, s *stream.Stream) error {
	boundary := s.WithinMaxBytes()
	for _, q := range readersBefore(s, boundary) {
		if err := q.output.Await(ctx, boundary-1); ctx.Err() != nil {
			return err
		} else if err != nil && !q.stopping.Load() {
			return errFull(s, q)
		}
	}
	return nil
}

// CheckRoom fails if a query that has failed, or a sink that has stopped, keeps a stream over its max_bytes.
func (m *Manager) CheckRoom(s *stream.Stream) error {
	if !s.IsOverfull() {
		return nil
	}
	m.config.WakeMaintenance()
	boundary := s.WithinMaxBytes()
	readers := readersBefore(s, boundary)
	if i := slices.IndexFunc(readers, func(q *Query) bool { return q.failure.Load() != nil }); i >= 0 {
		return errFull(s, readers[i])
	}
	return s.CheckSinks(boundary)
}

func errFull(s *stream.Stream, reader *Query) error {
	return sqlerr.New(sqlerr.DiskFull, `stream "%s" has reached its max_bytes, and %s "%s" has yet to read its oldest rows`,
		s.Relation().Name, reader.output.Relation().Kind, reader.name).
		WithHint("See aurora.queries for why. Resume or drop that query, or raise max_bytes.")
}
