package maintenance

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/persistent"
	"aurora-sql/exec/rejects"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
)

// Vacuum deletes the files that have expired, without waiting for the loop to do so.
func (l *Loop) Vacuum(ctx context.Context) error {
	if err := l.config.Checkpoints.Lock(ctx); err != nil {
		return err
	}
	defer l.config.Checkpoints.Unlock()
	return l.freeExpired(ctx)
}

// VacuumFull removes what has been deleted from some relations, and all that was in dropped ones, from their files, the files
// of state and the list of rejects. The relations must include every persistent query that reads one of them. The journal is left
// to the caller.
//
// Each step leaves files from which the server can start: it first saves the state that a restart would have rebuilt from the
// old rows, and only then removes those. A relation that cannot be dealt with does not stop the others. Writers go on meanwhile.
func (l *Loop) VacuumFull(ctx context.Context, ids []uint64) error {
	for try := 1; ; try++ {
		v := &vacuum{Loop: l, ctx: ctx, ids: ids}
		if err := v.run(try == maxTries); !errors.Is(err, errOvertaken) {
			return cmp.Or(err, v.incomplete)
		} else if slices.ContainsFunc(v.targets, func(t *target) bool { return t.isUnread }) { // each try would wait for that sink again
			return v.incomplete
		}
	}
}

// maxTries keeps a series of erasures from putting a vacuum off for ever. The last try keeps them out while it waits.
const maxTries = 4

var errOvertaken = errors.New("a relation has been redefined or erased from")

// vacuum is one try of VacuumFull.
type vacuum struct {
	*Loop
	ctx        context.Context
	ids        []uint64
	targets    []*target
	position   int64 // of a commit that follows all the segments which are to change
	incomplete error // the first reason why some relation keeps a deleted value
}

// run does its waiting before it takes the locks: a query may be far behind, and a sink may itself be waiting for a transaction that
// needs the lock for DDL to commit.
func (v *vacuum) run(waitsUnderLock bool) error {
	if !waitsUnderLock {
		if err := v.prepare(); err != nil {
			return err
		}
	}
	if err := v.config.Checkpoints.Lock(v.ctx); err != nil {
		return err
	}
	defer v.config.Checkpoints.Unlock()
	release, err := v.config.Streams.HoldDefinitions(v.ctx) // so no row is erased, and no query started, meanwhile
	if err != nil {
		return err
	}
	defer release()
	ready := v.checkUnchanged
	if waitsUnderLock {
		ready = v.prepare
	}
	v.NoteGarbage()
	for _, step := range []func() error{v.config.Log.CheckNoBackup, ready, v.collectGarbage, v.saveState, v.removeRows} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// target is a relation that is being vacuumed.
type target struct {
	*stream.Stream
	defined  *catalog.Relation // when the vacuum found it
	erasedAt int64             // the position of its last erasure then
	isUnread bool              // a sink has yet to read what is to be removed
	// obsolete is the last position of a table's or a view's log that has a deleted value, or 0.
	obsolete int64
	// hasDeleted says that rejects and unique keys may have its deleted values too.
	hasDeleted bool
}

// each runs a step for each target. It notes a failure and goes on, unless the statement has been canceled.
func (v *vacuum) each(step func(*target) error) error {
	for _, t := range v.targets {
		if err := step(t); v.ctx.Err() != nil {
			return context.Cause(v.ctx)
		} else if err != nil && v.incomplete == nil {
			cause := sqlerr.From(err)
			v.incomplete = sqlerr.New(cause.Code, `could not vacuum "%s": %w`, t.Relation().Name, cause).WithHint("%s", cause.Hint).
				WithDetail("Its files may still hold deleted values.")
		}
	}
	return nil
}

// saveState replaces the files of state. Those have only what is in use, so no deleted value gets into the new ones.
func (v *vacuum) saveState() error {
	var savers []checkpoint.Saver
	deleted := map[uint64]bool{}
	for _, t := range v.targets {
		deleted[t.Relation().ID] = t.hasDeleted || len(t.Relation().DeadSlots()) > 0
		savers = append(savers, t.savers()...)
	}
	err := v.each(func(t *target) error {
		if q := persistent.Of(t.Stream); q != nil {
			return q.ForgetDeleted(v.ctx, func(id uint64) bool { return deleted[id] })
		}
		return nil
	})
	if err != nil {
		return err
	}
	v.config.Rejects.Forget(func(r rejects.Reject) bool {
		return slices.ContainsFunc(r.Inputs, func(id uint64) bool { return deleted[id] || v.config.Streams.Find(id) == nil })
	})
	return v.config.Log.WithDiskReserve(func() error {
		return cmp.Or(v.config.Checkpoints.Save(v.ctx, savers), v.config.Rejects.Save())
	})
}

// savers lists the target's state. It outdates the checkpoints that may have a deleted value though no row has come since.
func (t *target) savers() (list []checkpoint.Saver) {
	if q := persistent.Of(t.Stream); q != nil {
		list = append(list, q)
	}
	if h := t.Heap(); h != nil {
		if list = append(list, h); len(t.Relation().DeadSlots()) > 0 {
			h.Checkpoint().Outdate()
		}
	}
	if keys := t.Keys(); keys != nil && t.hasDeleted {
		list = append(list, keys)
		keys.Checkpoint().Outdate()
	}
	return list
}

// removeRows trims the logs of tables and views, and rewrites those of streams.
func (v *vacuum) removeRows() error {
	holds := v.holds()
	err := v.each(func(t *target) error {
		if t.isUnread {
			return nil
		}
		neededFrom := int64(saturating.Never)
		for _, h := range holds[t.Stream] {
			neededFrom = min(neededFrom, h.from)
		}
		if t.Relation().HasContents() {
			return v.trimChanges(t, neededFrom)
		}
		return v.rewrite(t, neededFrom)
	})
	return cmp.Or(err, v.config.Log.DeleteTrimmed())
}

var errStillNeeded = sqlerr.New(sqlerr.ObjectInUse, "a query that writes or reads it has not saved its state").
	WithHint("See aurora.queries for why. Resume or drop that query, and try again.")

func (v *vacuum) trimChanges(t *target, neededFrom int64) error {
	if t.obsolete == 0 {
		return nil
	}
	end := t.Stored().SegmentAfter(t.obsolete)
	if t.Stored().Trim(min(end, neededFrom)); t.Stored().First() <= t.obsolete {
		return errStillNeeded
	}
	return nil
}

// rewrite also removes the rows that have expired, since no DELETE can find those.
func (v *vacuum) rewrite(t *target, neededFrom int64) error {
	stored := t.Stored()
	unwanted := commitlog.Unwanted{Before: t.Retention().UnreadBySinks(min(t.RetainedFrom(v.now()), neededFrom)), Columns: t.Relation().DeadSlots()}
	if err := stored.Rewrite(v.ctx, v.position, unwanted); err != nil || stored.Erasures().End() == 0 {
		return err
	}
	return errStillNeeded
}
