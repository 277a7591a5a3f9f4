package pgcatalog

import (
	"cmp"
	"fmt"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/value/types"
)

// The columns of relations, and their defaults.

// maxColumns is more than any relation has.
const maxColumns = 2048

func attributeClass(_ *Catalog, a attribute) any  { return a.of.oid }
func attributeNumber(_ *Catalog, a attribute) any { return a.number }
func attributeName(_ *Catalog, a attribute) any   { return a.Name }

func attributeFields() fields[attribute] {
	typeOf := func(a attribute) *pgType { return describeType(a.Type) }
	return fields[attribute]{
		"attrelid": attributeClass, "attname": attributeName, "attnum": attributeNumber,
		"atttypid":  func(_ *Catalog, a attribute) any { return choose(a.isDropped(), 0, a.Type.OID()) },
		"attlen":    func(_ *Catalog, a attribute) any { return a.Type.Size() },
		"attndims":  func(_ *Catalog, a attribute) any { return choose(a.Type.IsArray(), 1, 0) },
		"atttypmod": func(_ *Catalog, a attribute) any { return a.Type.Mod() },
		"attbyval":  func(_ *Catalog, a attribute) any { return typeOf(a).isByValue() },
		"attalign":  func(_ *Catalog, a attribute) any { return typeOf(a).alignment() },
		"attstorage": func(_ *Catalog, a attribute) any {
			return cmp.Or(catalog.StorageCodes[a.Hints.Storage], typeOf(a).storage())
		},
		"attcollation":  func(_ *Catalog, a attribute) any { return columnCollation(a.Column) },
		"attidentity":   attributeIdentity,
		"attnotnull":    func(_ *Catalog, a attribute) any { return a.NotNull },
		"atthasdef":     func(_ *Catalog, a attribute) any { return a.expression() != nil },
		"attgenerated":  func(_ *Catalog, a attribute) any { return choose(a.IsGenerated(), "s", "") },
		"attstattarget": statisticsTarget,
		"attisdropped":  func(_ *Catalog, a attribute) any { return a.isDropped() },
		"attoptions":    func(_ *Catalog, a attribute) any { return nonEmpty(a.Hints.Options) },
	}.with(constants{"attcacheoff": -1, "attislocal": true})
}

// expression is the column's default or its generation expression, which pg_attrdef holds alike.
func (a attribute) expression() *catalog.Query { return cmp.Or(a.Generated, a.Default) }

func (a attribute) defaultOID() uint32 {
	return defaultOffset + (a.of.oid*maxColumns+uint32(a.number))%historyOffset
}

func defaultsOf(c *Catalog, r *class) (list []attribute) {
	for _, a := range attributesOf(c, r) {
		if a.expression() != nil {
			list = append(list, a)
		}
	}
	return list
}

// A column keeps its attnum when an earlier one is dropped, and pg_attribute keeps a row for that.

// dropped lists the numbers of the columns that a class has lost.
func (r *class) dropped() []int {
	if r.relation == nil || r.kind == indexKind {
		return nil
	}
	return r.relation.Dropped
}

// number gives the attnum of the column at some place.
func (r *class) number(column int) int {
	if len(r.dropped()) == 0 {
		return column + 1
	}
	return r.relation.Number(column)
}

// numbered gives the column that has an attnum, or nil.
func (r *class) numbered(number int) *catalog.Column {
	column := number - 1
	if len(r.dropped()) > 0 {
		column = r.relation.Numbered(number)
	}
	if column < 0 || column >= len(r.columns) {
		return nil
	}
	return &r.columns[column]
}

func (a attribute) isDropped() bool { return slices.Contains(a.of.dropped(), a.number) }

// allAttributesOf is attributesOf with the dropped columns too.
func allAttributesOf(c *Catalog, r *class) []attribute {
	list := attributesOf(c, r)
	for _, number := range r.dropped() {
		remains := &catalog.Column{Name: fmt.Sprintf("........pg.dropped.%d........", number), Type: types.Text.Type()}
		list = slices.Insert(list, number-1, attribute{r, number, remains})
	}
	return list
}

func statisticsTarget(_ *Catalog, a attribute) any {
	switch {
	case a.isDropped():
		return 0
	case a.Hints.Statistics == nil:
		return -1
	}
	return *a.Hints.Statistics
}
