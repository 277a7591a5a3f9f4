package maintenance

import "context"

// letSinksCatchUp waits for the sinks of some relations before a vacuum takes its locks, since a sink may itself be waiting for a
// transaction that needs the lock for DDL to commit. It says, by relation, why they have not caught up.
func (l *Loop) letSinksCatchUp(ctx context.Context, ids []uint64) map[uint64]error {
	late := map[uint64]error{}
	for _, id := range ids {
		s := l.config.Streams.Find(id)
		if s == nil {
			continue
		}
		end := s.Stored().PositionAfterErased()
		if s.Relation().HasContents() {
			end = s.Stored().Last().Position + 1
		}
		late[id] = s.Retention().AwaitSinks(ctx, l.config.Clock, end)
	}
	return late
}

// awaitSinks waits for a target's sinks to deal with what has come since letSinksCatchUp. If they were late then, it only looks.
func (v *vacuum) awaitSinks(t *target, position int64) error {
	ctx, cancel := context.WithCancelCause(v.ctx)
	defer cancel(nil)
	if late := v.lateSinks[t.Relation().ID]; late != nil {
		cancel(late)
	}
	return t.Retention().AwaitSinks(ctx, v.config.Clock, position)
}
