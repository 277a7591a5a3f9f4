package environment

import (
	"aurora-sql/internal/function/builtin"
	"aurora-sql/sqlfront"
)

// quotingCatalog is the catalog under quote_all_identifiers. The queries of views and the bodies of functions stay as they
// were written, since some words of our own clauses would be taken for names.
type quotingCatalog struct{ builtin.Catalog }

func quoted(sql string, ok bool) (string, bool) { return sqlfront.QuoteAll(sql), ok }

func (c quotingCatalog) FormatType(oid uint32, modifier int64) string {
	return sqlfront.QuoteAll(c.Catalog.FormatType(oid, modifier))
}

func (c quotingCatalog) ConstraintDefinition(oid uint32, pretty bool) (string, bool) {
	return quoted(c.Catalog.ConstraintDefinition(oid, pretty))
}

func (c quotingCatalog) IndexDefinition(oid uint32, column int, pretty bool) (string, bool) {
	return quoted(c.Catalog.IndexDefinition(oid, column, pretty))
}

func (c quotingCatalog) FunctionArguments(oid uint32) (string, bool) {
	return quoted(c.Catalog.FunctionArguments(oid))
}

func (c quotingCatalog) FunctionIdentity(oid uint32) (string, bool) {
	return quoted(c.Catalog.FunctionIdentity(oid))
}

func (c quotingCatalog) FunctionResult(oid uint32) (string, bool) {
	return quoted(c.Catalog.FunctionResult(oid))
}
