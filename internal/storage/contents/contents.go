// Package contents holds the present rows of a table or a materialized view in memory, in the order
// of a key. It is an index over the log, from which it is rebuilt, and is never stored.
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
	tree *btree.BTreeG[entry]
	size *size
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

type entry struct {
	Row
	count int64
}

// New returns an empty multiset.
func New() Rows {
	return Rows{btree.NewBTreeGOptions(func(a, b entry) bool { return a.data < b.data }, btree.Options{NoLocks: true}), new(size)}
}

// Copy takes constant time: the two share their memory until either is changed.
func (r Rows) Copy() Rows { return Rows{r.tree.Copy(), new(*r.size)} }

// Bytes is the memory that it takes, whether shared or not.
func (r Rows) Bytes() int64 { return r.size.added + r.size.removed }

// Growth is the net memory that applying r as a delta would add.
func (r Rows) Growth() int64 { return r.size.added - r.size.removed }

// Len is the sum of the counts.
func (r Rows) Len() int64 { return r.size.rows }

// Empty reports whether every count is zero.
func (r Rows) Empty() bool { return r.tree.Len() == 0 }

// Add changes the count of a row.
func (r Rows) Add(row Row, diff int64) {
	r.size.rows += diff
	old, existed := r.tree.Set(entry{row, diff})
	if existed {
		*r.size.of(old.count) -= int64(row.Size())
	}
	if old.count+diff != 0 {
		*r.size.of(old.count + diff) += int64(row.Size())
	}
	switch {
	case !existed:
	case old.count+diff == 0:
		r.tree.Delete(old)
	default:
		r.tree.Set(entry{row, old.count + diff})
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

// Overlay presents Base as if the delta Change had been applied to it.
type Overlay struct{ Base, Change Rows }

// From lists, in order and with their counts, the rows that are present and whose keys have one of the prefixes. The
// prefixes must be sorted, and none may be a prefix of another.
func (o Overlay) From(prefixes ...string) iter.Seq2[Row, int64] {
	return func(yield func(Row, int64) bool) {
		for _, prefix := range prefixes {
			base, change := o.Base.seek(prefix), o.Change.seek(prefix)
			for base.valid || change.valid {
				var next entry
				switch {
				case !change.valid || base.valid && base.data < change.data:
					next = base.take()
				case !base.valid || change.data < base.data:
					next = change.take()
				default:
					next = base.take()
					next.count += change.take().count
				}
				if next.count > 0 && !yield(next.Row, next.count) {
					return
				}
			}
		}
	}
}

// cursor iterates over the entries that have a prefix. valid is false once it is past them.
type cursor struct {
	entry
	valid  bool
	prefix string
	at     btree.IterG[entry]
}

func (r Rows) seek(prefix string) *cursor {
	c := &cursor{prefix: prefix, at: r.tree.Iter()}
	c.arrive(c.at.Seek(entry{Row: Row{data: prefix}}))
	return c
}

func (c *cursor) arrive(found bool) {
	if c.valid = found; found {
		c.entry = c.at.Item()
		c.valid = strings.HasPrefix(c.data, c.prefix)
	}
}

func (c *cursor) take() entry {
	taken := c.entry
	c.arrive(c.at.Next())
	return taken
}
