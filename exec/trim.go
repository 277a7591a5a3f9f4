package exec

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"aurora-sql/internal/base/sqlerr"
)

// Expired rows leave history at once, but their files stay until no restart could need them.

// savedPerMicrosecond keeps the checkpoints that expiry asks for to about 10 MB a second for each query.
const savedPerMicrosecond = 10

// hold is a saver's need of a stream, from some position on.
type hold struct {
	saver saver
	from  int64
}

// holds lists them by stream.
func (e *Engine) holds() map[*stream][]hold {
	holds := map[*stream][]hold{}
	for _, s := range e.allStreams() {
		if x := s.index.Load(); x != nil {
			holds[s] = append(holds[s], hold{x, x.covered.Load() + 1})
		}
		if q := s.producer(); q != nil {
			if q.definition.Kept != nil && q.covered.Load() == 0 { // it finds the rows that it keeps by undoing its own changes
				holds[s] = append(holds[s], hold{q, q.definition.Position + 1})
			}
			for _, input := range q.live {
				holds[input.stream] = append(holds[input.stream], hold{q, q.needsFrom(input)})
			}
		}
	}
	return holds
}

// expiry is when there will next be something to delete from the stream, at the earliest.
func (s *stream) expiry(now int64) int64 {
	if s.isOverfull() {
		return now
	}
	return s.stored.Holds().Expiry(s.retention(), min(s.stored.TrimTime(), now), now)
}

// expiredBefore is the position before which whole files have expired.
func (s *stream) expiredBefore(now int64) int64 {
	return max(s.stored.SegmentAtCommitTime(s.oldestKept(now)), s.withinMaxBytes())
}

// withinMaxBytes is the first position that max_bytes leaves the stream.
func (s *stream) withinMaxBytes() int64 {
	if limit := s.relation().Options.MaxBytes; limit > 0 {
		return s.stored.PositionWithin(limit)
	}
	return s.stored.First()
}

func (s *stream) isOverfull() bool {
	return s.relation().Options.MaxBytes > 0 && s.withinMaxBytes() > s.stored.First()
}

func (e *Engine) nextExpiry() int64 {
	now, next := e.now(), int64(never)
	for _, s := range e.allStreams() {
		next = min(next, s.expiry(now))
	}
	return next
}

// freeExpired makes the checkpoints that stand between expired files and their deletion, and deletes them.
func (e *Engine) freeExpired(ctx context.Context) error {
	now, due := e.now(), map[saver]bool{}
	for s, holds := range e.holds() {
		if s.expiry(now) > now {
			continue
		}
		boundary := s.expiredBefore(now)
		for _, h := range holds {
			last := h.saver.saved()
			due[h.saver] = due[h.saver] || h.from < boundary && (s.isOverfull() || now-last.time.Load() >= last.size.Load()/savedPerMicrosecond)
		}
	}
	saveDue := func() error { return e.save(ctx, e.savers(func(s saver) bool { return due[s] })) }
	return errors.Join(e.log.Freeing(saveDue), e.trimAll(ctx))
}

// trimAll deletes the expired files that nothing holds. The caller holds upkeep.saving.
func (e *Engine) trimAll(ctx context.Context) error {
	release, err := e.HoldDefinitions(ctx) // a query that is being created has yet to hold its inputs
	if err != nil {
		return err
	}
	e.trimUnheld(release)
	return e.log.DeleteTrimmed()
}

func (e *Engine) trimUnheld(releaseDefinitions func()) {
	defer releaseDefinitions()
	now, holds := e.now(), e.holds()
	for _, s := range e.allStreams() {
		if s.expiry(now) <= now {
			before := s.unreadBySinks(s.expiredBefore(now))
			for _, h := range holds[s] {
				before = min(before, h.from)
			}
			s.stored.Trim(before)
			if s.expiry(now) <= now {
				s.stored.Seal()
			}
		}
	}
}

// makeRoom brings a stream back within its max_bytes, once its readers have got far enough.
func (e *Engine) makeRoom(ctx context.Context, s *stream) error {
	if !s.isOverfull() {
		return nil
	}
	boundary := s.withinMaxBytes()
	for _, q := range s.readersBefore(boundary) {
		if err := q.derived.await(ctx, boundary-1); ctx.Err() != nil {
			return err
		} else if err != nil && !q.stopping.Load() {
			return errFull(s, q)
		}
	}
	if err := e.upkeep.saving.acquire(ctx); err != nil {
		return err
	}
	defer e.upkeep.saving.Unlock()
	if err := e.freeExpired(ctx); err != nil {
		return err
	}
	return e.checkRoom(s)
}

// readersBefore lists the persistent queries that hold some of the stream before a position, oldest first.
func (s *stream) readersBefore(position int64) (readers []*persistent) {
	for key := range s.followers.Range {
		input := key.(*scan)
		if q, ok := input.node.pipeline.host.(*persistent); ok && q.launched.Load() && q.needsFrom(input) < position {
			readers = append(readers, q)
		}
	}
	slices.SortFunc(readers, func(a, b *persistent) int { return cmp.Compare(a.derived.relation().ID, b.derived.relation().ID) })
	return readers
}

// checkRoom fails if a query that has failed, or a sink that has stopped, keeps a stream over its max_bytes.
func (e *Engine) checkRoom(s *stream) error {
	if !s.isOverfull() {
		return nil
	}
	e.upkeep.wake.raise()
	boundary := s.withinMaxBytes()
	readers := s.readersBefore(boundary)
	if i := slices.IndexFunc(readers, func(q *persistent) bool { return q.failure.Load() != nil }); i >= 0 {
		return errFull(s, readers[i])
	}
	return s.checkSinks(boundary)
}

func errFull(s *stream, reader *persistent) error {
	return sqlerr.New(sqlerr.DiskFull, `stream "%s" has reached its max_bytes, and %s "%s" has yet to read its oldest rows`,
		s.relation().Name, reader.derived.relation().Kind, reader.label).
		WithHint("See aurora.queries for why. Resume or drop that query, or raise max_bytes.")
}
