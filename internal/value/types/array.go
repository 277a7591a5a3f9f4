package types

// firstArray is added to a kind to give that of its arrays. The kinds of elements stay below it, and
// those from twice it on are free for the stand-ins of polymorphic functions.
const firstArray Kind = 64

// withArrays adds the array of each kind that has one.
func withArrays(table [256]kindInfo) [256]kindInfo {
	for k, element := range table[:firstArray] {
		if element.arrayOID != 0 || Kind(k) == Enum {
			table[Kind(k).Array()] = kindInfo{element.name + "[]", "_" + element.shortName, element.arrayOID, 0, -1, Strings}
		}
	}
	return table
}

// IsArray is true of arrays, which have one dimension and are packed as package array describes.
func (k Kind) IsArray() bool { return k&^(firstArray-1) == firstArray }

// Array is the kind of the arrays of a kind. As in PostgreSQL, that of an array is itself.
func (k Kind) Array() Kind { return k | firstArray }

// Element is the kind of an array's elements. Any other kind is its own.
func (k Kind) Element() Kind { return k &^ firstArray }

// Array is the type of the arrays of t. It keeps the modifier, which in an array applies to each element.
func (t Type) Array() Type { return Type{t.Kind.Array(), t.mod, t.def} }

// Element is the type of an array's elements, with the array's modifier.
func (t Type) Element() Type { return Type{t.Kind.Element(), t.mod, t.def} }
