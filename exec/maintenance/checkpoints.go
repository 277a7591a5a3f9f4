package maintenance

import (
	"context"
	"errors"

	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/persistent"
	"aurora-sql/exec/rejects"
	"aurora-sql/exec/shed"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/unique"
	"aurora-sql/internal/storage/commitlog"
)

// Checkpoint saves all state as of now, and deletes what has expired.
func (l *Loop) Checkpoint(ctx context.Context) error {
	head, err := l.config.Log.Barrier()
	if err != nil {
		return err
	}
	for q := range l.config.Persistent.All() {
		_ = q.AwaitUnlessStuck(ctx, head.Position) // one that has failed, or is stuck, keeps the checkpoint that it has
	}
	if err := l.config.Checkpoints.Lock(ctx); err != nil {
		return err
	}
	defer l.config.Checkpoints.Unlock()
	all := func(checkpoint.Saver) bool { return true }
	// Trimming comes first too, because on a full disk it makes the room.
	err = errors.Join(l.collectGarbage(), l.trimAll(ctx), l.save(ctx, all), l.config.Rejects.Save(), l.trimAll(ctx))
	if err != nil {
		return err
	}
	return l.config.Log.Checkpoint()
}

// save checkpoints the wanted ones among the queries, the heaps and the sets of keys. The caller holds the lock of the checkpoints.
func (l *Loop) save(ctx context.Context, wanted func(checkpoint.Saver) bool) error {
	var list []checkpoint.Saver
	for _, s := range l.config.Streams.All() {
		if q := persistent.Of(s); q != nil && wanted(q) {
			list = append(list, q)
		}
		if h := s.Heap(); h != nil && wanted(h) {
			list = append(list, h)
		}
		if keys := keysToSave(s); keys != nil && wanted(keys) {
			list = append(list, keys)
		}
	}
	return l.config.Checkpoints.Save(ctx, list)
}

// keysToSave gives a stream's unique keys if they may outlast its rows, and otherwise nil.
func keysToSave(s *stream.Stream) *unique.Set {
	if keys, options := s.Keys(), s.Relation().Options; keys != nil && keys.MayOutlast(options.Retention, options.MaxBytes) {
		return keys
	}
	return nil
}

// collectGarbage deletes the checkpoints and the shedding decisions of relations that are gone, if there may be any.
func (l *Loop) collectGarbage() error {
	if !l.garbage.Swap(false) {
		return nil
	}
	streams := l.config.Streams
	isCurrent := func(id shed.QueryID) bool {
		s := streams.Find(id.Relation)
		return s != nil && s.Relation().Query.Generation <= id.Generation
	}
	err := l.config.Rejects.WithoutDraft(func() error {
		wanted := map[string]bool{rejects.File: true}
		for _, s := range streams.All() {
			id := s.Relation().ID
			wanted[checkpoint.QueryFile(id)], wanted[checkpoint.RowsFile(id)] = true, true
			wanted[checkpoint.KeysFile(id)] = s.Keys() != nil
		}
		return errors.Join(l.config.Checkpoints.RemoveUnwanted(wanted), l.config.Decisions.RemoveUnwanted(isCurrent))
	})
	if err != nil {
		l.garbage.Store(true)
	}
	return err
}

// Backup sends the files of a data directory that has every commit acknowledged so far. Nothing waits for it.
// It fails with XX001 if any of them is damaged or missing.
func (l *Loop) Backup(ctx context.Context, send commitlog.SendFile) error {
	if _, err := l.config.Log.Barrier(); err != nil {
		return err
	}
	l.config.Rejects.Flush()
	return l.config.Checkpoints.Backup(ctx, l.savedFiles, send)
}

// savedFiles names the files of state that a restart would count on.
func (l *Loop) savedFiles() (names []string) {
	for _, s := range l.config.Streams.All() {
		if q := persistent.Of(s); q != nil && q.Checkpoint().Position() > 0 {
			names = append(names, checkpoint.QueryFile(s.Relation().ID))
		}
		if h := s.Heap(); h != nil && h.Checkpoint().Position() > 0 {
			names = append(names, checkpoint.RowsFile(s.Relation().ID))
		}
		if keys := s.Keys(); keys != nil && keys.Checkpoint().Position() > 0 {
			names = append(names, checkpoint.KeysFile(s.Relation().ID))
		}
	}
	return names
}
