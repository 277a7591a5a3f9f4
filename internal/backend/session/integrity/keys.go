package integrity

import (
	"iter"

	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// key is a row of a train that has just the columns of one end of a foreign key.
type key struct {
	of  *train.Train
	row int
}

// identity is the same for keys that are equal, and counts one NULL as equal to another.
func (k key) identity() (id string) {
	for _, column := range k.of.Columns {
		id += contents.KeyPart(column, k.row)
	}
	return id
}

// isIdentical tells apart even keys that are equal, such as 1.0 and 1.00.
func (k key) isIdentical(other key) bool {
	for i, column := range k.of.Columns {
		if !column.Value(k.row).Identical(other.of.Columns[i].Value(other.row)) {
			return false
		}
	}
	return true
}

func (k key) nulls() (count int) {
	for _, column := range k.of.Columns {
		if column.IsNull(k.row) {
			count++
		}
	}
	return count
}

// keySet has keys once each, in the order in which they came.
type keySet struct {
	keys   []key
	places map[string]int // in keys, by identity
}

// keyBytes is what a key takes in a keySet or a scan, beside its identity.
const keyBytes = 96

// add reports whether a key is new.
func (s *keySet) add(k key) bool {
	id := k.identity()
	if _, seen := s.places[id]; seen {
		return false
	}
	if s.places == nil {
		s.places = map[string]int{}
	}
	s.places[id], s.keys = len(s.keys), append(s.keys, k)
	return true
}

// keyDecoder takes the keys out of encoded rows.
type keyDecoder struct {
	*train.Train
	shape    contents.Shape
	byColumn []*train.Vector // for each column of the table, the vector that takes it, or nil
}

func newKeyDecoder(shape contents.Shape, e end) *keyDecoder {
	d := &keyDecoder{Train: &train.Train{}, shape: shape, byColumn: make([]*train.Vector, len(e.Columns))}
	for _, i := range e.columns {
		if d.byColumn[i] == nil { // a foreign key may name a column twice
			d.byColumn[i] = train.NewVector(e.Columns[i].Type)
		}
		d.Columns = append(d.Columns, d.byColumn[i])
	}
	return d
}

// decode gives a key that is valid until the next call.
func (d *keyDecoder) decode(row contents.Row) key {
	d.Reset()
	d.shape.Decode(d.byColumn, row)
	d.Len = 1
	return key{d.Train, 0}
}

// keyList copies keys into trains of a moderate size.
type keyList []*train.Train

// add gives the copy.
func (l *keyList) add(k key) key {
	if len(*l) == 0 || (*l)[len(*l)-1].Full() {
		*l = append(*l, train.New(k.of.Types()))
	}
	last := (*l)[len(*l)-1]
	last.AppendRange(k.of, k.row, k.row+1)
	return key{last, last.Len - 1}
}

func (l keyList) all() iter.Seq[key] {
	return func(yield func(key) bool) {
		for _, t := range l {
			for row := range t.Len {
				if !yield(key{t, row}) {
					return
				}
			}
		}
	}
}

func (l keyList) footprint() (bytes int) {
	const overhead = 256 // of a train and its vectors, which matters if each statement writes one row
	for _, t := range l {
		bytes += t.Footprint() + overhead*len(t.Columns)
	}
	return bytes
}
