package deparse

import (
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/sqlfront"
)

// connectorStatement writes the SQL that would make a source or a sink again.
func connectorStatement(relation *catalog.Relation, among *catalog.Snapshot) string {
	name, c := func(id uint64) string { return Name(among.ByID(id)) }, relation.Connector
	object := relation.Keyword() + " " + Name(relation)
	sql := "CREATE " + object
	switch {
	case c.Driver == catalog.StreamDriver:
		sql += " FROM " + name(c.From) + " INTO STREAM " + name(c.Into)
	case relation.Kind == catalog.Sink:
		sql += " FROM " + name(c.From) + " INTO " + string(c.Driver)
	case c.Into != 0:
		sql += " INTO " + name(c.Into) + " FROM " + string(c.Driver)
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
