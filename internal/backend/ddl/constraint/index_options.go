package constraint

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

// setComparison takes the collation and the operator class of a key of some type.
func (d *draft) setComparison(_ *catalog.IndexKey, element *pg.IndexElem, typ types.Type) error {
	if element.Collation != nil || element.Opclass != nil {
		return sqlerr.Unsupported("a collation or an operator class in an index")
	}
	if !typ.HasEquality() {
		return sqlerr.New(sqlerr.UndefinedObject, `data type %s has no default operator class for access method "%s"`, typ, d.Method()).WithHint("Use jsonb.")
	}
	return nil
}

// setStorage takes the options of WITH and the tablespace.
func (d *draft) setStorage(options []*pg.Node, tablespace string) error {
	if len(options) > 0 || tablespace != "" {
		return sqlerr.Unsupported("WITH or TABLESPACE for an index")
	}
	return nil
}
