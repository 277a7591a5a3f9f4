package deparse

import (
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/base/lists"
	"aurora-sql/sqlfront"
)

// connectorStatements writes the SQL that would make a source or a sink again.
func connectorStatements(relation *catalog.Relation, among *catalog.Snapshot) []string {
	list := []string{Connector(relation, among, ConnectorOptions(relation, among))}
	if relation.Connector.Paused {
		list = append(list, "ALTER "+relation.Keyword()+" "+Name(relation)+" PAUSE")
	}
	return list
}

// Connector writes the CREATE of a restated source or sink, with the given options.
func Connector(relation *catalog.Relation, among *catalog.Snapshot, options []string) string {
	name, c := func(id uint64) string { return Name(among.ByID(id)) }, relation.Connector
	sql := "CREATE " + relation.Keyword() + " " + Name(relation)
	switch {
	case c.Driver == catalog.StreamDriver:
		sql += " FROM " + sinkInput(relation, among.ByID(c.From)) + " INTO STREAM " + name(c.Into)
	case relation.Kind == catalog.Sink:
		sql += " FROM " + sinkInput(relation, among.ByID(c.From)) + " INTO " + string(c.Driver)
	case c.Into != 0:
		sql += " INTO " + name(c.Into) + " FROM " + string(c.Driver)
	default:
		sql += " FROM " + string(c.Driver)
	}
	if len(options) > 0 {
		sql += " WITH (" + strings.Join(options, ", ") + ")"
	}
	if c.SinceNow {
		sql += " SINCE NOW"
	}
	if relation.Query.SQL != "" {
		sql += " AS " + relation.Query.SQL
	}
	return sql
}

// sinkInput names what a sink reads, with the columns that it sends unless those are all.
func sinkInput(sink, from *catalog.Relation) string {
	names := SinkColumns(sink, from)
	if len(names) == 0 || slices.EqualFunc(names, from.Columns, func(name string, c catalog.Column) bool { return name == c.Name }) {
		return Name(from)
	}
	return Name(from) + " (" + strings.Join(lists.Map(names, sqlfront.QuoteIdentifier), ", ") + ")"
}

// SinkColumns gives the present names of the columns that a sink sends.
func SinkColumns(sink, from *catalog.Relation) []string {
	return lists.Map(sink.Query.Seen[from.ID], func(seen catalog.BoundColumn) string {
		if i := from.ColumnWithID(seen.ID); i >= 0 {
			return from.Columns[i].Name
		}
		return seen.Name
	})
}

// ConnectorOptions writes each option as name = value, without passwords.
func ConnectorOptions(relation *catalog.Relation, among *catalog.Snapshot) []string {
	switch relation.Connector.Driver {
	case catalog.StreamDriver:
		return nil
	case catalog.GeneratorDriver:
		return option.ListGenerator(relation.Connector.Generator)
	}
	return option.ListExternal(relation, among)
}
