package types

import (
	"fmt"
	"runtime"
	"sync"
	"weak"

	"aurora-sql/internal/base/identifier"
)

// Definition is what an enum or a record has beyond its kind. It is never changed: ALTER TYPE makes another, with the
// same OID. Equal definitions are one object, so that types stay comparable.
type Definition struct {
	OID    uint32  `json:"oid,omitempty"` // 0 for a record that has no name
	Schema string  `json:"schema,omitempty"`
	Name   string  `json:"name,omitempty"`
	Labels []Label `json:"labels,omitempty"` // of an enum, in order
	Fields []Field `json:"fields,omitempty"` // of a record

	values  map[string]string // of the labels, by their text
	renamed map[string]string // the text of each label that has been renamed, by its value
	depth   int
	leaves  int
}

// arrayOffset is added to the OID of a user's type to give that of its arrays.
const arrayOffset = 1 << 30

// SplitOID undoes Type.OID for a user's type: it gives the OID of the definition, and whether the type is its array.
func SplitOID(oid uint32) (definition uint32, isArray bool) {
	return oid &^ arrayOffset, oid&arrayOffset != 0
}

// definitions has a weak pointer to each definition that is in use, by its key.
var definitions sync.Map

// Define makes a type of kind Enum or Record.
func (k Kind) Define(d Definition) Type {
	key := fmt.Appendf(nil, "%d %q %q", d.OID, d.Schema, d.Name)
	for _, label := range d.Labels {
		key = fmt.Appendf(key, " %q %q %v %d", label.Text, label.Value, label.Order, label.Number)
	}
	for _, field := range d.Fields {
		key = fmt.Appendf(key, " %q %d %d %p", field.Name, field.Type.Kind, field.Type.mod, field.Type.def)
	}
	return Type{Kind: k, def: intern(string(key), &d)}
}

func intern(key string, d *Definition) *Definition {
	d.indexLabels()
	d.measure()
	mine := weak.Make(d)
	for {
		theirs, loaded := definitions.LoadOrStore(key, mine)
		if !loaded {
			runtime.AddCleanup(d, func(key string) { definitions.CompareAndDelete(key, mine) }, key)
			return d
		}
		if same := theirs.(weak.Pointer[Definition]).Value(); same != nil {
			return same
		}
		definitions.CompareAndDelete(key, theirs)
	}
}

// Definition gives that of an enum, a record or an array of either. It is empty for any other type.
func (t Type) Definition() Definition {
	if t.def == nil {
		return Definition{}
	}
	return *t.def
}

// IsNamed is true of the types that users have made, the row types of their relations, and the arrays of those.
func (t Type) IsNamed() bool { return t.def != nil && t.def.OID != 0 }

// OID is the number by which clients know the type.
func (t Type) OID() uint32 {
	switch {
	case !t.IsNamed():
		return t.Kind.OID()
	case t.IsArray():
		return t.def.OID + arrayOffset
	}
	return t.def.OID
}

// ShortName is the name in pg_type.
func (t Type) ShortName() string {
	switch {
	case !t.IsNamed():
		return t.Kind.ShortName()
	case t.IsArray():
		return "_" + t.def.Name
	}
	return t.def.Name
}

// quotedName has the schema too, unless that is public.
func (d *Definition) quotedName() string {
	var name []byte
	if d.Schema != "public" {
		name = append(identifier.Append(name, []byte(d.Schema)), '.')
	}
	return string(identifier.Append(name, []byte(d.Name)))
}

// Is reports whether two types are the same but for their modifiers, and for what ALTER TYPE has changed.
func (t Type) Is(other Type) bool {
	return t.Kind == other.Kind && (t.def == other.def || t.IsNamed() && t.OID() == other.OID())
}

// Matches is Is for types whose modifiers have to be the same too.
func (t Type) Matches(other Type) bool { return t.Is(other) && t.mod == other.mod }

// Contains reports whether a type passes a test, or else the type of its elements or of a field does, at any depth.
func (t Type) Contains(test func(Type) bool) bool {
	if test(t) || t.IsArray() && test(t.Element()) {
		return true
	}
	for _, field := range t.Fields() {
		if field.Type.Contains(test) {
			return true
		}
	}
	return false
}

// Redefined gives the type with each named type in it replaced by what present gives for its OID, if that is anything.
func (t Type) Redefined(present func(oid uint32) (Type, bool)) Type {
	if t.IsNamed() {
		if now, ok := present(t.def.OID); ok {
			t.def = now.def
		}
		return t
	}
	if fields := t.Fields(); len(fields) > 0 {
		redefined := make([]Field, len(fields))
		for i, field := range fields {
			redefined[i] = Field{field.Name, field.Type.Redefined(present)}
		}
		t.def = RecordOf(redefined).def
	}
	return t
}
