package protobuf

import (
	"cmp"
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/datum"
)

// writer has the scratch memory for writing.
type writer struct {
	places   []datum.Value // of the messages that are being written
	expanded datum.Tree
}

// Append appends the message for a value.
func (m *Message) Append(dst []byte, v datum.Value) ([]byte, error) {
	return m.schema.appendMessage(dst, m, v)
}

// prefixLength puts its length before all that has been appended from start on.
func prefixLength(dst []byte, start int) []byte {
	var prefix [binary.MaxVarintLen64]byte
	return slices.Insert(dst, start, protowire.AppendVarint(prefix[:0], uint64(len(dst)-start))...)
}

func (w *writer) appendMessage(dst []byte, m *Message, v datum.Value) ([]byte, error) {
	switch {
	case m.role == anyValue:
		return w.appendAnyValue(dst, m, v)
	case m.role == wrapper:
		return w.appendField(dst, m.fields[0], v)
	case m.role > anyValue:
		return m.role.append(dst, v)
	case v.Kind() != datum.Record:
		return dst, datum.Mismatch(v.Kind(), m.descriptor.FullName())
	}
	return w.appendRecord(dst, m, v)
}

func (w *writer) appendRecord(dst []byte, m *Message, v datum.Value) (_ []byte, first error) {
	start := len(w.places)
	w.places = lists.Extend(w.places, start+len(m.fields)+m.oneofs)
	defer func() { w.places = w.places[:start] }()
	if stray := m.names.Pick(v, w.places[start:]); stray != nil {
		return dst, datum.Stray(stray)
	}
	for i, f := range m.fields {
		var err error
		switch member := w.places[start+i]; {
		case member == nil && f.isRequired:
			return dst, datum.Missing(string(f.name))
		case member.Kind() == datum.Null && f.isRequired:
			err = datum.ErrNull
		case member.Kind() == datum.Null:
		case f.oneof != noOneof && w.places[start+len(m.fields)+f.oneof] != nil:
			err = datum.Unfit("another field of its oneof also has a value")
		default:
			if dst, err = w.appendField(dst, f, member); f.oneof != noOneof {
				w.places[start+len(m.fields)+f.oneof] = member
			}
		}
		if err != nil {
			if err = format.InField(err, string(f.name)); datum.IsMisfit(err) { // it says more than a bad value in an earlier field
				return dst, err
			}
			first = cmp.Or(first, err)
		}
	}
	return dst, first
}

func (w *writer) appendAnyValue(dst []byte, m *Message, v datum.Value) ([]byte, error) {
	set := stringValue
	switch kind := v.Kind(); {
	case kind == datum.Null:
		set, v = nullValue, zero
	case kind.IsNumeric():
		set = numberValue
	case kind == datum.Bool:
		set = boolValue
	case kind == datum.Record:
		set = structValue
	case kind == datum.Array:
		set = listValue
	}
	return w.appendField(dst, m.fields[set], v)
}

var zero = datum.Value{{Kind: datum.Int}}

// expand gives the structure of JSON, unless it can be written as text.
func (w *writer) expand(v datum.Value, takesText bool) (datum.Value, error) {
	if v.Kind() != datum.JSON || takesText {
		return v, nil
	}
	return v.Expand(&w.expanded)
}

func (f *field) takesText() bool {
	if f.message != nil && f.message.role == wrapper {
		f = f.message.fields[0]
	}
	return f.kind == protoreflect.StringKind || f.kind == protoreflect.BytesKind
}

func (w *writer) appendField(dst []byte, f *field, v datum.Value) (_ []byte, err error) {
	v, err = w.expand(v, !f.isList && f.takesText())
	switch kind := v.Kind(); {
	case err != nil || kind == datum.Null && (f.message == nil || f.isList || f.message.role != anyValue):
		return dst, err
	case f.isList && kind == datum.Array:
		return w.appendList(dst, f, v)
	case f.isMap && kind == datum.Record:
		return w.appendMap(dst, f, v)
	case f.isList || f.isMap:
		return dst, datum.Mismatch(kind, "a repeated field or a map")
	}
	start := len(dst)
	dst, err = w.appendValue(dst, f, v)
	// A zero goes without saying. A key that leaves it out has the same bytes as other writers give it.
	if err == nil && !f.HasPresence() && !slices.ContainsFunc(dst[start+protowire.SizeTag(f.Number()):], func(b byte) bool { return b != 0 }) {
		dst = dst[:start]
	}
	return dst, err
}

// appendValue appends one value with its tag.
func (w *writer) appendValue(dst []byte, f *field, v datum.Value) (_ []byte, err error) {
	if v, err = w.expand(v, f.takesText()); err != nil {
		return dst, err
	}
	dst = protowire.AppendTag(dst, f.Number(), f.wire)
	start := len(dst)
	switch {
	case f.message == nil:
		return appendScalar(dst, f, v)
	case v.Kind() == datum.Null && f.message.role != anyValue:
		return dst, datum.ErrNull
	}
	if dst, err = w.appendMessage(dst, f.message, v); f.wire == protowire.StartGroupType {
		return protowire.AppendTag(dst, f.Number(), protowire.EndGroupType), err
	}
	return prefixLength(dst, start), err
}

func (w *writer) appendList(dst []byte, f *field, v datum.Value) (_ []byte, err error) {
	isPacked := f.IsPacked() && len(v) > 1
	if isPacked {
		dst = protowire.AppendTag(dst, f.Number(), protowire.BytesType)
	}
	start := len(dst)
	for element := range v.Members() {
		if isPacked {
			dst, err = appendScalar(dst, f, element)
		} else {
			dst, err = w.appendValue(dst, f, element)
		}
		if err != nil {
			return dst, err
		}
	}
	if isPacked {
		dst = prefixLength(dst, start)
	}
	return dst, nil
}

func (w *writer) appendMap(dst []byte, f *field, v datum.Value) (_ []byte, err error) {
	keyField, valueField := f.message.fields[0], f.message.fields[1]
	for member := range v.Members() {
		dst = protowire.AppendTag(dst, f.Number(), protowire.BytesType)
		start, key := len(dst), datum.Value{{Kind: datum.String, Bytes: member[0].Name}}
		switch text := string(member[0].Name); {
		case keyField.kind == protoreflect.StringKind:
		case text == "true" || text == "false":
			key[0] = datum.FromBool(text == "true")
		case text != "":
			key[0].Kind = datum.Number
		}
		if dst, err = appendScalar(protowire.AppendTag(dst, 1, keyField.wire), keyField, key); err == nil {
			dst, err = w.appendValue(dst, valueField, member)
		}
		if err != nil {
			return dst, err
		}
		dst = prefixLength(dst, start)
	}
	return dst, nil
}

// IsScalar is false, since a schema's own messages are all records.
func (*Message) IsScalar() bool { return false }
