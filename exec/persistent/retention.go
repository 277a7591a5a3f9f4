package persistent

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/state"
)

// holds works out how much of the log a query would need after a restart. Any goroutine may use it.
type holds struct {
	definition *catalog.Query
	saved      *checkpoint.Tracker
	live       stream.Inputs
	output     *stream.Stream
}

// Holds lists the streams that the query would read after a restart, each with the first position that it would need.
func (q *Query) Holds() iter.Seq2[*stream.Stream, int64] { return q.holds.all }

func (h holds) all(yield func(*stream.Stream, int64) bool) {
	// A view finds the rows that it keeps from the query before it by undoing its own changes.
	if h.definition.Kept != nil && h.saved.Position() == 0 && !yield(h.output, h.definition.Position+1) {
		return
	}
	for _, input := range h.live {
		if !yield(input.Stream, h.needsFrom(input)) {
			return
		}
	}
}

// needsFrom is the first position of an input that the query would read after a restart.
func (h holds) needsFrom(input stream.Input) int64 {
	switch saved := h.saved.Position(); {
	case saved == 0 && input.Spec.Contents == nil:
		return max(1, h.definition.Starts[input.Spec.Stream])
	case input.Spec.Contents != nil:
		return max(saved, min(h.definition.Position, h.definition.LookedUpFrom(input.Spec.Stream))) + 1
	default:
		return saved + 1
	}
}

// checkReplayable makes sure that the log has all that the query needs. It has, unless a checkpoint is lost.
func (h holds) checkReplayable(store state.Store, lost error) error {
	for _, input := range h.live {
		if input.Stream.Stored().First() <= h.needsFrom(input) {
			continue
		}
		if lost == nil {
			lost = store.ErrMissing(checkpoint.QueryFile(h.output.Relation().ID))
		}
		return lost
	}
	return nil
}

// readersBefore lists the queries that hold some of a stream before a position, oldest first.
func readersBefore(s *stream.Stream, position int64) (readers []*Query) {
	for input, follower := range s.Followers() {
		if q, ok := follower.(*Query); ok && q.launched.Load() && q.holds.needsFrom(input) < position {
			readers = append(readers, q)
		}
	}
	slices.SortFunc(readers, func(a, b *Query) int { return cmp.Compare(a.output.Relation().ID, b.output.Relation().ID) })
	return readers
}

// AwaitReaders waits until the queries have read the rows that put a stream over its max_bytes. It fails if one of them has.
func AwaitReaders(ctx context.Context, s *stream.Stream) error {
	boundary := s.Retention().WithinMaxBytes()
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
	if !s.Retention().IsOverfull() {
		return nil
	}
	m.config.WakeMaintenance()
	boundary := s.Retention().WithinMaxBytes()
	readers := readersBefore(s, boundary)
	if i := slices.IndexFunc(readers, func(q *Query) bool { return q.failure.Load() != nil }); i >= 0 {
		return errFull(s, readers[i])
	}
	return s.Retention().CheckSinks(boundary)
}

func errFull(s *stream.Stream, reader *Query) error {
	return sqlerr.New(sqlerr.DiskFull, `stream "%s" has reached its max_bytes, and %s "%s" has yet to read its oldest rows`,
		s.Relation().Name, reader.output.Relation().Kind, reader.name()).
		WithHint("See aurora.queries for why. Resume or drop that query, or raise max_bytes.")
}
