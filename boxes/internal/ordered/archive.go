package ordered

import (
	"aurora-sql/boxes/operator"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
)

// Archive saves the rows of each partition in order, or restores them into empty partitions. It calls each for
// every node, for the box to archive the node's mark and whatever else it knows of the row.
func (p *Partitions) Archive(a *state.Archive, each func(rowstore.Node)) (keys *state.IDs) {
	operator.RequireSettled(a, len(p.removed) == 0)
	keys = p.table.Archive(a)
	var refs *state.IDs
	if p.distinct == nil {
		refs = p.store.Archive(a)
	} else {
		refs = p.distinct.ArchiveRows(a)
	}
	if a.Loading() {
		p.partitions = make([]partition, keys.Len())
	}
	if a.Loading() && p.distinct != nil {
		p.newest = make([]rowstore.Node, refs.Len())
	}
	for key := range keys.All() {
		n := p.At(key, 0)
		for range a.Count(int(p.Len(key))) {
			if !a.Loading() {
				a.ID(refs, &p.entries[n].ref)
				each(n)
				n = p.Step(n, rowstore.Forward)
				continue
			}
			var ref rowstore.Ref
			a.ID(refs, &ref)
			each(p.link(key, ref, func(rowstore.Node) bool { return false }))
		}
	}
	return keys
}
