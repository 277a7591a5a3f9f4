package maintenance

import (
	"context"
	"errors"

	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/persistent"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/saturating"
)

// Expired rows leave history at once, but their files stay until no restart could need them.

// hold says that a saver would read a stream from some position on, if it were restored from its checkpoint.
type hold struct {
	saver checkpoint.Saver
	from  int64
}

// holds lists them by stream.
func (l *Loop) holds() map[*stream.Stream][]hold {
	holds := map[*stream.Stream][]hold{}
	for _, s := range l.config.Streams.All() {
		if h := s.Heap(); h != nil {
			holds[s] = append(holds[s], hold{h, h.Checkpoint().Position() + 1})
		}
		if keys := keysToSave(s); keys != nil {
			holds[s] = append(holds[s], hold{keys, keys.NeedsFrom()})
		}
		if q := persistent.Of(s); q != nil {
			for held, from := range q.Holds() {
				holds[held] = append(holds[held], hold{q, from})
			}
		}
	}
	return holds
}

func (l *Loop) nextExpiry() int64 {
	now, next := l.now(), int64(saturating.Never)
	for _, s := range l.config.Streams.All() {
		next = min(next, s.Retention().Expiry(now))
	}
	return next
}

// freeExpired makes the checkpoints that stand between expired files and their deletion, and deletes them.
func (l *Loop) freeExpired(ctx context.Context) error {
	now, due := l.now(), map[checkpoint.Saver]bool{}
	for s, holds := range l.holds() {
		if s.Retention().Expiry(now) > now {
			continue
		}
		boundary := s.Retention().ExpiredBefore(now)
		for _, h := range holds {
			due[h.saver] = due[h.saver] || h.from < boundary && (s.Retention().IsOverfull() || h.saver.Checkpoint().IsAffordable(now))
		}
	}
	saveDue := func() error {
		return l.save(ctx, func(s checkpoint.Saver) bool { return due[s] })
	}
	return errors.Join(l.config.Log.WithDiskReserve(saveDue), l.trimAll(ctx))
}

// trimAll deletes the expired files that nothing holds. The caller holds the lock of the checkpoints.
func (l *Loop) trimAll(ctx context.Context) error {
	if err := l.trimUnheld(ctx); err != nil {
		return err
	}
	return l.config.Log.DeleteTrimmed()
}

func (l *Loop) trimUnheld(ctx context.Context) error {
	release, err := l.config.Streams.HoldDefinitions(ctx) // a query that is being created has yet to hold its inputs
	if err != nil {
		return err
	}
	defer release()
	now, holds := l.now(), l.holds()
	for _, s := range l.config.Streams.All() {
		neededFrom := int64(saturating.Never)
		for _, h := range holds[s] {
			neededFrom = min(neededFrom, h.from)
		}
		s.Retention().Trim(now, neededFrom)
	}
	return nil
}

// MakeRoom brings a stream back within its max_bytes, once its readers have got far enough.
func (l *Loop) MakeRoom(ctx context.Context, s *stream.Stream) error {
	if !s.Retention().IsOverfull() {
		return nil
	}
	if err := persistent.AwaitReaders(ctx, s); err != nil {
		return err
	}
	if err := l.config.Checkpoints.Lock(ctx); err != nil {
		return err
	}
	defer l.config.Checkpoints.Unlock()
	if err := l.freeExpired(ctx); err != nil {
		return err
	}
	return l.config.Persistent.CheckRoom(s)
}
