package deparse

import (
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/sqlfront"
)

// connectorStatement writes the SQL that would make a source or a sink again.
func connectorStatement(relation *catalog.Relation, among *catalog.Snapshot) string {
	quote, c := sqlfront.QuoteIdentifier, relation.Connector
	object := relation.Keyword() + " " + quote(relation.Name)
	sql := "CREATE " + object
	switch {
	case c.Driver == catalog.StreamDriver:
		sql += " FROM " + quote(c.From) + " INTO STREAM " + quote(c.Into)
	case relation.Kind == catalog.Sink:
		sql += " FROM " + quote(c.From) + " INTO " + string(c.Driver)
	case c.Into != "":
		sql += " INTO " + quote(c.Into) + " FROM " + string(c.Driver)
	default:
		sql += " FROM " + string(c.Driver)
	}
	if options := connectorOptions(relation, among); len(options) > 0 {
		sql += " WITH (" + strings.Join(options, ", ") + ")"
	}
	if c.SinceNow {
		sql += " SINCE NOW"
	}
	if relation.Query.SQL != "" {
		sql += " AS " + relation.Query.SQL
	}
	if c.Paused {
		sql += ";\nALTER " + object + " PAUSE"
	}
	if relation.Comment != "" {
		sql += ";\nCOMMENT ON " + object + " IS " + sqlfront.QuoteLiteral(relation.Comment)
	}
	return sql
}

func connectorOptions(relation *catalog.Relation, among *catalog.Snapshot) []string {
	switch relation.Connector.Driver {
	case catalog.StreamDriver:
		return nil
	case catalog.GeneratorDriver:
		return option.ListGenerator(relation.Connector.Generator)
	}
	return option.ListExternal(relation, among)
}
