package integrity

import (
	"cmp"
	"context"
	"slices"

	"aurora-sql/exec/lock"
	"aurora-sql/exec/table"
	"aurora-sql/internal/storage/contents"
)

// search asks for the children that have some keys.
type search struct {
	keys     *keySet
	areLost  bool // the keys are of the parent's types
	wantsOne bool
}

// match is a child, and the place of its key among those that were asked for.
type match struct {
	row contents.Row
	key int
}

// matchBytes is the size of a match.
const matchBytes = 32

// lockChildren finds children and locks them. If one has changed by the time that it is locked, it looks again. That ends,
// since it keeps its locks, and nobody else can give a child a key whose parent this transaction has removed.
func (l *link) lockChildren(ctx context.Context, s search, mode lock.Mode) (*table.Writer, []match, error) {
	children, err := l.open(ctx, l.child)
	for err == nil {
		var found []match
		var arePresent bool
		if found, err = l.findChildren(ctx, children, s); err == nil {
			arePresent, err = lockAll(children, found, mode)
		}
		if arePresent && err == nil {
			return children, found, l.take(matchBytes * len(found))
		}
	}
	return nil, nil, err
}

func lockAll(children *table.Writer, found []match, mode lock.Mode) (arePresent bool, _ error) {
	arePresent = true
	for len(found) > 0 {
		row, copies := found[0].row, 1 // a table without a key may have several
		for copies < len(found) && found[copies].row == row {
			copies++
		}
		if err := children.LockRow(row.Key(), mode); err != nil {
			return false, err
		}
		count, err := children.Count(row)
		if err != nil {
			return false, err
		}
		arePresent, found = arePresent && count >= int64(copies), found[copies:]
	}
	return arePresent, nil
}

// findChildren probes an index for each key if it can, and otherwise passes over the table once.
func (l *link) findChildren(ctx context.Context, children *table.Writer, s search) (found []match, _ error) {
	finder, limit := children.Finder(l.child.columns), 0
	if !finder.IsIndexed() || s.areLost && l.conversion != nil || slices.ContainsFunc(s.keys.keys, func(k key) bool { return k.nulls() > 0 }) {
		return l.scanChildren(ctx, children, s)
	}
	if s.wantsOne {
		limit = 1
	}
	for i, k := range s.keys.keys {
		rows, err := finder.Find(k.of.Columns, k.row, limit)
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, err
		}
		for _, row := range rows {
			found = append(found, match{row, i})
		}
		if s.wantsOne && len(found) > 0 {
			break
		}
	}
	return found, nil
}

// scan is what a statement remembers of its passes over the children of one foreign key. A cascade down a chain asks for one
// key in each round, so the second pass files all the children by their keys.
type scan struct {
	version version
	byKey   map[string][]contents.Row // nil after the first pass; it may have rows that have since been removed
}

// version changes whenever a table may have gained a row.
type version struct {
	position  int64
	additions int
}

func (l *link) scanChildren(ctx context.Context, children *table.Writer, s search) (found []match, err error) {
	rows, position, err := children.Newest()
	if err != nil {
		return nil, err
	}
	if s.areLost {
		if byKey, err := l.filed(ctx, children.Shape, rows, position); err != nil || byKey != nil {
			for i, k := range s.keys.keys {
				for _, row := range byKey[k.identity()] {
					found = appendCopies(found, match{row, i}, rows.Base.Count(row)+rows.Change.Count(row))
				}
			}
			return found, err
		}
	}
	err = l.eachChild(ctx, children.Shape, rows, s.areLost, func(row contents.Row, count int64, id string) bool {
		if i, isWanted := s.keys.places[id]; isWanted {
			found = appendCopies(found, match{row, i}, count)
		}
		return !s.wantsOne || len(found) == 0
	})
	return found, err
}

// filed gives the children by their keys, or nil if the statement has yet to pass over them as they are.
func (l *link) filed(ctx context.Context, shape contents.Shape, rows contents.Overlay, position int64) (map[string][]contents.Row, error) {
	present := version{position: position}
	if j := l.journalOf(l.child.Relation); j != nil {
		present.additions = len(j.Added)
	}
	known := l.scans[l.constraint.ID]
	if known == nil || known.version != present {
		if l.scans == nil {
			l.scans = map[uint64]*scan{}
		}
		l.scans[l.constraint.ID] = &scan{version: present}
		return nil, nil
	}
	hasRoom := func() bool { return l.take(int(rows.Base.Len()+rows.Change.Len())*(keyBytes+matchBytes)) == nil }
	if known.byKey != nil || !hasRoom() { // without room, it only takes longer
		return known.byKey, nil
	}
	known.byKey = map[string][]contents.Row{}
	return known.byKey, l.eachChild(ctx, shape, rows, true, func(row contents.Row, _ int64, id string) bool {
		known.byKey[id] = append(known.byKey[id], row)
		return true
	})
}

// eachChild gives each row with the identity of its key, as the parent's types or its own have it, until visit returns false.
func (l *link) eachChild(ctx context.Context, shape contents.Shape, rows contents.Overlay, asParent bool, visit func(contents.Row, int64, string) bool) error {
	d := newKeyDecoder(shape, l.child)
	for row, count := range rows.From("") {
		k := d.decode(row)
		if asParent {
			k.of = l.asParents(k.of)
		}
		if !visit(row, count, k.identity()) || ctx.Err() != nil {
			break
		}
	}
	return context.Cause(ctx)
}

func appendCopies(found []match, m match, count int64) []match {
	for range count {
		found = append(found, m)
	}
	return found
}
