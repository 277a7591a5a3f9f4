// Package contents holds the present rows of a table or a materialized view in memory, in the order
// of a key, and a tree for each of its secondary indexes. All of it is rebuilt from the log, and is never stored.
package contents

import (
	"iter"
	"strings"

	"github.com/tidwall/btree"

	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Shape describes a relation's columns, and which of them are its key.
type Shape struct {
	Columns []types.Type
	Key     []int
	Slots   []int // where the log stores each column, or nil if that is at its own place

	presumed []string // see Presume
}

// Row is an encoded row: its key, and then its values.
type Row struct {
	data   string
	keyLen int
}

// Key is the same for rows whose keys are equal. Without a key it is the whole row.
func (r Row) Key() string {
	if r.keyLen == 0 {
		return r.data
	}
	return r.data[:r.keyLen]
}

// entryOverhead is the memory that a row takes beside its data: its slot in a half-full B-tree node, and rounding.
const entryOverhead = 72

// Size is the memory that the row takes in Rows.
func (r Row) Size() int { return len(r.data) + entryOverhead }

// Encode encodes one row of the given vectors, which have the shape's types.
func (s Shape) Encode(columns []*train.Vector, row int) Row {
	var scratch [256]byte
	data := scratch[:0]
	for _, column := range s.Key {
		data = appendKey(data, columns[column], row)
	}
	keyLen := len(data)
	end := keyLen
	for i, column := range columns {
		start := len(data)
		if data = appendValue(data, column, row); string(data[start:]) != s.presumption(i) {
			end = len(data)
		}
	}
	return Row{string(append(data[:end], endOfRow)), keyLen}
}

// Decode appends a row's values to vectors, one for each column. It skips those that are nil.
func (s Shape) Decode(dst []*train.Vector, row Row) {
	data := row.data[row.keyLen:]
	for i, column := range dst {
		switch {
		case data[0] == endOfRow:
			if column != nil {
				decodeValue(column, s.presumption(i))
			}
		case column == nil:
			data = skipValue(s.Columns[i].Layout(), data)
		default:
			data = decodeValue(column, data)
		}
	}
}

// KeyPart encodes one column of a key. The parts of a key's first columns, joined, are a prefix of that key.
func KeyPart(v *train.Vector, row int) string { return string(appendKey(nil, v, row)) }

// Rows is a multiset of rows. A count may be negative, so it can also hold a delta. Any number of goroutines may read
// it, as long as none changes or copies it.
type Rows struct {
	tree    *btree.BTreeG[entry]
	size    *size
	indexes *[]*Tree
}

// size tracks the memory of the rows with positive counts, that of those with negative counts, and the sum of the
// counts.
type size struct{ added, removed, rows int64 }

func (s *size) of(count int64) *int64 {
	if count < 0 {
		return &s.removed
	}
	return &s.added
}

// recount notes a change to the count of an entry of so many bytes.
func (s *size) recount(bytes int, old, diff int64) {
	if s.rows += diff; old != 0 {
		*s.of(old) -= int64(bytes)
	}
	if old+diff != 0 {
		*s.of(old + diff) += int64(bytes)
	}
}

type entry struct {
	Row
	count int64
}

// New returns an empty multiset, with no indexes.
func New() Rows {
	return Rows{btree.NewBTreeGOptions(func(a, b entry) bool { return a.data < b.data }, btree.Options{NoLocks: true}), new(size), new([]*Tree)}
}

// Copy takes constant time: the two share their memory until either is changed.
func (r Rows) Copy() Rows { return Rows{r.tree.Copy(), new(*r.size), new(r.copyIndexes())} }

// Bytes is the memory that it takes with its indexes, whether shared or not.
func (r Rows) Bytes() int64 {
	s := r.totalSize()
	return s.added + s.removed
}

// Growth is the net memory that applying r as a delta would add.
func (r Rows) Growth() int64 {
	s := r.totalSize()
	return s.added - s.removed
}

// Len is the sum of the counts.
func (r Rows) Len() int64 { return r.size.rows }

// Empty reports whether every count is zero.
func (r Rows) Empty() bool { return r.tree.Len() == 0 }

// Add changes the count of a row, in its indexes too.
func (r Rows) Add(row Row, diff int64) {
	old, _ := r.tree.Set(entry{row, diff})
	r.size.recount(row.Size(), old.count, diff)
	switch {
	case old.count == 0:
	case old.count+diff == 0:
		r.tree.Delete(old)
	default:
		r.tree.Set(entry{row, old.count + diff})
	}
	for _, t := range *r.indexes {
		t.add(row, diff)
	}
}

// Count is the multiplicity of a row.
func (r Rows) Count(row Row) int64 {
	found, _ := r.tree.Get(entry{Row: row})
	return found.count
}

// Find gives the first row that has a key, and its count, which is 0 if there is none.
func (r Rows) Find(key string) (Row, int64) {
	for row, count := range r.From(key) {
		return row, count
	}
	return Row{}, 0
}

// From lists, in order and with their counts, the rows whose keys have a prefix.
func (r Rows) From(prefix string) iter.Seq2[Row, int64] {
	return func(yield func(Row, int64) bool) {
		r.tree.Ascend(entry{Row: Row{data: prefix}}, func(e entry) bool {
			return strings.HasPrefix(e.data, prefix) && yield(e.Row, e.count)
		})
	}
}
