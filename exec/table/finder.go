package table

import (
	"cmp"
	"slices"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/train"
)

// Finder looks up the newest rows of a table, with the transaction's changes, by the values of some columns. It takes no locks.
type Finder struct {
	writer  *Writer
	columns []int
	index   string      // the signature of the index that it uses, or "" for the primary key
	keys    []finderKey // the first keys of that; it reads all the rows if there are none
	rest    []int       // the places in columns of those that it has to compare
	decoded []*train.Vector
}

type finderKey struct {
	keys.Direction
	value int // its place in the finder's columns
}

// Finder uses the index that begins with the most of some columns, which are given by their places.
func (w *Writer) Finder(columns []int) *Finder {
	f := &Finder{writer: w, columns: columns, decoded: make([]*train.Vector, len(w.Columns))}
	f.consider("", lists.Map(w.Key, func(column int) graph.IndexKey {
		return graph.IndexKey{Value: expr.NewColumn(w.Slot(column), w.Columns[column])}
	}))
	for _, x := range w.indexes {
		if x.Where == nil {
			f.consider(x.Signature, x.Keys)
		}
	}
	for i, column := range columns {
		if !slices.ContainsFunc(f.keys, func(key finderKey) bool { return key.value == i }) {
			f.rest, f.decoded[column] = append(f.rest, i), train.NewVector(w.Columns[column])
		}
	}
	return f
}

func (f *Finder) consider(signature string, index []graph.IndexKey) {
	var usable []finderKey
	for _, key := range index {
		if key.Value.Op != expr.Column {
			break
		}
		value := slices.Index(f.columns, f.writer.Place(key.Value.Index))
		if value < 0 {
			break
		}
		usable = append(usable, finderKey{keys.DirectionOf(key), value})
	}
	if len(usable) > len(f.keys) {
		f.index, f.keys = signature, usable
	}
}

// IsIndexed reports whether Find reads less than the whole table.
func (f *Finder) IsIndexed() bool { return len(f.keys) > 0 }

// Find gives the rows that equal one row of some vectors, which have the layouts of the columns. NULL equals NULL. It stops at
// a limit, unless that is 0.
func (f *Finder) Find(values []*train.Vector, row, limit int) ([]contents.Row, error) {
	var prefix []byte
	for _, key := range f.keys {
		prefix = key.Append(prefix, values[key.value], row)
	}
	return f.writer.within(contents.Prefixed(f.index, string(prefix)), limit, func(candidate contents.Row) bool {
		for _, i := range f.rest {
			f.decoded[f.columns[i]].Reset()
		}
		if len(f.rest) > 0 {
			f.writer.Decode(f.decoded, candidate)
		}
		return !slices.ContainsFunc(f.rest, func(i int) bool {
			has, wanted := f.decoded[f.columns[i]], values[i]
			return has.IsNull(0) != wanted.IsNull(row) || !has.IsNull(0) && keys.CompareValues(has, 0, wanted, row) != 0
		})
	})
}

// within gives the newest rows in a range that pass a test, if there is one. It stops at a limit, unless that is 0.
func (w *Writer) within(r contents.Range, limit int, passes func(contents.Row) bool) (rows []contents.Row, err error) {
	gather := func(present contents.Overlay) {
		if !present.HasIndex(r.Index) {
			err = errReshaped()
			return
		}
		for row, count := range present.Within(r) {
			if passes != nil && !passes(row) {
				continue
			}
			for range count {
				if rows = append(rows, row); len(rows) == limit {
					return
				}
			}
		}
	}
	if r.Spans[0].From != "" {
		failure := w.Look(gather)
		return rows, cmp.Or(failure, err)
	}
	base, err := w.heap.RowsAt(Newest) // others are not to wait while it reads the whole table
	if err == nil {
		gather(contents.Overlay{Base: base, Change: w.rows})
	}
	return rows, err
}
