package protobuf

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"aurora-sql/internal/format/datum"
)

// keptOccurrences bounds the memory that a reader keeps from one message to the next.
const keptOccurrences = 1 << 12

// Read adds a message to a tree.
func (m *Message) Read(message []byte, into *datum.Tree) error {
	r := &m.schema.reader
	r.tree, r.occurrences = into, append(r.occurrences[:0], occurrence{}, occurrence{bytes: message})
	if r.message(m, chain{1, 1}); cap(r.occurrences) > keptOccurrences {
		r.occurrences = nil
	}
	return into.Err()
}

func (r *reader) message(m *Message, parts chain) {
	t, base, occurrences := r.tree, len(r.chains), len(r.occurrences)
	switch r.scan(m, parts); {
	case t.Err() != nil:
	case m.role == wrapper:
		r.field(m.fields[0], r.chains[base])
	case m.role == anyValue:
		r.anyValue(m, base)
	case m.role == mapEntry:
		t.Name(r.mapKey(m.fields[0], r.chains[base]))
		r.field(m.fields[1], r.chains[base+1])
	default:
		start := len(t.Value())
		t.Open(datum.Record)
		for i, f := range m.fields {
			t.Name(f.name)
			r.field(f, r.chains[base+i])
		}
		if t.Close(); m.role != plain && t.Err() == nil {
			m.role.collapse(t, t.Value()[start:])
		}
	}
	r.chains, r.occurrences = r.chains[:base], r.occurrences[:occurrences]
}

func (r *reader) field(f *field, c chain) {
	switch t := r.tree; {
	case f.isMap:
		r.repeated(datum.Record, f, c)
	case f.isList:
		r.repeated(datum.Array, f, c)
	case c.first == 0 && f.isRequired:
		t.Fail(malformed(`required field "%s" is missing`, f.name))
	case f.message != nil && c.first != 0:
		r.message(f.message, c)
	default:
		t.Add(r.singular(f, c))
	}
}

func (r *reader) singular(f *field, c chain) datum.Node {
	if c.last == 0 {
		return f.unset
	}
	return r.scalar(f, &r.occurrences[c.last])
}

func (r *reader) mapKey(f *field, c chain) []byte {
	text, _ := datum.Value{r.singular(f, c)}.AppendText(r.tree.Spare()) // a key is a string, an integer or a boolean
	return r.tree.Keep(text)
}

func (r *reader) repeated(kind datum.Kind, f *field, c chain) {
	t := r.tree
	t.Open(kind)
	for at := c.first; at != 0 && t.Err() == nil; at = r.occurrences[at].next {
		switch o := r.occurrences[at]; {
		case f.message != nil:
			r.message(f.message, chain{at, at})
		case o.wire == f.wire:
			t.Add(r.scalar(f, &o))
		default: // packed
			for rest := o.bytes; len(rest) > 0 && t.Err() == nil; {
				o, rest = r.consume(0, f.wire, rest)
				t.Add(r.scalar(f, &o))
			}
		}
	}
	t.Close()
}

// scalar keeps all the bits of a varint whose type has only 32, in case its writer has widened the type.
func (r *reader) scalar(f *field, o *occurrence) datum.Node {
	switch f.kind {
	case protoreflect.StringKind:
		return datum.Node{Kind: datum.String, Bytes: o.bytes}
	case protoreflect.BytesKind:
		return datum.Node{Kind: datum.Bytes, Bytes: o.bytes}
	case protoreflect.BoolKind:
		return datum.FromBool(o.number != 0)
	case protoreflect.EnumKind:
		return f.enum(int32(o.number))
	case protoreflect.FloatKind:
		return datum.FromFloat(datum.Float32, float64(math.Float32frombits(uint32(o.number))))
	case protoreflect.DoubleKind:
		return datum.FromFloat(datum.Float64, math.Float64frombits(o.number))
	case protoreflect.Sint32Kind, protoreflect.Sint64Kind:
		return datum.Node{Kind: datum.Int, Int: protowire.DecodeZigZag(o.number)}
	case protoreflect.Uint32Kind, protoreflect.Uint64Kind, protoreflect.Fixed32Kind, protoreflect.Fixed64Kind:
		return r.tree.Uint(o.number)
	case protoreflect.Int32Kind:
		if o.number > math.MaxUint32 {
			break
		}
		fallthrough // some writers give a negative number only its 32 bits
	case protoreflect.Sfixed32Kind:
		return datum.Node{Kind: datum.Int, Int: int64(int32(o.number))}
	}
	return datum.Node{Kind: datum.Int, Int: int64(o.number)}
}
