package protobuf

import (
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format/datum"
)

func malformed(problem string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidBinaryRepresentation, "invalid Protobuf data: "+problem, args...)
}

var errWire = malformed("a field is cut short, or its tag is not valid").
	WithHint("A message that names its schema needs the option registry.")

// reader has the scratch memory for reading. Its errors go to the tree.
//
// Fields may come in any order, and more than once. A message is therefore first scanned, to chain the occurrences of each
// field, and then read in the order of its schema. Both lists are stacks, with a part for each open message.
type reader struct {
	tree        *datum.Tree
	occurrences []occurrence // the first is unused, so that 0 can stand for none
	chains      []chain      // for each field, and then for each oneof
}

// occurrence is one value on the wire.
type occurrence struct {
	bytes  []byte
	number uint64
	next   int32
	wire   protowire.Type
}

// chain lists the occurrences of a field. That of a oneof has, as its first, one more than the index of the field that is set.
type chain struct{ first, last int32 }

// scan adds the chains of a message. It consists of the occurrences from first to last, which are merged.
func (r *reader) scan(m *Message, parts chain) {
	base := len(r.chains)
	r.chains = lists.Extend(r.chains, base+len(m.fields)+m.oneofs)
	for at := parts.first; at != 0; at = r.occurrences[at].next {
		for rest := r.occurrences[at].bytes; len(rest) > 0 && r.tree.Err() == nil; {
			rest = r.scanField(m, r.chains[base:], rest)
		}
		if at == parts.last {
			break
		}
	}
}

func (r *reader) scanField(m *Message, chains []chain, data []byte) (rest []byte) {
	number, wire, size := protowire.ConsumeTag(data)
	if size < 0 {
		r.tree.Fail(errWire)
		return nil
	}
	o, rest := r.consume(number, wire, data[size:])
	f := m.byNumber[number]
	if f == nil {
		return rest
	}
	// The libraries pass over such a field. It would then read as zero, which is not what its writer meant.
	if wire != f.wire && (wire != protowire.BytesType || !f.isList || f.message != nil) {
		r.tree.Fail(malformed(`field "%s" is not of the schema's type`, f.name))
	}
	c := &chains[f.index]
	if f.oneof != noOneof {
		set := &chains[len(m.fields)+f.oneof].first
		if *set != 0 && int(*set) != f.index+1 {
			chains[*set-1] = chain{}
		}
		*set = int32(f.index + 1)
	}
	at := int32(len(r.occurrences))
	r.tree.Spend(int(unsafe.Sizeof(o)))
	if r.occurrences = append(r.occurrences, o); c.first == 0 {
		c.first = at
	} else {
		r.occurrences[c.last].next = at
	}
	c.last = at
	return rest
}

func (r *reader) consume(number protowire.Number, wire protowire.Type, data []byte) (o occurrence, rest []byte) {
	size := -1
	switch o.wire = wire; wire {
	case protowire.VarintType:
		o.number, size = protowire.ConsumeVarint(data)
	case protowire.Fixed64Type:
		o.number, size = protowire.ConsumeFixed64(data)
	case protowire.Fixed32Type:
		var narrow uint32
		narrow, size = protowire.ConsumeFixed32(data)
		o.number = uint64(narrow)
	case protowire.BytesType:
		o.bytes, size = protowire.ConsumeBytes(data)
	case protowire.StartGroupType:
		o.bytes, size = protowire.ConsumeGroup(number, data)
		r.tree.Spend(len(o.bytes)) // to find its end is to read it, once for each group that it is in
	}
	if size < 0 {
		r.tree.Fail(errWire)
		return o, nil
	}
	return o, data[size:]
}
