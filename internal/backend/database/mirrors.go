package database

import (
	"context"
	"errors"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/exec/notify"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
)

// markUnfilled keeps readers from the mirrors that the commit creates, or gives more columns, until they have been copied.
func (c *commit) markUnfilled(txn *commitlog.Txn, changed []*catalog.Relation, position int64) error {
	for _, r := range changed {
		if old := c.change.Before().ByID(r.ID); r.Mirror != nil && (old == nil || len(old.Columns) < len(r.Columns)) {
			if err := c.db.engine.MarkUnfilled(txn, r, position); err != nil {
				return err
			}
		}
	}
	return nil
}

// AwaitMirrors waits until the mirrors that a read of some relations depends on have been filled, or says why they will not be.
func (db *Database) AwaitMirrors(ctx context.Context, among *catalog.Snapshot, relations []uint64, reader access.RoleID) error {
	for _, mirror := range among.MirrorsUnder(relations) {
		err := db.engine.Stale(mirror)
		if errors.Is(err, stream.ErrUnfilled) {
			err = db.awaitCopy(ctx, mirror, db.Viewer(among, reader, nil).MaySeeErrors(among.ByID(mirror.Mirror.Source)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (db *Database) awaitCopy(ctx context.Context, mirror *catalog.Relation, showsErrors bool) error {
	s, err := db.engine.Stream(mirror)
	if err != nil {
		return err
	}
	changed := notify.NewSignal()
	defer s.Subscribe(changed.Raise)()
	obstacle, cancel := db.connectors.Watch(mirror.Mirror.Source, showsErrors, changed.Raise)
	defer cancel()
	for {
		if _, err := db.engine.Stream(mirror); err != nil { // it has been dropped
			return err
		}
		_, unfilled := s.Stale(db.engine.Head())
		if !errors.Is(unfilled, stream.ErrUnfilled) {
			return unfilled
		}
		if cause := obstacle(); cause != nil {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "%v: %w", unfilled, cause).WithHint("%s", sqlerr.From(cause).Hint)
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
