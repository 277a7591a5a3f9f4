package maintenance

import (
	"cmp"
	"context"

	"aurora-sql/exec/persistent"
)

// prepare finds the targets and what each has to lose, and waits for their readers to get past that. It needs no lock.
func (v *vacuum) prepare() error {
	for _, id := range v.ids {
		if s := v.config.Streams.Find(id); s != nil {
			v.targets = append(v.targets, &target{Stream: s, defined: s.Relation(), erasedAt: s.Stored().Erasures().Last()})
		}
	}
	if err := v.cut(); err != nil {
		return err
	}
	return v.each(v.awaitSinks)
}

// checkUnchanged fails if what prepare has found is out of date.
func (v *vacuum) checkUnchanged() error {
	for _, t := range v.targets {
		if v.config.Streams.Find(t.defined.ID) != t.Stream || t.Relation() != t.defined || t.Stored().Erasures().Last() != t.erasedAt {
			return errOvertaken
		}
	}
	return nil
}

func (v *vacuum) awaitSinks(t *target) error {
	end := t.Stored().PositionAfterErased()
	if t.obsolete > 0 {
		end = t.Stored().SegmentAfter(t.obsolete)
	}
	err := t.Retention().AwaitSinks(v.ctx, v.config.Clock, end)
	t.isUnread = err != nil
	return err
}

// awaitQueries waits for the targets' queries to reach a position.
func (v *vacuum) awaitQueries(position int64) error {
	return v.each(func(t *target) error {
		if q := persistent.Of(t.Stream); q != nil {
			return q.AwaitUnlessStuck(v.ctx, position)
		}
		return nil
	})
}

// cut ends the newest segment of each target that has something to lose, and waits for the queries to get past it.
func (v *vacuum) cut() error {
	log := v.config.Log
	head, err := log.Barrier()
	if err == nil {
		err = v.awaitQueries(head.Position)
	}
	if err == nil {
		err = v.each(func(t *target) error { return t.cut(v.ctx, head.Position, v.now()) })
	}
	if err != nil {
		return err
	}
	return log.WithDiskReserve(func() error {
		receipt, err := log.Begin().Commit(true)
		v.position = receipt.Position
		return cmp.Or(err, v.awaitQueries(v.position))
	})
}

func (t *target) cut(ctx context.Context, head, now int64) (err error) {
	stored, dead := t.Stored(), t.Relation().DeadSlots()
	var changes bool
	if erasures := stored.Erasures(); t.Relation().HasContents() {
		t.obsolete, err = stored.LastObsolete(ctx, head, dead)
		changes, t.hasDeleted = t.obsolete > 0, t.obsolete > 0 || stored.First() > 1 // what it has trimmed is not known
	} else {
		t.hasDeleted = erasures.End() > 0 || erasures.Last() > erasures.LastRemoved() || len(dead) > 0
		changes = t.hasDeleted || t.RetainedFrom(now) > stored.First()
	}
	if changes {
		stored.Cut()
	}
	return err
}
