// Package types describes the SQL types and how their values are laid out in memory.
package types

import (
	"fmt"
	"strings"
)

// Kind is a type without its modifier. Its numbers are never stored; OIDs are.
type Kind uint8

// The kinds.
const (
	Unknown Kind = iota // a string literal, NULL or parameter that context has yet to type
	Bool
	Int2
	Int4
	Int8
	Float4
	Float8
	Numeric
	Text
	Varchar
	Date
	Timestamp
	Timestamptz
	Interval
	Time
	Bpchar // character(n), held with its padding
	Bytea
	UUID     // 16 bytes
	JSON     // the text as it was given
	JSONB    // packed as package jsonb describes
	JSONPath // the text as it was given, which its text format does not always mean
	Inet     // packed as package inet describes
	CIDR     // likewise

	// The system catalogs are made of these.
	OID
	XID
	TID // the number that a transaction has given to a row
	Name
	Char // "char": one byte, or none
	Int2Vector
	OIDVector
	ACLItem  // as it is shown
	NodeTree // an expression or a query, in SQL
	RegClass
	RegType
	RegProc
	RegProcedure
	RegOperator
	RegNamespace
	RegRole
	Void // what a function gives that gives nothing; held as an empty string

	// These have a Definition. Without one, they stand for any type of their kind.
	Record // packed as an array of its fields
	Enum   // see Label
)

// Layout says which slice of a column holds a kind's values. Kinds share layouts so that sorting,
// hashing, copying and storage need only one loop for each.
type Layout uint8

// The layouts.
const (
	Ints      Layout = iota // booleans as 0 or 1, integers, and dates and times as package datetime counts them
	Floats                  // a real is held as the float64 of the same value
	Decimals                // decimal.Decimal
	Intervals               // datetime.Interval
	Strings                 // offsets into one buffer; arrays too
)

type kindInfo struct {
	name, shortName string
	oid, arrayOID   uint32
	size            int16
	layout          Layout
}

var kinds = withArrays([256]kindInfo{
	Unknown:     {"unknown", "unknown", 705, 0, -2, Strings},
	Bool:        {"boolean", "bool", 16, 1000, 1, Ints},
	Int2:        {"smallint", "int2", 21, 1005, 2, Ints},
	Int4:        {"integer", "int4", 23, 1007, 4, Ints},
	Int8:        {"bigint", "int8", 20, 1016, 8, Ints},
	Float4:      {"real", "float4", 700, 1021, 4, Floats},
	Float8:      {"double precision", "float8", 701, 1022, 8, Floats},
	Numeric:     {"numeric", "numeric", 1700, 1231, -1, Decimals},
	Text:        {"text", "text", 25, 1009, -1, Strings},
	Varchar:     {"character varying", "varchar", 1043, 1015, -1, Strings},
	Date:        {"date", "date", 1082, 1182, 4, Ints},
	Timestamp:   {"timestamp without time zone", "timestamp", 1114, 1115, 8, Ints},
	Timestamptz: {"timestamp with time zone", "timestamptz", 1184, 1185, 8, Ints},
	Interval:    {"interval", "interval", 1186, 1187, 16, Intervals},
	Time:        {"time without time zone", "time", 1083, 1183, 8, Ints},
	Bpchar:      {"character", "bpchar", 1042, 1014, -1, Strings},
	Bytea:       {"bytea", "bytea", 17, 1001, -1, Strings},
	UUID:        {"uuid", "uuid", 2950, 2951, 16, Strings},
	JSON:        {"json", "json", 114, 199, -1, Strings},
	JSONB:       {"jsonb", "jsonb", 3802, 3807, -1, Strings},
	JSONPath:    {"jsonpath", "jsonpath", 4072, 4073, -1, Strings},
	Inet:        {"inet", "inet", 869, 1041, -1, Strings},
	CIDR:        {"cidr", "cidr", 650, 651, -1, Strings},

	OID:          {"oid", "oid", 26, 1028, 4, Ints},
	XID:          {"xid", "xid", 28, 1011, 4, Ints},
	TID:          {"tid", "tid", 27, 1010, 6, Ints},
	Name:         {"name", "name", 19, 1003, 64, Strings},
	Char:         {`"char"`, "char", 18, 1002, 1, Strings},
	Int2Vector:   {"int2vector", "int2vector", 22, 1006, -1, Strings},
	OIDVector:    {"oidvector", "oidvector", 30, 1013, -1, Strings},
	ACLItem:      {"aclitem", "aclitem", 1033, 1034, 12, Strings},
	NodeTree:     {"pg_node_tree", "pg_node_tree", 194, 0, -1, Strings},
	RegClass:     {"regclass", "regclass", 2205, 2210, 4, Strings},
	RegType:      {"regtype", "regtype", 2206, 2211, 4, Strings},
	RegProc:      {"regproc", "regproc", 24, 1008, 4, Strings},
	RegProcedure: {"regprocedure", "regprocedure", 2202, 2207, 4, Strings},
	RegOperator:  {"regoperator", "regoperator", 2204, 2209, 4, Strings},
	RegNamespace: {"regnamespace", "regnamespace", 4089, 4090, 4, Strings},
	RegRole:      {"regrole", "regrole", 4096, 4097, 4, Strings},
	Void:         {"void", "void", 2278, 0, 4, Strings},
	Record:       {"record", "record", 2249, 2287, -1, Strings},
	Enum:         {"anyenum", "anyenum", 3500, 0, 4, Strings},
})

// ByOID finds a kind by PostgreSQL's number for it.
func ByOID(oid uint32) (Kind, bool) {
	for k, info := range kinds {
		if info.oid == oid && oid != 0 {
			return Kind(k), true
		}
	}
	return Unknown, false
}

// ByName finds a kind by its name in pg_type, to which the grammar reduces other spellings.
func ByName(name string) (Kind, bool) {
	for k, info := range kinds {
		if info.shortName == name && info.oid != 0 {
			return Kind(k), true
		}
	}
	return Unknown, false
}

// String is the name that PostgreSQL uses in messages.
func (k Kind) String() string { return kinds[k].name }

// ShortName is the name in pg_type.
func (k Kind) ShortName() string { return kinds[k].shortName }

// OID is PostgreSQL's number for the kind.
func (k Kind) OID() uint32 { return kinds[k].oid }

// Size is the length of a binary value, or negative if that varies.
func (k Kind) Size() int16 { return kinds[k].size }

// Layout says how values are held.
func (k Kind) Layout() Layout { return kinds[k].layout }

// IsInteger is true of smallint, integer and bigint.
func (k Kind) IsInteger() bool { return k == Int2 || k == Int4 || k == Int8 }

// IsString is true of the kinds whose bytes are their text.
func (k Kind) IsString() bool { return k == Text || k == Varchar || k == Name || k == Unknown }

// IsJSON is true of json and jsonb.
func (k Kind) IsJSON() bool { return k == JSON || k == JSONB }

// IsTimestamp is true of timestamps with or without time zone.
func (k Kind) IsTimestamp() bool { return k == Timestamp || k == Timestamptz }

// Type is the kind without a modifier.
func (k Kind) Type() Type { return Type{Kind: k} }

// Type is a kind with its modifier, as in numeric(10,2), or with its definition. Types are comparable.
type Type struct {
	Kind
	mod int32 // PostgreSQL's typmod plus one, so that the zero value means none
	def *Definition
}

// WithMod applies a modifier in PostgreSQL's encoding; -1 removes it.
func (k Kind) WithMod(typmod int32) Type { return Type{Kind: k, mod: typmod + 1} }

// WithMod replaces the modifier, and keeps the definition.
func (t Type) WithMod(typmod int32) Type { return Type{t.Kind, typmod + 1, t.def} }

// Bare is the type without its modifier.
func (t Type) Bare() Type { return t.WithMod(-1) }

// Mod is the modifier in PostgreSQL's encoding, -1 for none.
func (t Type) Mod() int32 { return t.mod - 1 }

// headerSize is what PostgreSQL adds to the modifiers of its variable-length types.
const headerSize = 4

// NumericOf is numeric(precision, scale).
func NumericOf(precision, scale int) Type {
	return Numeric.WithMod(int32(precision<<16|scale&0x7ff) + headerSize)
}

// VarcharOf is varchar(length).
func VarcharOf(length int) Type { return Varchar.WithLength(length) }

// WithLength applies the modifier of a varchar or a character.
func (k Kind) WithLength(length int) Type { return k.WithMod(int32(length) + headerSize) }

// Digits gives a numeric's declared precision and scale.
func (t Type) Digits() (precision, scale int, ok bool) {
	mod := int(t.Mod() - headerSize)
	return mod >> 16, (mod&0x7ff ^ 0x400) - 0x400, t.Kind == Numeric && mod >= 0
}

// MaxLength gives the declared length of a varchar or a character.
func (t Type) MaxLength() (length int, ok bool) {
	return int(t.Mod() - headerSize), (t.Kind == Varchar || t.Kind == Bpchar) && t.Mod() > headerSize
}

// HasSpellings reports whether equal values can differ, as 1.0 and 1.00 do, or 0 and -0, or a day
// and 24 hours.
func (t Type) HasSpellings() bool {
	return t.Contains(func(part Type) bool {
		kind := part.Kind
		return kind.Layout() == Floats || kind == Interval || kind == JSONB || (kind == Numeric || kind == Bpchar) && part.mod == 0
	})
}

// String is the type as it would be declared.
func (t Type) String() string {
	if t.IsArray() {
		return t.Element().String() + "[]"
	}
	if t.IsNamed() {
		return t.def.quotedName()
	}
	if precision, scale, ok := t.Digits(); ok {
		return fmt.Sprintf("numeric(%d,%d)", precision, scale)
	}
	if length, ok := t.MaxLength(); ok {
		return fmt.Sprintf("%s(%d)", t.Kind, length)
	}
	if (t.IsTimestamp() || t.Kind == Time) && t.mod != 0 {
		return strings.Replace(t.Kind.String(), " ", fmt.Sprintf("(%d) ", t.Mod()), 1)
	}
	if t.Kind == Interval && t.mod != 0 {
		return t.Kind.String() + intervalQualifier(t.Mod())
	}
	return t.Kind.String()
}
