package exec

import (
	"context"

	"aurora-sql/catalog"
)

// Retire holds persistent queries at the newest position, or one that has failed where it stopped, and
// makes their output durable. It returns those positions. Unless other queries are then derived in
// their places, the caller must resume them.
func (e *Engine) Retire(ctx context.Context, relations []*catalog.Relation) (positions []int64, resume func(), err error) {
	var queries []*persistent
	limit := func(ceiling int64) {
		for _, q := range queries {
			q.ceiling.Store(ceiling)
			e.scheduler.wake(&q.task)
		}
	}
	resume = func() { limit(never) }
	for _, relation := range relations {
		s, err := e.stream(relation.ID, relation.Name)
		if err != nil {
			return nil, resume, err
		}
		// No reader may be told that it has got past the position that is about to be chosen.
		q := s.producer()
		if err := q.pause(ctx, func() {}); err != nil {
			return nil, resume, err
		}
		q.ceiling.Store(q.complete.Load())
		q.running.Unlock()
		queries = append(queries, q)
	}
	newest, err := e.Newest()
	if err != nil {
		return nil, resume, err
	}
	limit(newest)
	for _, q := range queries {
		switch err := q.awaitUnlessSpinning(ctx, newest); {
		case err == nil:
			positions = append(positions, newest)
		case q.failure.Load() != nil && !q.isStalled():
			positions = append(positions, max(q.complete.Load(), q.covered.Load(), q.derived.stored.Last().Position))
		default:
			return nil, resume, err
		}
	}
	e.SaveRejects() // no replay will find those of a query that has been replaced
	return positions, resume, e.log.Checkpoint()
}
