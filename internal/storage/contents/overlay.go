package contents

import (
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/tidwall/btree"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/keys"
)

// Overlay presents Base as if the delta Change had been applied to it.
type Overlay struct{ Base, Change Rows }

// Range is a part of an index, to be read in one direction.
type Range struct {
	Index    string // its signature, or "" for the rows' own key
	Spans    graph.Spans
	Backward bool
}

// Whole is the range of all the entries of an index.
func Whole(index string) Range { return Prefixed(index, "") }

// Prefixed is the range of the entries of an index whose keys have a prefix.
func Prefixed(index, prefix string) Range {
	return Range{Index: index, Spans: graph.Spans{keys.Prefixed(prefix)}}
}

// HasIndex reports whether the rows can be read by an index.
func (o Overlay) HasIndex(signature string) bool {
	has := func(r Rows) bool { return signature == "" || r.Empty() || r.HasIndex(signature) }
	return has(o.Base) && has(o.Change)
}

// Find gives a row that is present and has a key. Every write asks this, so it does without the cursors of From.
func (o Overlay) Find(key string) (row Row, found bool) {
	for row, count := range o.Change.From(key) {
		if count > 0 {
			return row, true
		}
	}
	for row, count := range o.Base.From(key) {
		if count+o.Change.Count(row) > 0 {
			return row, true
		}
	}
	return Row{}, false
}

// From lists, in order and with their counts, the rows that are present and whose keys have a prefix.
func (o Overlay) From(prefix string) iter.Seq2[Row, int64] { return o.Within(Prefixed("", prefix)) }

// Within lists, in order and with their counts, the rows that are present in a range of an index that they have.
func (o Overlay) Within(r Range) iter.Seq2[Row, int64] {
	return func(yield func(Row, int64) bool) {
		for i := range r.Spans {
			if r.Backward {
				i = len(r.Spans) - 1 - i
			}
			if !merge(o.Base.seek(r, r.Spans[i]), o.Change.seek(r, r.Spans[i]), r.Backward, yield) {
				return
			}
		}
	}
}

// merge reports whether yield wants more.
func merge(base, change cursor, backward bool, yield func(Row, int64) bool) bool {
	b, c := base.next(), change.next()
	for b.count != 0 || c.count != 0 {
		next := b
		switch {
		case c.count != 0 && b.Row == c.Row:
			next.count += c.count
			b, c = base.next(), change.next()
		case c.count == 0 || b.count != 0 && b.less(c) != backward:
			b = base.next()
		default:
			next, c = c, change.next()
		}
		if next.count > 0 && !yield(next.Row, next.count) {
			return false
		}
	}
	return true
}

// Estimate says about how many entries Within would go through.
func (o Overlay) Estimate(r Range) int64 {
	const mostSamples = 64
	var entries, samples int
	for i := 0; i < len(r.Spans); i += 1 + len(r.Spans)/mostSamples {
		entries, samples = entries+o.Base.seek(r, r.Spans[i]).len()+o.Change.seek(r, r.Spans[i]).len(), samples+1
	}
	return int64(entries) * int64(len(r.Spans)) / int64(max(samples, 1))
}

// InKeyOrder lists a few rows as the rows' own key orders them.
func InKeyOrder(rows iter.Seq2[Row, int64]) iter.Seq2[Row, int64] {
	return func(yield func(Row, int64) bool) {
		var entries []entry
		for row, count := range rows {
			entries = append(entries, entry{row, count})
		}
		slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.data, b.data) })
		for _, e := range entries {
			if !yield(e.Row, e.count) {
				return
			}
		}
	}
}

// cursor goes through the entries of a span.
type cursor interface {
	// next gives an entry whose count is 0 at the end.
	next() indexEntry
	// len counts the entries of a cursor that has yet to be moved.
	len() int
}

func (r Rows) seek(in Range, span graph.Span) cursor {
	switch {
	case r.Empty():
		return noEntries{}
	case in.Index == "":
		return newCursor(r.tree, span, in.Backward, func(key string) entry { return entry{Row: Row{data: key}} },
			func(e entry) indexEntry { return indexEntry{e.data, e} })
	}
	return newCursor(r.treeOf(in.Index).entries, span, in.Backward, func(key string) indexEntry { return indexEntry{key: key} },
		func(e indexEntry) indexEntry { return e })
}

type noEntries struct{}

func (noEntries) next() indexEntry { return indexEntry{} }
func (noEntries) len() int         { return 0 }

type treeCursor[T any] struct {
	tree     *btree.BTreeG[T]
	at       btree.IterG[T]
	view     func(T) indexEntry
	span     graph.Span
	backward bool
	valid    bool // it stands on an item, which may be outside the span
}

// newCursor takes a way to make the item that comes before all that have a key, and a way to see an item as an entry.
func newCursor[T any](tree *btree.BTreeG[T], span graph.Span, backward bool, pivot func(key string) T, view func(T) indexEntry) cursor {
	c := &treeCursor[T]{tree: tree, at: tree.Iter(), view: view, span: span, backward: backward}
	switch {
	case !backward:
		c.valid = c.at.Seek(pivot(span.From))
	case span.To != "" && c.at.Seek(pivot(span.To)):
		c.valid = c.at.Prev()
	default:
		c.valid = c.at.Last()
	}
	return c
}

func (c *treeCursor[T]) next() indexEntry {
	if !c.valid {
		return indexEntry{}
	}
	e := c.view(c.at.Item())
	switch {
	case c.backward && e.key >= c.span.From:
		c.valid = c.at.Prev()
	case !c.backward && (c.span.To == "" || e.key < c.span.To):
		c.valid = c.at.Next()
	default:
		return indexEntry{}
	}
	return e
}

// len steps through a short span. For a long one it finds the ranks of the ends, as the nodes of the tree know their sizes.
func (c *treeCursor[T]) len() int {
	const short = 16
	for n := range short {
		if c.next().count == 0 {
			return n
		}
	}
	rank := func(key string) int {
		return sort.Search(c.tree.Len(), func(i int) bool {
			item, _ := c.tree.GetAt(i)
			return c.view(item).key >= key
		})
	}
	if c.span.To == "" {
		return c.tree.Len() - rank(c.span.From)
	}
	return rank(c.span.To) - rank(c.span.From)
}
