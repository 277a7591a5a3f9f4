package ordered

import (
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/value/train"
)

// KeysOf gives the key of each of some rows, and adds the partitions that are new. The list is valid until the
// next call, or until Changed.
func (p *Partitions) KeysOf(t *train.Train, rows []int32) []int32 {
	p.ids = p.table.InsertRows(p.ids[:0], t, p.partitionBy, rows)
	p.partitions = lists.Extend(p.partitions, p.table.Span())
	return p.ids
}

// KeysOfHashed is KeysOf for a caller that already has the hashes of the rows' keys.
func (p *Partitions) KeysOfHashed(t *train.Train, rows []int32, hashes []uint64) []int32 {
	p.ids = p.table.InsertHashed(p.ids[:0], t, p.partitionBy, rows, hashes)
	p.partitions = lists.Extend(p.partitions, p.table.Span())
	return p.ids
}

// Apply inserts or retracts some rows of a train, given their keys. It deletes the partitions that are then
// empty, and returns their keys in a list that is valid until the next call.
func (p *Partitions) Apply(t *train.Train, rows, keys []int32) (emptied []int32) {
	for i, ref := range p.storeRows(t, rows) {
		if row := int(rows[i]); t.Diff(row) == train.Insertion {
			p.insert(keys[i], ref, t, row)
		} else {
			p.retract(ref)
		}
	}
	p.freeUnused()
	p.emptied = p.emptied[:0]
	for _, key := range keys {
		if p.Last(key) == rowstore.NoNode && p.table.Has(key) {
			p.table.Delete(key)
			p.partitions[key], p.emptied = partition{}, append(p.emptied, key)
		}
	}
	return p.emptied
}

// Stage inserts a row of an append-only input without copying it, for a box that may drop the row again before
// the train ends. The box must call StoreStaged before it lets go of the train.
func (p *Partitions) Stage(key int32, t *train.Train, row int32) (n rowstore.Node) {
	p.staging = t
	n = p.insert(key, ^row, t, int(row))
	p.staged = append(p.staged, n)
	return n
}

// StoreStaged copies the staged rows of a train that have not been dropped.
func (p *Partitions) StoreStaged(t *train.Train) {
	kept := p.staged[:0]
	p.rows = p.rows[:0]
	for _, n := range p.staged {
		// A node that was dropped and used again is listed twice, so each is given a ref that is not negative.
		if e := &p.entries[n]; p.forest.Has(n) && e.ref < 0 {
			kept, p.rows, e.ref = append(kept, n), append(p.rows, ^e.ref), 0
		}
	}
	p.freeUnused()
	for i, ref := range p.storeRows(t, p.rows) {
		p.entries[kept[i]].ref = ref
	}
	p.staging, p.staged = nil, p.staged[:0]
}

// Drop takes a node out of its partition. If it has a mark, it is listed by Removed until the box has settled.
func (p *Partitions) Drop(n rowstore.Node) {
	p.forest.Remove(&p.partitions[p.entries[n].key].nodes, n)
	if p.entries[n].mark == 0 {
		p.release(n)
	} else {
		p.removed = append(p.removed, n)
	}
}

// DropPartition deletes a partition. Its rows stay in the store until Settled.
func (p *Partitions) DropPartition(key int32) {
	for n := p.At(key, 0); n != rowstore.NoNode; n = p.Step(n, rowstore.Forward) {
		p.release(n)
	}
	p.table.Delete(key)
	p.partitions[key] = partition{}
}

// storeRows copies some rows, and returns their references in a list that is valid until the next call.
func (p *Partitions) storeRows(t *train.Train, rows []int32) []rowstore.Ref {
	if p.distinct == nil {
		p.refs = p.store.Add(p.refs[:0], t, p.columns, rows)
		return p.refs
	}
	refs := p.distinct.Find(t, rows)
	p.newest = lists.Extend(p.newest, p.store.Span())
	return refs
}

// insert gives a row of a train its place in a partition.
func (p *Partitions) insert(key int32, ref rowstore.Ref, t *train.Train, row int) rowstore.Node {
	n := p.link(key, ref, func(other rowstore.Node) bool { return p.goesBefore(t, row, other) })
	p.partitions[key].changes++
	p.touch(n)
	return n
}

// goesBefore reports whether a new row belongs before a node. Where ties go by value, equal values that are
// written differently, such as 1.0 and 1.00, have an order too.
func (p *Partitions) goesBefore(t *train.Train, row int, n rowstore.Node) bool {
	held, i := p.Row(n)
	order := keys.Compare(p.fullOrder, t, row, held, i)
	for k := len(p.order); order == 0 && k < len(p.fullOrder); k++ {
		if column := p.fullOrder[k].Column; !t.Columns[column].IsNull(row) {
			order = keys.CompareSpellings(t.Columns[column], row, held.Columns[column], i)
		}
	}
	return order < 0
}

// link makes a node for a row, before all the nodes that it precedes.
func (p *Partitions) link(key int32, ref rowstore.Ref, precedes func(rowstore.Node) bool) rowstore.Node {
	n := p.forest.Insert(&p.partitions[key].nodes, precedes)
	p.entries = lists.Extend(p.entries, p.forest.Span())
	e := &p.entries[n]
	e.ref, e.key = ref, key
	if p.distinct != nil {
		e.older, p.newest[ref] = p.newest[ref], n
		p.distinct.Change(ref, 1)
	}
	return n
}

// retract drops the newest copy of a stored row, if it has any.
func (p *Partitions) retract(ref rowstore.Ref) {
	n := p.newest[ref]
	if n == rowstore.NoNode {
		p.unused = append(p.unused, ref)
		return
	}
	p.newest[ref] = p.entries[n].older
	p.partitions[p.entries[n].key].changes++
	p.touch(p.Step(n, rowstore.Backward))
	p.touch(p.Step(n, rowstore.Forward))
	p.Drop(n)
}

// release lets the number of a dropped node be used again. Its row stays until freeUnused.
func (p *Partitions) release(n rowstore.Node) {
	e := &p.entries[n]
	if e.mark = 0; e.ref >= 0 {
		p.unused = append(p.unused, e.ref)
	}
	if p.distinct != nil {
		p.distinct.Change(e.ref, -1)
	}
	p.forest.Release(n)
}

func (p *Partitions) freeUnused() {
	if p.distinct == nil {
		p.store.Free(p.unused)
	} else {
		p.distinct.FreeUnused(p.unused)
	}
	p.unused = p.unused[:0]
}
