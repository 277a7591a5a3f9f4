package integrity

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/exec/table"
	"aurora-sql/internal/storage/contents"
)

// changes is a stretch of a table's journal.
type changes struct {
	*rules
	shape   contents.Shape
	added   []contents.Row
	removed []table.Removal
}

// follow deals with the keys that a table has lost as a parent, and notes those that it has gained as a child.
func (e *Enforcer) follow(ctx context.Context, c changes) error {
	for i := 0; i < len(c.referrers) && len(c.removed) > 0; i++ {
		if err := e.enforce(ctx, c.referrers[i], c.relation, func(l *link) error { return l.followParent(ctx, c) }); err != nil {
			return err
		}
	}
	for i := 0; i < len(c.foreignKeys) && len(c.added) > 0; i++ {
		if err := e.enforce(ctx, c.foreignKeys[i], c.relation, func(l *link) error { return l.followChild(c) }); err != nil {
			return err
		}
	}
	return nil
}

func (l *link) followParent(ctx context.Context, c changes) error {
	deleted, updated, successors := l.keysLost(c)
	if err := l.take(deleted.footprint() + updated.footprint() + successors.footprint()); err != nil {
		return err
	}
	if err := l.act(ctx, l.OnDelete, deleted, nil); err != nil {
		return err
	}
	return l.act(ctx, l.OnUpdate, updated, successors)
}

func (l *link) followChild(c changes) error {
	keys := l.keysGained(c)
	if len(keys) > 0 {
		l.demands = append(l.demands, l.demand(keys, false))
	}
	return l.take(keys.footprint())
}

// keysLost gives the keys of the parents that have been deleted, and the old and the new ones of those whose keys have changed.
func (l *link) keysLost(c changes) (deleted, updated, successors keyList) {
	before, after := newKeyDecoder(c.shape, l.parent), newKeyDecoder(c.shape, l.parent)
	for _, removal := range c.removed {
		old := before.decode(removal.Row)
		if old.nulls() > 0 {
			continue
		}
		if removal.IsDeletion {
			deleted.add(old)
		} else if successor := after.decode(removal.Replacement); !successor.isIdentical(old) {
			updated.add(old)
			successors.add(successor)
		}
	}
	return deleted, updated, successors
}

// keysGained gives the keys of the children that have been added, but for those that an update has left as they were.
func (l *link) keysGained(c changes) (keys keyList) {
	d, unchanged := newKeyDecoder(c.shape, l.child), map[contents.Row]int{}
	for _, removal := range c.removed {
		if !removal.IsDeletion && d.decode(removal.Row).identity() == d.decode(removal.Replacement).identity() {
			unchanged[removal.Replacement]++
		}
	}
	for _, row := range c.added {
		if unchanged[row] > 0 {
			unchanged[row]--
		} else if k := d.decode(row); l.needsParent(k) {
			keys.add(k)
		}
	}
	return keys
}

// act does what a foreign key says for some keys that parents have lost. successors is nil if those were deleted.
func (l *link) act(ctx context.Context, action catalog.Action, lost, successors keyList) error {
	switch {
	case len(lost) == 0:
		return nil
	case action == catalog.NoAction:
		return l.require(ctx, lost, true)
	}
	keys, err := l.setOf(ctx, lost, nil)
	if err != nil {
		return err
	}
	if action == catalog.Restrict {
		return l.refuseChildren(ctx, keys, true)
	}
	if err := l.changeChildren(ctx, action, keys, lost, successors); err != nil || action != catalog.SetDefault {
		return err
	}
	return l.checkLost(ctx, lost) // the default may be the very key that has gone
}

func (e *Enforcer) take(bytes int) error {
	return e.session.Memory.Take(bytes, "the keys that foreign keys have to check")
}
