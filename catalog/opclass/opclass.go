// Package opclass lists PostgreSQL's operator classes for the types that exist here.
//
// An index holds its keys in the order of their type whichever class it names, since text is ordered by bytes as the
// pattern classes ask. The classes are only checked and shown, and say which types a foreign key can compare.
package opclass

import (
	"cmp"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/value/types"
)

// Class is an operator class, under PostgreSQL's OIDs.
type Class struct {
	OID          uint32
	Method, Name string
	Family       uint32 // the classes of a family can compare one another's types
	Input        uint32 // a type
	IsDefault    bool
}

// Find gives a class of an access method.
func Find(method, name string) (Class, bool) {
	i := slices.IndexFunc(All, func(c Class) bool { return c.Method == method && c.Name == name })
	if i < 0 {
		return Class{}, false
	}
	return All[i], true
}

// Default gives the class that a key of some type has unless it names another.
func Default(method string, typ types.Type) (Class, bool) {
	name := typ.Kind.ShortName()
	switch {
	case !typ.HasEquality():
		return Class{}, false
	case typ.IsArray():
		name = "array"
	case typ.IsReference():
		name = "oid"
	case borrowed[name] != "":
		name = borrowed[name]
	}
	return Find(method, name+"_ops")
}

// borrowed has the types whose default class is not named after them.
var borrowed = map[string]string{"varchar": "text", "cidr": "inet", "anyenum": "enum"}

// Accepts reports whether a key of some type can have the class.
func (c Class) Accepts(typ types.Type) bool {
	usual, ok := Default(c.Method, typ)
	return ok && (c.Input == usual.Input || c.Input == types.Bpchar.OID() && usual.Input == types.Text.OID())
}

// sharedFamilies names the families that are not named after their first class.
var sharedFamilies = map[uint32]string{
	434: "datetime_ops", 1970: "float_ops", 1971: "float_ops", 1974: "network_ops", 1975: "network_ops", 1976: "integer_ops", 1977: "integer_ops",
	1994: "text_ops", 1995: "text_ops",
}

// Families lists one class of each family, under the name of that family.
func Families() (list []Class) {
	for _, class := range All {
		if !slices.ContainsFunc(list, func(c Class) bool { return c.Family == class.Family }) {
			class.Name = cmp.Or(sharedFamilies[class.Family], class.Name)
			list = append(list, class)
		}
	}
	return list
}

// All has the classes.
var All = []Class{
	{10000, catalog.BTree, "array_ops", 397, 2277, true},
	{10003, catalog.BTree, "bool_ops", 424, 16, true},
	{10004, catalog.BTree, "bpchar_ops", 426, 1042, true},
	{4219, catalog.BTree, "bpchar_pattern_ops", 2097, 1042, false},
	{10006, catalog.BTree, "bytea_ops", 428, 17, true},
	{10007, catalog.BTree, "char_ops", 429, 18, true},
	{10009, catalog.BTree, "cidr_ops", 1974, 869, false},
	{3122, catalog.BTree, "date_ops", 434, 1082, true},
	{10069, catalog.BTree, "enum_ops", 3522, 3500, true},
	{10012, catalog.BTree, "float4_ops", 1970, 700, true},
	{3123, catalog.BTree, "float8_ops", 1970, 701, true},
	{10015, catalog.BTree, "inet_ops", 1974, 869, true},
	{1979, catalog.BTree, "int2_ops", 1976, 21, true},
	{1978, catalog.BTree, "int4_ops", 1976, 23, true},
	{3124, catalog.BTree, "int8_ops", 1976, 20, true},
	{10022, catalog.BTree, "interval_ops", 1982, 1186, true},
	{10088, catalog.BTree, "jsonb_ops", 4033, 3802, true},
	{10028, catalog.BTree, "name_ops", 1994, 19, true},
	{3125, catalog.BTree, "numeric_ops", 1988, 1700, true},
	{1981, catalog.BTree, "oid_ops", 1989, 26, true},
	{10032, catalog.BTree, "oidvector_ops", 1991, 30, true},
	{10034, catalog.BTree, "record_ops", 2994, 2249, true},
	{3126, catalog.BTree, "text_ops", 1994, 25, true},
	{4217, catalog.BTree, "text_pattern_ops", 2095, 25, false},
	{10038, catalog.BTree, "time_ops", 1996, 1083, true},
	{3128, catalog.BTree, "timestamp_ops", 434, 1114, true},
	{3127, catalog.BTree, "timestamptz_ops", 434, 1184, true},
	{10065, catalog.BTree, "uuid_ops", 2968, 2950, true},
	{10044, catalog.BTree, "varchar_ops", 1994, 25, false},
	{4218, catalog.BTree, "varchar_pattern_ops", 2095, 25, false},
	{10059, catalog.Hash, "aclitem_ops", 2235, 1033, true},
	{10001, catalog.Hash, "array_ops", 627, 2277, true},
	{10048, catalog.Hash, "bool_ops", 2222, 16, true},
	{10005, catalog.Hash, "bpchar_ops", 427, 1042, true},
	{10058, catalog.Hash, "bpchar_pattern_ops", 2231, 1042, false},
	{10049, catalog.Hash, "bytea_ops", 2223, 17, true},
	{10008, catalog.Hash, "char_ops", 431, 18, true},
	{10010, catalog.Hash, "cidr_ops", 1975, 869, false},
	{10011, catalog.Hash, "date_ops", 435, 1082, true},
	{10070, catalog.Hash, "enum_ops", 3523, 3500, true},
	{10013, catalog.Hash, "float4_ops", 1971, 700, true},
	{10014, catalog.Hash, "float8_ops", 1971, 701, true},
	{10016, catalog.Hash, "inet_ops", 1975, 869, true},
	{10019, catalog.Hash, "int2_ops", 1977, 21, true},
	{10020, catalog.Hash, "int4_ops", 1977, 23, true},
	{10021, catalog.Hash, "int8_ops", 1977, 20, true},
	{10023, catalog.Hash, "interval_ops", 1983, 1186, true},
	{10089, catalog.Hash, "jsonb_ops", 4034, 3802, true},
	{10029, catalog.Hash, "name_ops", 1995, 19, true},
	{10030, catalog.Hash, "numeric_ops", 1998, 1700, true},
	{10031, catalog.Hash, "oid_ops", 1990, 26, true},
	{10033, catalog.Hash, "oidvector_ops", 1992, 30, true},
	{10035, catalog.Hash, "record_ops", 6194, 2249, true},
	{10037, catalog.Hash, "text_ops", 1995, 25, true},
	{10056, catalog.Hash, "text_pattern_ops", 2229, 25, false},
	{10039, catalog.Hash, "time_ops", 1997, 1083, true},
	{10046, catalog.Hash, "timestamp_ops", 2040, 1114, true},
	{10040, catalog.Hash, "timestamptz_ops", 1999, 1184, true},
	{10066, catalog.Hash, "uuid_ops", 2969, 2950, true},
	{10045, catalog.Hash, "varchar_ops", 1995, 25, false},
	{10057, catalog.Hash, "varchar_pattern_ops", 2229, 25, false},
	{10051, catalog.Hash, "xid_ops", 2225, 28, true},
}
