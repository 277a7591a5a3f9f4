package pgcatalog

import (
	"slices"
	"strings"
	"sync"

	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
)

// pgType is a row of pg_type.
type pgType struct {
	oid            uint32
	name, longName string
	size           int16
	kind           types.Kind // Unknown for a pseudo-type
	defined        types.Type // if it is a user's
}

// The pseudo-types that functions are declared with.
const (
	cstringOID      = 2275
	anyOID          = 2276
	internalTypeOID = 2281
)

var allTypes = sync.OnceValue(func() []*pgType {
	var list []*pgType
	pseudo := func(oid uint32, name, longName string, size int16) {
		list = append(list, &pgType{oid: oid, name: name, longName: longName, size: size})
	}
	pseudo(cstringOID, "cstring", "cstring", -2)
	pseudo(anyOID, "any", `"any"`, 4)
	pseudo(2277, "anyarray", "anyarray", -1)
	pseudo(2279, "trigger", "trigger", 4)
	pseudo(internalTypeOID, "internal", "internal", 8)
	pseudo(2283, "anyelement", "anyelement", 4)
	for _, kind := range types.All() {
		list = append(list, &pgType{oid: kind.OID(), name: kind.ShortName(), longName: kind.String(), size: kind.Size(), kind: kind})
	}
	slices.SortFunc(list, func(a, b *pgType) int { return int(a.oid) - int(b.oid) })
	return slices.CompactFunc(list, func(a, b *pgType) bool { return a.oid == b.oid })
})

var typesByOID = sync.OnceValue(func() map[uint32]*pgType {
	byOID := map[uint32]*pgType{}
	for _, t := range allTypes() {
		byOID[t.oid] = t
	}
	return byOID
})

// typeNamed finds a type by either of its names, or gives nil.
func typeNamed(name string) *pgType {
	if at := slices.IndexFunc(allTypes(), func(t *pgType) bool { return t.name == name || t.longName == name }); at >= 0 {
		return allTypes()[at]
	}
	return nil
}

func (t *pgType) isPseudo() bool {
	return !t.defined.IsNamed() && slices.Contains([]types.Kind{types.Unknown, types.Void, types.Record, types.Enum}, t.kind.Element())
}

func (t *pgType) isByValue() bool { return t.size > 0 && t.size <= 8 && t.kind != types.TID }

func (t *pgType) category() string {
	switch kind := t.kind; {
	case t.oid == types.Unknown.OID():
		return "X"
	case t.isPseudo():
		return "P"
	case kind.AsArray().IsArray():
		return "A"
	case kind == types.Enum:
		return "E"
	case kind == types.Record:
		return "C"
	case kind == types.Char || kind == types.NodeTree:
		return "Z"
	case kind == types.Inet || kind == types.CIDR:
		return "I"
	case kind == types.Bool:
		return "B"
	case kind.IsString() || kind == types.Bpchar:
		return "S"
	case kind.IsTimestamp() || kind == types.Date || kind == types.Time:
		return "D"
	case kind == types.Interval:
		return "T"
	case kind.IsInteger() || kind.IsReference() || kind == types.OID || kind.Layout() == types.Floats || kind == types.Numeric:
		return "N"
	}
	return "U"
}

// alignment and storage mean nothing here, and are PostgreSQL's so that clients can read them.
func (t *pgType) alignment() string {
	switch element := t.kind.Element(); {
	case element.Size() == 8 || element == types.Interval || element == types.Record:
		return "d"
	case t.size == 1 || t.size == -2 || t.kind == types.Name || t.kind == types.UUID:
		return "c"
	}
	return choose(t.size == 2 || t.kind == types.TID, "s", "i")
}

func (t *pgType) storage() string {
	if t.kind == types.Numeric || t.category() == "I" {
		return "m"
	}
	return choose(t.size == -1 && !t.kind.IsVector(), "x", "p")
}

// routinePrefix begins the names of a type's input and output functions, by which clients tell arrays.
func (t *pgType) routinePrefix() string {
	switch kind := t.kind; {
	case kind.IsArray():
		return "array_"
	case kind == types.Enum:
		return "enum_"
	case kind == types.Record:
		return "record_"
	case t.category() == "P" || t.category() == "D" || t.category() == "T" || t.category() == "I",
		slices.Contains([]types.Kind{types.Numeric, types.UUID, types.JSON, types.JSONB, types.NodeTree}, kind):
		return t.name + "_"
	}
	return t.name
}

func (t *pgType) element() uint32 {
	switch {
	case t.kind == types.Name:
		return types.Char.OID()
	case t.defined.IsArray():
		return t.defined.Element().OID()
	case t.kind.AsArray().IsArray():
		return t.kind.AsArray().Element().OID()
	}
	return 0
}

func typeSources() map[string]source {
	routine := func(suffix string) func(*Catalog, *pgType) any {
		return func(_ *Catalog, t *pgType) any { return functionsByName()[t.routinePrefix()+suffix][0].reference() }
	}
	preferred := []types.Kind{types.Bool, types.Text, types.OID, types.Float8, types.Timestamptz, types.Interval, types.Inet}
	return map[string]source{
		"pg_type": list((*Catalog).types, fields[*pgType]{
			"oid":            func(_ *Catalog, t *pgType) any { return t.oid },
			"typname":        func(_ *Catalog, t *pgType) any { return t.name },
			"typlen":         func(_ *Catalog, t *pgType) any { return t.size },
			"typbyval":       func(_ *Catalog, t *pgType) any { return t.isByValue() },
			"typtype":        func(_ *Catalog, t *pgType) any { return t.sort() },
			"typnamespace":   func(c *Catalog, t *pgType) any { return c.namespaceOID(t.schema()) },
			"typowner":       func(c *Catalog, t *pgType) any { return c.typeOwnerRole(t) },
			"typrelid":       func(_ *Catalog, t *pgType) any { return choose(t.category() == "C", t.oid, 0) },
			"typcategory":    func(_ *Catalog, t *pgType) any { return t.category() },
			"typispreferred": func(_ *Catalog, t *pgType) any { return slices.Contains(preferred, t.kind) },
			"typelem":        func(_ *Catalog, t *pgType) any { return t.element() },
			"typarray":       func(_ *Catalog, t *pgType) any { return choose(t.kind.IsArray(), 0, t.arrayOID()) },
			"typalign":       func(_ *Catalog, t *pgType) any { return t.alignment() },
			"typstorage":     func(_ *Catalog, t *pgType) any { return t.storage() },
			"typcollation":   func(_ *Catalog, t *pgType) any { return collationOf(t.kind) },
			"typinput":       routine("in"), "typoutput": routine("out"), "typreceive": routine("recv"), "typsend": routine("send"),
		}.with(constants{"typisdefined": true, "typdelim": ",", "typtypmod": -1})),
		"pg_collation": collationSource(),
		"pg_cast": list(func(*Catalog) []cast { return allCasts() }, fields[cast]{
			"oid":         func(_ *Catalog, c cast) any { return c.oid },
			"castsource":  func(_ *Catalog, c cast) any { return c.from.OID() },
			"casttarget":  func(_ *Catalog, c cast) any { return c.to.OID() },
			"castcontext": func(_ *Catalog, c cast) any { return "iae"[c.context : c.context+1] },
			"castmethod":  always[cast]("f"),
		}),
	}
}

type cast struct {
	oid      int
	from, to types.Kind
	context  builtin.Coercion
}

// allCasts leaves out, as PostgreSQL does, those that go by the text format or by an array's elements.
var allCasts = sync.OnceValue(func() (list []cast) {
	const firstOID = 10000
	scalars := slices.DeleteFunc(types.All(), func(k types.Kind) bool {
		return k.IsArray() || k == types.Unknown || k == types.Record || k == types.Enum
	})
	for _, from := range scalars {
		for _, to := range scalars {
			context := builtin.Implicit
			for context <= builtin.Explicit && !builtin.CanCast(from.Type(), to.Type(), context) {
				context++
			}
			byText := to.IsString() && context == builtin.Assignment || from.IsString() && context == builtin.Explicit
			if from != to && context <= builtin.Explicit && !byText {
				list = append(list, cast{firstOID + len(list), from, to, context})
			}
		}
	}
	return list
})

// FormatType implements builtin.Catalog.
func (c *Catalog) FormatType(oid uint32, modifier int64) string {
	t := c.typeByOID(oid)
	switch {
	case t == nil:
		return choose(oid == 0, "-", "???")
	case t.kind.Element() == types.Bpchar && modifier < 0 && modifier != builtin.NoModifier:
		return strings.Replace(t.longName, "character", "bpchar", 1) // plain character means a length of 1
	case modifier < 0 || t.isPseudo() || t.defined.IsNamed():
		return c.typeName(t)
	}
	return t.kind.WithMod(int32(modifier)).String()
}
