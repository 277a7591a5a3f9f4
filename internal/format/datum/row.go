package datum

import (
	"encoding/hex"

	"aurora-sql/internal/format"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

const uuidSize = 16

// Row makes records of rows. It belongs to one goroutine.
type Row struct {
	names  [][]byte
	adders []adder
}

// adder adds a row of a column, which may be NULL, to a tree.
type adder func(t *Tree, v *train.Vector, row int)

// NewRow prepares for rows whose columns are the fields of a shape.
func NewRow(shape *Shape) *Row {
	r := &Row{}
	for _, field := range shape.Fields {
		r.names, r.adders = append(r.names, []byte(field.Name)), append(r.adders, newAdder(field.Type))
	}
	return r
}

// Add adds a row to a tree, which then refers to the memory of the rows.
func (r *Row) Add(t *Tree, rows *format.Rows, row int) {
	t.Open(Record)
	for i, add := range r.adders {
		t.Name(r.names[i])
		add(t, rows.Columns[i], row)
	}
	t.Close()
}

func newAdder(of types.Type) adder {
	add := newValueAdder(of)
	return func(t *Tree, v *train.Vector, row int) {
		if v.IsNull(row) {
			t.Add(Node{})
		} else {
			add(t, v, row)
		}
	}
}

func newValueAdder(of types.Type) adder {
	kind := KindOf(of)
	switch kind {
	case Bool, Int:
		return func(t *Tree, v *train.Vector, row int) { t.Add(Node{Kind: kind, Int: v.Ints[row]}) }
	case Float32, Float64:
		return func(t *Tree, v *train.Vector, row int) { t.Add(FromFloat(kind, v.Floats[row])) }
	case Date, Time, Timestamp, Timestamptz:
		return func(t *Tree, v *train.Vector, row int) { t.Add(FromStored(kind, v.Ints[row])) }
	case Bytes: // copied, since the elements of one array make way for those of the next
		return func(t *Tree, v *train.Vector, row int) {
			t.Add(Node{Kind: Bytes, Bytes: t.Keep(append(t.Spare(), v.Text(row)...))})
		}
	case Array:
		add, elements := newAdder(of.Element()), train.NewVector(of.Element())
		return func(t *Tree, v *train.Vector, row int) {
			array.Unpack(elements, v.Text(row))
			t.Open(Array)
			for i := range elements.Len() {
				add(t, elements, i)
			}
			t.Close()
		}
	case Duration: // no count of time can hold months
		kind = String
	}
	text := codec.Style{Intervals: datetime.ISOIntervals}.TextFormatter(of, nil)
	return func(t *Tree, v *train.Vector, row int) {
		t.Add(Node{Kind: kind, Bytes: t.Keep(text(t.Spare(), v, row))})
	}
}

// UUID gives the String for the 16 bytes of a UUID.
func (t *Tree) UUID(id []byte) Node {
	text := hex.AppendEncode(t.Spare(), id[:4])
	for _, group := range [...][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
		text = hex.AppendEncode(append(text, '-'), group)
	}
	return Node{Kind: String, Bytes: t.Keep(text)}
}

// Interval gives the String for an interval.
func (t *Tree) Interval(interval datetime.Interval) Node {
	return Node{Kind: String, Bytes: t.Keep(datetime.ISOIntervals.Append(t.Spare(), interval))}
}
