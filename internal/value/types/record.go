package types

import "slices"

// The limits on a type of record. Each level of nesting doubles the quotes in the text format, and may double the fields.
const (
	MaxDepth  = 12      // of records and arrays inside one another
	MaxLeaves = 1 << 16 // the fields at all depths
)

// Field is a field of a record.
type Field struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
}

// RecordOf is the type of a record that has no name.
func RecordOf(fields []Field) Type { return Record.Define(Definition{Fields: fields}) }

// Fields lists the fields of a record, or of the records in an array. The list must not be changed.
func (t Type) Fields() []Field {
	if t.def == nil {
		return nil
	}
	return t.def.Fields
}

// Member is the type of what an array or a record has at a place, counted from 0. Both are packed as package array describes.
func (t Type) Member(place int) Type {
	if t.IsArray() {
		return t.Element()
	}
	return t.def.Fields[place].Type
}

// HasMembers is true of arrays and records.
func (k Kind) HasMembers() bool { return k == Record || k.IsArray() }

// Depth counts the levels of records and arrays in a type.
func (t Type) Depth() (levels int) {
	if t.IsArray() {
		levels++
	}
	if t.def != nil {
		levels += t.def.depth
	}
	return levels
}

// IsTooLarge reports whether a type is past MaxDepth or MaxLeaves.
func (t Type) IsTooLarge() bool {
	return t.def != nil && (t.def.depth > MaxDepth || t.def.leaves > MaxLeaves)
}

func (d *Definition) measure() {
	d.depth, d.leaves = 0, 0
	for _, field := range d.Fields {
		d.depth, d.leaves = max(d.depth, field.Type.Depth()+1), d.leaves+1
		if inner := field.Type.def; inner != nil {
			d.leaves = min(d.leaves+inner.leaves, MaxLeaves+1)
		}
	}
}

// IsLike reports whether the values of two types can be compared as they are: the types are the same, or are those of records
// whose fields are alike.
func (t Type) IsLike(other Type) bool {
	alike := func(a, b Field) bool { return a.Type.IsLike(b.Type) }
	return t.Is(other) || t.Kind == other.Kind && t.Kind.Element() == Record && slices.EqualFunc(t.Fields(), other.Fields(), alike)
}

// HasEquality is false of void, json, jsonpath and what has those inside, which SQL can neither compare nor sort.
func (t Type) HasEquality() bool {
	return !t.Contains(func(part Type) bool { return part.Kind == Void || part.Kind == JSON || part.Kind == JSONPath })
}
