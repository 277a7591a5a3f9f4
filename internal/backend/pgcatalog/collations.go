package pgcatalog

import (
	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
)

// The collations, which all mean code-point order.

const (
	defaultCollation = 100
	cCollation       = 950
)

type collation struct {
	oid          int
	name, locale string
	encoding     int
}

var collations = []collation{
	{defaultCollation, "default", "", -1}, {cCollation, "C", "C", -1}, {951, "POSIX", "POSIX", -1},
	{12340, "ucs_basic", "C", utf8Encoding}, {12341, "C.utf8", "C.utf8", utf8Encoding},
}

func collationOf(kind types.Kind) int {
	switch kind.Element() {
	case types.Name:
		return cCollation
	case types.Text, types.Varchar, types.Bpchar, types.NodeTree:
		return defaultCollation
	}
	return 0
}

// columnCollation gives the OID of the one that a column was declared with, or else of its type's.
func columnCollation(column *catalog.Column) int {
	for _, c := range collations {
		if c.name == column.Collation {
			return c.oid
		}
	}
	return collationOf(column.Type.Kind)
}

func collationSource() source {
	return fixedRows(lists.Map(collations, func(c collation) constants {
		return constants{
			"oid": c.oid, "collname": c.name, "collnamespace": systemOID, "collowner": access.BootstrapSuperuser,
			"collprovider": choose(c.oid == defaultCollation, "d", "c"), "collisdeterministic": true, "collencoding": c.encoding,
			"collcollate": orNull(c.locale), "collctype": orNull(c.locale),
		}
	})...)
}

// collationFields are those of information_schema, which are NULL for the default.
func collationFields() fields[attribute] {
	return fields[attribute]{
		"collation_catalog": func(_ *Catalog, a attribute) any { return when(access.Database.Name, a.Collation != "") },
		"collation_schema":  func(_ *Catalog, a attribute) any { return when(catalog.SystemSchema, a.Collation != "") },
		"collation_name":    func(_ *Catalog, a attribute) any { return orNull(a.Collation) },
	}
}
