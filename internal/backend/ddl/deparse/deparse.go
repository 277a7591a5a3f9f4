// Package deparse writes definitions back as SQL, for SHOW CREATE, for the editor and for messages.
package deparse

import (
	"fmt"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// CreateStatement writes the SQL that would make a relation again, but for its passwords.
func CreateStatement(relation *catalog.Relation, reader translate.Reader) string {
	among := reader.Catalog
	if relation.IsConnector() {
		return connectorStatement(reader.Restated(relation), among)
	}
	constraints, statements := partsOf(relation, reader)
	name, sql := Name(relation), strings.Join(append([]string{DefinitionOf(relation, reader, constraints...)}, statements...), ";\n")
	if sql += hintStatement(relation); relation.Mirror != nil {
		sql = "-- A source has created this table as a mirror, and alone writes to it.\n" + sql
	}
	if relation.Comment != "" {
		sql += fmt.Sprintf(";\nCOMMENT ON %s %s IS %s", relation.Keyword(), name, sqlfront.QuoteLiteral(relation.Comment))
	}
	for _, column := range relation.Columns {
		if column.Comment != "" {
			sql += fmt.Sprintf(";\nCOMMENT ON COLUMN %s.%s IS %s", name, sqlfront.QuoteIdentifier(column.Name), sqlfront.QuoteLiteral(column.Comment))
		}
	}
	return sql
}

// DefinitionOf is CreateStatement without comments or indexes, and with only the given constraints, for anything but a source or a sink.
func DefinitionOf(relation *catalog.Relation, reader translate.Reader, constraints ...string) string {
	among, relation := reader.Catalog, reader.Restated(relation)
	if relation.IsBlock() && relation.Query != nil {
		return relation.Query.SQL
	}
	name := Name(relation)
	if relation.Kind == catalog.Secret {
		return fmt.Sprintf("CREATE SECRET %s AS '%s'", name, driver.Hidden)
	}
	if d := relation.Sequence; d != nil {
		return fmt.Sprintf("CREATE SEQUENCE %s AS %s %s", name, d.Type, SequenceOptions(d))
	}
	if relation.Enum != nil {
		labels := lists.Map(relation.Enum.Labels, func(l types.Label) string { return sqlfront.QuoteLiteral(l.Text) })
		return fmt.Sprintf("CREATE TYPE %s AS ENUM (%s)", name, strings.Join(labels, ", "))
	}
	var columns []string
	for _, column := range relation.Columns {
		columns = append(columns, ColumnDefinition(column, relation.Query == nil))
	}
	columns = append(columns, constraints...)
	if relation.Kind == catalog.RowType {
		return fmt.Sprintf("CREATE TYPE %s AS (%s)", name, strings.Join(columns, ", "))
	}
	sql := fmt.Sprintf("CREATE %s %s (%s)", relation.Keyword(), name, strings.Join(columns, ", "))
	if len(columns) == 0 && relation.Query != nil {
		sql = strings.TrimSuffix(sql, " ()")
	}
	if relation.RowType != 0 && slices.EqualFunc(relation.Columns, among.ByID(relation.RowType).Columns, isJust) {
		sql = fmt.Sprintf("CREATE STREAM %s OF %s", name, Name(among.ByID(relation.RowType)))
	}
	if options := option.List(relation); len(options) > 0 {
		sql += " WITH (" + strings.Join(options, ", ") + ")"
	}
	if relation.Query != nil {
		sql += " AS " + relation.Query.SQL
	}
	return sql
}

// isJust reports whether no ALTER has made a column differ from the attribute of a row type that it began as.
func isJust(column, attribute catalog.Column) bool {
	return column.Matches(attribute) && column.Default == nil && column.NotNull == column.IsTime
}

// ColumnDefinition writes a column as CREATE lists it, with its type or without. It has to be one of a restated definition.
func ColumnDefinition(column catalog.Column, typed bool) string {
	sql := sqlfront.QuoteIdentifier(column.Name)
	if typed {
		sql += " " + column.Type.String()
	}
	if typed && column.Collation != "" {
		sql += " COLLATE " + sqlfront.QuoteIdentifier(column.Collation)
	}
	if column.NotNull && !column.IsTime {
		sql += " NOT NULL"
	}
	if column.Default != nil {
		sql += " DEFAULT " + column.Default.SQL
	}
	if column.Identity != nil {
		sql += " " + identityClause(column.Identity)
	}
	if column.IsGenerated() {
		sql += " GENERATED ALWAYS AS (" + column.Generated.SQL + ") STORED"
	}
	return sql
}

// Name writes a relation's name, quoted if need be, and with its schema unless that is public. A routine's name includes the
// types of its parameters.
func Name(relation *catalog.Relation) string {
	schema := relation.Schema
	if schema == catalog.PublicSchema || relation.IsTemporary() || relation.IsConstraint() {
		schema = ""
	}
	return NameIn(schema, relation)
}

// NameIn is Name with a given schema, which may be "".
func NameIn(schema string, relation *catalog.Relation) string {
	if relation.Routine == nil {
		return sqlfront.QuoteName(schema, relation.Name)
	}
	parameters := strings.TrimPrefix(relation.Name, relation.Routine.Name)
	if parameters == "()" && relation.Kind == catalog.Aggregate {
		parameters = "(*)"
	}
	return sqlfront.QuoteName(schema, relation.Routine.Name) + parameters
}

// List writes the kinds and names of some relations, for a message.
func List(relations []*catalog.Relation) string {
	items := make([]string, len(relations))
	for i, r := range relations {
		items[i] = fmt.Sprintf("%s %s", r.Kind, Name(r))
	}
	return strings.Join(items, ", ")
}
