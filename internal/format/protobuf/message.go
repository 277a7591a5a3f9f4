package protobuf

import (
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"aurora-sql/internal/format/datum"
)

// Message is one type of message. It is a datum.Codec.
type Message struct {
	schema     *Schema
	descriptor protoreflect.MessageDescriptor
	role       role
	fields     []*field
	byNumber   map[protowire.Number]*field
	oneofs     int
	names      *datum.Names
}

// field has what its descriptor would be slow to tell.
type field struct {
	protoreflect.FieldDescriptor
	name    []byte
	index   int
	kind    protoreflect.Kind
	wire    protowire.Type // of one value
	oneof   int            // or noOneof
	message *Message       // of a message, a group or the entries of a map
	symbols map[int32][]byte

	isList, isMap, isRequired bool
	// unset is the value of a singular field that is not on the wire.
	unset datum.Node
}

const noOneof = -1

func (s *Schema) compile(descriptor protoreflect.MessageDescriptor) *Message {
	if m := s.messages[descriptor.FullName()]; m != nil {
		return m
	}
	m := &Message{schema: s, descriptor: descriptor, role: roleOf(descriptor), byNumber: map[protowire.Number]*field{}, oneofs: descriptor.Oneofs().Len()}
	s.messages[descriptor.FullName()] = m
	var names []string
	for i := range descriptor.Fields().Len() {
		f := s.compileField(descriptor.Fields().Get(i))
		m.fields, m.byNumber[f.Number()], names = append(m.fields, f), f, append(names, string(f.name))
	}
	m.names = datum.NewNames(names)
	return m
}

func (s *Schema) compileField(d protoreflect.FieldDescriptor) *field {
	f := &field{FieldDescriptor: d, name: []byte(d.Name()), index: d.Index(), kind: d.Kind(), wire: wireTypeOf(d.Kind()), oneof: noOneof,
		isList: d.IsList(), isMap: d.IsMap(), isRequired: d.Cardinality() == protoreflect.Required}
	if oneof := d.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
		f.oneof = oneof.Index()
	}
	if d.Enum() != nil {
		f.symbols = s.symbolsOf(d.Enum())
	}
	switch {
	case d.Message() != nil:
		f.message = s.compile(d.Message())
	case !f.isList && f.oneof == noOneof && (!d.HasPresence() || d.HasDefault() || d.ContainingMessage().IsMapEntry()):
		f.unset = f.defaultValue()
	}
	return f
}

// symbolsOf gives the first name for each number of an enum.
func (s *Schema) symbolsOf(enum protoreflect.EnumDescriptor) map[int32][]byte {
	symbols := s.enums[enum.FullName()]
	if symbols == nil {
		symbols = map[int32][]byte{}
		for i := enum.Values().Len() - 1; i >= 0; i-- {
			symbols[int32(enum.Values().Get(i).Number())] = []byte(enum.Values().Get(i).Name())
		}
		s.enums[enum.FullName()] = symbols
	}
	return symbols
}

func (f *field) defaultValue() datum.Node {
	switch value := f.Default().Interface().(type) {
	case bool:
		return datum.FromBool(value)
	case int32, int64:
		return datum.Node{Kind: datum.Int, Int: f.Default().Int()}
	case uint32, uint64:
		return new(datum.Tree).Uint(f.Default().Uint())
	case float32:
		return datum.FromFloat(datum.Float32, float64(value))
	case float64:
		return datum.FromFloat(datum.Float64, value)
	case string:
		return datum.Node{Kind: datum.String, Bytes: []byte(value)}
	case protoreflect.EnumNumber:
		return f.enum(int32(value))
	}
	return datum.Node{Kind: datum.Bytes, Bytes: f.Default().Bytes()}
}

// enum gives a plain number for a value that the schema does not name.
func (f *field) enum(number int32) datum.Node {
	if name, found := f.symbols[number]; found {
		return datum.Node{Kind: datum.Enum, Int: int64(number), Bytes: name}
	}
	return datum.Node{Kind: datum.Int, Int: int64(number)}
}

func wireTypeOf(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind, protoreflect.FloatKind:
		return protowire.Fixed32Type
	case protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind, protoreflect.DoubleKind:
		return protowire.Fixed64Type
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.GroupKind:
		return protowire.StartGroupType
	}
	return protowire.VarintType
}

// In the wire format of a schema registry, a message begins with the path to its type: the number of steps, and the index
// of each among its neighbours in the file, all as zigzag varints. No steps stands for the first type.

// AppendIndexes appends the path to the type.
func (m *Message) AppendIndexes(dst []byte) []byte {
	var path []int
	for d := protoreflect.Descriptor(m.descriptor); d.Parent() != nil; d = d.Parent() {
		path = append(path, d.Index())
	}
	if slices.Equal(path, []int{0}) {
		path = nil
	}
	dst = binary.AppendVarint(dst, int64(len(path)))
	for _, index := range slices.Backward(path) {
		dst = binary.AppendVarint(dst, int64(index))
	}
	return dst
}

var errIndexes = malformed("it does not begin with the indexes of one of the schema's messages")

// Read adds to a tree a message that begins with the path to its type.
func (s *Schema) Read(message []byte, into *datum.Tree) error {
	steps, size := binary.Varint(message)
	if size <= 0 || steps < 0 {
		return errIndexes
	}
	message = message[size:]
	var found protoreflect.MessageDescriptor
	among := s.file.Messages()
	for range max(steps, 1) {
		var index int64
		if steps > 0 {
			index, size = binary.Varint(message)
			message = message[max(size, 0):]
		}
		if size <= 0 || index < 0 || index >= int64(among.Len()) {
			return errIndexes
		}
		found = among.Get(int(index))
		among = found.Messages()
	}
	return s.compile(found).Read(message, into)
}
