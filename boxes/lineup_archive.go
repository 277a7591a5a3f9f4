package boxes

import (
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
)

// archive keeps the rows of each partition in order. Shown archives what the box knows of each.
func (l *lineup) archive(a *state.Archive, shown func(rowstore.Node)) (ids *state.IDs) {
	RequireSettled(a, len(l.departed) == 0)
	ids = l.table.Archive(a)
	var refs *state.IDs
	if l.distinct == nil {
		refs = l.store.Archive(a)
	} else {
		refs = l.distinct.Archive(a)
	}
	if a.Loading() {
		l.lines = make([]line, ids.Len())
	}
	if a.Loading() && l.distinct != nil {
		l.newest, l.distinct.counts = make([]rowstore.Node, refs.Len()), make([]int64, refs.Len())
	}
	for key := range ids.All() {
		s := &l.lines[key].Sequence
		n := l.At(s, 0)
		for range a.Count(int(l.Len(s))) {
			if !a.Loading() {
				a.ID(refs, &l.members[n].ref)
				shown(n)
				n = l.Step(n, rowstore.Forward)
				continue
			}
			var ref rowstore.Ref
			a.ID(refs, &ref)
			shown(l.enlist(key, ref, func(rowstore.Node) bool { return false }))
		}
	}
	return ids
}
