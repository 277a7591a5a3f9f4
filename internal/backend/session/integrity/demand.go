package integrity

import (
	"cmp"
	"context"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	"aurora-sql/exec/table"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

// demand says that some keys must not be left with children and no parent. It is never changed.
type demand struct {
	constraint uint64
	table      uint64 // whose rows have changed
	areLost    bool   // they are keys that parents have lost, rather than ones that children have gained
	keys       keyList
}

func (l *link) demand(keys keyList, areLost bool) *demand {
	if areLost {
		return &demand{l.constraint.ID, l.parent.ID, true, keys}
	}
	return &demand{l.constraint.ID, l.child.ID, false, keys}
}

// require meets a demand at once, unless the foreign key is deferred.
func (l *link) require(ctx context.Context, keys keyList, areLost bool) error {
	if len(keys) == 0 {
		return nil
	}
	if l.agenda.isImmediate(l.constraint) {
		return l.check(ctx, keys, areLost)
	}
	l.demands = append(l.demands, l.demand(keys, areLost))
	return l.take(keys.footprint())
}

// meet meets the demands that are due, and gives the rest. It takes together all those of one foreign key, so that it passes
// over a table that has no index at most once for them.
func (e *Enforcer) meet(ctx context.Context, demands []*demand, isDue func(constraint *catalog.Relation) bool) (rest []*demand, _ error) {
	type group struct {
		constraint *catalog.Relation
		areLost    bool
	}
	var order []group
	keys, present := map[group]keyList{}, e.session.Transactions.Catalog()
	for _, d := range demands {
		switch g := (group{present.ByID(d.constraint), d.areLost}); {
		case g.constraint == nil: // it has been dropped
		case !isDue(g.constraint):
			rest = append(rest, d)
		case keys[g] == nil:
			order = append(order, g)
			fallthrough
		default:
			keys[g] = append(keys[g], d.keys...)
		}
	}
	for _, g := range order {
		if err := e.enforce(ctx, g.constraint, nil, func(l *link) error { return l.check(ctx, keys[g], g.areLost) }); err != nil {
			return nil, err
		}
	}
	return rest, nil
}

func (l *link) check(ctx context.Context, keys keyList, areLost bool) error {
	defer l.session.Memory.ReleaseTo(l.session.Memory.Mark())
	if areLost {
		return l.checkLost(ctx, keys)
	}
	return l.checkGained(ctx, keys, true)
}

// checkLost makes sure that each of some keys has either a parent again, or no child.
func (l *link) checkLost(ctx context.Context, keys keyList) error {
	parents, err := l.parents(ctx, true)
	if err != nil {
		return err
	}
	missing, err := l.setOf(ctx, keys, parents.lack)
	if err != nil {
		return err
	}
	return l.refuseChildren(ctx, missing, true)
}

// checkGained makes sure that each of some keys has either a parent, which it may lock, or no child any more.
func (l *link) checkGained(ctx context.Context, keys keyList, locking bool) error {
	parents, err := l.parents(ctx, locking)
	if err != nil {
		return err
	}
	var converted key
	var from *train.Train
	missing, err := l.setOf(ctx, keys, func(k key) (bool, error) {
		if k.of != from {
			from, converted.of = k.of, l.asParents(k.of)
		}
		converted.row = k.row
		return parents.lack(converted)
	})
	if err != nil || len(missing.keys) == 0 {
		return err
	}
	if !l.child.IsStream() {
		err = l.refuseChildren(ctx, missing, false)
	} else {
		err = l.errNoParent(missing.keys[0])
	}
	if sqlerr.Is(err, sqlerr.ForeignKeyViolation) && locking {
		return cmp.Or(l.checkSnapshot(ctx, parents.rows, missing), err)
	}
	return err
}

// checkSnapshot fails if a transaction that reads at one position can still see one of the parents that have gone.
func (l *link) checkSnapshot(ctx context.Context, parents *table.Writer, missing *keySet) error {
	seen, isFixed, err := parents.AtSnapshot()
	if err != nil || !isFixed {
		return err
	}
	wanted, d := map[string]bool{}, newKeyDecoder(parents.Shape, l.parent)
	for _, k := range missing.keys {
		var alone keyList
		if k = (key{l.asParents(alone.add(k).of), 0}); k.nulls() == 0 {
			wanted[k.identity()] = true
		}
	}
	for row := range seen.From("") {
		if wanted[d.decode(row).identity()] {
			return table.ErrConcurrent("update", l.parent.Name)
		} else if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

// setOf gives the distinct keys among some that pass a test, which may be nil.
func (l *link) setOf(ctx context.Context, keys keyList, test func(key) (bool, error)) (*keySet, error) {
	seen, passed := &keySet{}, &keySet{}
	for k := range keys.all() {
		if k.row == 0 {
			if err := cmp.Or(context.Cause(ctx), l.take(keyBytes*k.of.Len+k.of.Footprint())); err != nil {
				return nil, err
			}
		}
		if !seen.add(k) || test == nil {
			continue
		}
		if passes, err := test(k); err != nil {
			return nil, err
		} else if passes {
			passed.add(k)
		}
	}
	if test == nil {
		return seen, nil
	}
	return passed, nil
}

// refuseChildren fails if a child has any of some keys, which are either parents' or children's.
func (l *link) refuseChildren(ctx context.Context, keys *keySet, areLost bool) error {
	if len(keys.keys) == 0 {
		return nil
	}
	_, found, err := l.lockChildren(ctx, search{keys: keys, areLost: areLost, wantsOne: true}, lock.ForKeyShare)
	switch {
	case err != nil || len(found) == 0:
		return err
	case areLost:
		return l.errReferenced(keys.keys[found[0].key])
	}
	return l.errNoParent(keys.keys[found[0].key])
}
