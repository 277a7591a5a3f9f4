package contents

import (
	"iter"
	"slices"

	"github.com/tidwall/btree"
)

// Index gives rows their keys in a secondary index. Any goroutine may call its methods.
type Index interface {
	// Signature is the same for two indexes if they give the same keys.
	Signature() string
	// File gives the key of a row, which is "" if the index leaves it out. Watched says that the tree is to count the row as a
	// duplicate if another has that key.
	File(row Row) (key string, watched bool)
}

// Tree is the entries of one secondary index. They share the bytes of their rows with the Rows that it belongs to.
// Only this file and overlay.go know how entries are held.
type Tree struct {
	index      Index
	entries    *btree.BTreeG[indexEntry]
	size       size
	duplicates int64
	pending    bool // it has only the changes since BeginIndex
}

// indexEntry is ordered by its key, and then as the rows themselves are.
type indexEntry struct {
	key string
	entry
}

func (e indexEntry) less(other indexEntry) bool {
	return e.key < other.key || e.key == other.key && e.data < other.data
}

// indexEntryOverhead is the memory that an entry takes beside its key.
const indexEntryOverhead = 96

func newTree(x Index) *Tree {
	return &Tree{index: x, entries: btree.NewBTreeGOptions(indexEntry.less, btree.Options{NoLocks: true})}
}

// BuildTree files some rows. Now and then it tells poll how much memory it has taken, and gives up if that fails.
func BuildTree(x Index, rows iter.Seq2[Row, int64], poll func(bytes int64) error) (*Tree, error) {
	const rowsPerPoll, bytesPerPoll = 256, 64 << 10
	t, filed, reported := newTree(x), 0, int64(0)
	for row, count := range rows {
		t.add(row, count)
		filed++
		if bytes := t.size.added + t.size.removed; filed%rowsPerPoll == 0 || bytes-reported > bytesPerPoll {
			if err := poll(bytes); err != nil {
				return nil, err
			}
			reported = bytes
		}
	}
	return t, nil
}

// All lists the rows in order, with their counts.
func (t *Tree) All() iter.Seq2[Row, int64] {
	return func(yield func(Row, int64) bool) {
		t.entries.Scan(func(e indexEntry) bool { return yield(e.Row, e.count) })
	}
}

// HasDuplicates reports whether any two rows that the index watches have the same key.
func (t *Tree) HasDuplicates() bool { return t.duplicates > 0 }

func (t *Tree) add(row Row, diff int64) {
	key, watched := t.index.File(row)
	if key == "" {
		return
	}
	if watched {
		had := t.countUpTo(key, max(diff, -diff)+1)
		t.duplicates += max(had+diff-1, 0) - max(had-1, 0)
	}
	e := indexEntry{key, entry{row, diff}}
	old, _ := t.entries.Set(e)
	t.size.recount(len(key)+indexEntryOverhead, old.count, diff)
	switch e.count += old.count; {
	case old.count == 0:
	case e.count == 0:
		t.entries.Delete(e)
	default:
		t.entries.Set(e)
	}
}

// countUpTo counts the rows that have a key, but stops once there are enough.
func (t *Tree) countUpTo(key string, enough int64) (count int64) {
	t.entries.Ascend(indexEntry{key: key}, func(e indexEntry) bool {
		if e.key == key {
			count += e.count
		}
		return e.key == key && count < enough
	})
	return count
}

// treeOf finds the tree of an index, or gives nil.
func (r Rows) treeOf(signature string) *Tree {
	for _, t := range *r.indexes {
		if t.index.Signature() == signature {
			return t
		}
	}
	return nil
}

// HasIndex reports whether the rows can be read by an index.
func (r Rows) HasIndex(signature string) bool {
	t := r.treeOf(signature)
	return t != nil && !t.pending
}

// Indexes counts the trees.
func (r Rows) Indexes() int { return len(*r.indexes) }

// Removes reports whether a delta takes away a row that has some key in an index.
func (r Rows) Removes(signature, key string) (removes bool) {
	if t := r.treeOf(signature); t != nil && t.size.removed > 0 {
		t.entries.Ascend(indexEntry{key: key}, func(e indexEntry) bool {
			removes = e.key == key && e.count < 0
			return e.key == key && !removes
		})
	}
	return removes
}

// HasDuplicates is that of the tree of an index, if there is one.
func (r Rows) HasDuplicates(signature string) bool {
	return r.HasIndex(signature) && r.treeOf(signature).HasDuplicates()
}

// AddIndex puts to use a tree that has been built of the rows as they are.
func (r Rows) AddIndex(t *Tree) {
	r.KeepIndexes(func(signature string) bool { return signature != t.index.Signature() })
	*r.indexes = append(*r.indexes, t)
}

// BeginIndex is the first of three steps that add an index while the rows go on changing. It returns a copy of the rows
// for BuildTree, and from then on gathers the changes for FinishIndex. If there are no rows, the index is complete at once.
func (r Rows) BeginIndex(x Index) Rows {
	t := newTree(x)
	t.pending = !r.Empty()
	r.AddIndex(t)
	return r.Copy()
}

// FinishIndex brings a tree up to date, and puts it to use. It does nothing unless the rows are waiting for that tree.
func (r Rows) FinishIndex(built *Tree) {
	if t := r.treeOf(built.index.Signature()); t != nil && t.pending && t.index == built.index {
		for row, count := range t.All() {
			built.add(row, count)
		}
		*t = *built
	}
}

// KeepIndexes drops the indexes that are not wanted.
func (r Rows) KeepIndexes(wanted func(signature string) bool) {
	*r.indexes = slices.DeleteFunc(*r.indexes, func(t *Tree) bool { return !wanted(t.index.Signature()) })
}

func (r Rows) copyIndexes() (copies []*Tree) {
	for _, t := range *r.indexes {
		if !t.pending {
			c := *t
			c.entries, copies = t.entries.Copy(), append(copies, &c)
		}
	}
	return copies
}

func (r Rows) totalSize() size {
	total := *r.size
	for _, t := range *r.indexes {
		total.added, total.removed = total.added+t.size.added, total.removed+t.size.removed
	}
	return total
}
