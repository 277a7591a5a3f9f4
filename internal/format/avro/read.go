package avro

import (
	"encoding/binary"
	"math"

	"github.com/hamba/avro/v2"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format/datum"
	"aurora-sql/internal/value/datetime"
)

func malformed(problem string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidBinaryRepresentation, "invalid Avro data: "+problem, args...)
}

var errTruncated = malformed("it ends too soon")

// Read adds a message that is one value to a tree.
func (s *Schema) Read(message []byte, into *datum.Tree) error {
	r := reader{rest: message, tree: into}
	if r.value(s.root); into.Err() == nil && len(r.rest) > 0 {
		return malformed("%d bytes follow the value", len(r.rest)).
			WithHint("It may have been written with another schema. A message that names its schema needs the option registry.")
	}
	return into.Err()
}

// reader consumes values. Its errors go to the tree.
type reader struct {
	rest []byte
	tree *datum.Tree
}

func (r *reader) long() int64 {
	n, size := binary.Varint(r.rest)
	switch {
	case size == 0:
		r.tree.Fail(errTruncated)
	case size < 0:
		r.tree.Fail(malformed("an integer is too long"))
	default:
		r.rest = r.rest[size:]
	}
	return n
}

// take gives the next bytes, or nil if there are not so many.
func (r *reader) take(size int64) (taken []byte) {
	if size < 0 || size > int64(len(r.rest)) {
		r.tree.Fail(errTruncated)
		return nil
	}
	taken, r.rest = r.rest[:size], r.rest[size:]
	return taken
}

func (r *reader) bytes() []byte { return r.take(r.long()) }

// index reads the choice of one of so many branches or symbols.
func (r *reader) index(count int) (i int64, ok bool) {
	if i = r.long(); i < 0 || i >= int64(count) {
		r.tree.Fail(malformed("a union or an enum has no member %d", i))
	}
	return i, r.tree.Err() == nil
}

func (r *reader) value(n *node) {
	t := r.tree
	if t.Err() != nil {
		return
	}
	start := len(t.Value())
	switch n.physical {
	case avro.Union:
		if i, ok := r.index(len(n.branches)); ok {
			r.value(n.branches[i])
		}
	case avro.Record:
		t.Open(datum.Record)
		for _, f := range n.fields {
			t.Name(f.name)
			r.value(f.node)
		}
		t.Close()
	case avro.Array:
		r.blocks(datum.Array, n.item)
	case avro.Map:
		r.blocks(datum.Record, n.item)
	default:
		t.Add(r.scalar(n))
	}
	if n.meaning.Kind != datum.Null && t.Err() == nil {
		t.Interpret(t.Value()[start:], n.meaning)
	}
}

func (r *reader) scalar(n *node) datum.Node {
	switch n.physical {
	case avro.Long:
		return datum.Node{Kind: datum.Int, Int: r.long()}
	case avro.Int:
		i := r.long()
		if i != int64(int32(i)) {
			r.tree.Fail(malformed("an int has more than 32 bits"))
		}
		return datum.Node{Kind: datum.Int, Int: i}
	case avro.String:
		return datum.Node{Kind: datum.String, Bytes: r.bytes()}
	case avro.Double:
		if b := r.take(8); b != nil {
			return datum.FromFloat(datum.Float64, math.Float64frombits(binary.LittleEndian.Uint64(b)))
		}
	case avro.Float:
		if b := r.take(4); b != nil {
			return datum.FromFloat(datum.Float32, float64(math.Float32frombits(binary.LittleEndian.Uint32(b))))
		}
	case avro.Boolean:
		if b := r.take(1); b != nil && b[0] <= 1 {
			return datum.FromBool(b[0] == 1)
		}
		r.tree.Fail(malformed("a boolean is neither 0 nor 1"))
	case avro.Enum:
		if i, ok := r.index(len(n.symbols)); ok {
			return datum.Node{Kind: datum.String, Bytes: n.symbols[i]}
		}
	case avro.Bytes:
		return r.binary(n, r.bytes())
	case avro.Fixed:
		return r.binary(n, r.take(int64(n.size)))
	}
	return datum.Node{}
}

// binary gives the value of a bytes or a fixed.
func (r *reader) binary(n *node, data []byte) datum.Node {
	switch {
	case r.tree.Err() != nil:
	case n.special == uuid:
		return r.tree.UUID(data)
	case n.special == duration:
		months, days, millis := binary.LittleEndian.Uint32(data), binary.LittleEndian.Uint32(data[4:]), binary.LittleEndian.Uint32(data[8:])
		if max(months, days) > math.MaxInt32 {
			r.tree.Fail(sqlerr.New(sqlerr.IntervalFieldOverflow, "duration is out of range"))
		}
		return r.tree.Interval(datetime.Interval{Months: int32(months), Days: int32(days), Micros: int64(millis) * datetime.Millisecond})
	case n.special == bigDecimal:
		inner := reader{rest: data, tree: r.tree}
		return r.tree.Decimal(inner.bytes(), inner.long())
	}
	return datum.Node{Kind: datum.Bytes, Bytes: data}
}

// blocks reads an array or a map. Items may take no bytes, so it is the tree that bounds their number.
func (r *reader) blocks(kind datum.Kind, item *node) {
	t := r.tree
	t.Open(kind)
	for count := r.long(); count != 0 && t.Err() == nil; count = r.long() {
		left := uint64(count)
		if count < 0 {
			left = -left
			r.long() // the size of the block, for those who skip it
		}
		for ; left > 0 && t.Err() == nil; left-- {
			if kind == datum.Record {
				t.Name(r.bytes())
			}
			r.value(item)
		}
	}
	t.Close()
}
