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
	among, annotations := reader.Catalog, Annotations(relation, Name(relation))
	if relation.IsConnector() {
		return strings.Join(append(connectorStatements(reader.Restated(relation), among), annotations...), ";\n")
	}
	var before []string
	constraints, after := partsOf(relation, reader)
	for _, owned := range among.PartsOfKind(relation, catalog.Sequence) {
		if !among.IsIdentitySequence(owned) {
			before, after = append(before, DefinitionOf(owned, reader)), append(after, Ownership(owned, among, Name)...)
		}
	}
	if relation.Kind == catalog.Sequence {
		after = Ownership(relation, among, Name)
	}
	sql := strings.Join(slices.Concat(before, []string{DefinitionOf(relation, reader, constraints...)}, after, annotations), ";\n")
	if relation.Mirror != nil {
		sql = "-- A source has created this table as a mirror, and alone writes to it.\n" + sql
	}
	return sql
}

// Annotations writes the statements that give an object, under a name, its hints and its comments.
func Annotations(relation *catalog.Relation, name string) []string {
	list := append(hintStatements(relation, name), comment(relation.Keyword()+" "+name, relation.Comment)...)
	for _, column := range relation.Columns {
		list = append(list, comment("COLUMN "+name+"."+sqlfront.QuoteIdentifier(column.Name), column.Comment)...)
	}
	return list
}

func comment(on, text string) []string {
	if text == "" {
		return nil
	}
	return []string{fmt.Sprintf("COMMENT ON %s IS %s", on, sqlfront.QuoteLiteral(text))}
}

// DefinitionOf is CreateStatement without comments or indexes, and with only the given constraints, for anything but a source or a sink.
func DefinitionOf(relation *catalog.Relation, reader translate.Reader, constraints ...string) string {
	return definition(relation, reader, constraints, nil)
}

// DefinitionWith is DefinitionOf with no constraints, and with further options.
func DefinitionWith(relation *catalog.Relation, reader translate.Reader, options ...string) string {
	return definition(relation, reader, nil, options)
}

func definition(relation *catalog.Relation, reader translate.Reader, constraints, options []string) string {
	among, relation := reader.Catalog, reader.Restated(relation)
	if relation.IsBlock() && relation.Query != nil {
		return relation.Query.SQL
	}
	name, keyword := Name(relation), relation.Keyword()
	if relation.Unlogged {
		keyword = "UNLOGGED " + keyword
	}
	if relation.Kind == catalog.Secret {
		return fmt.Sprintf("CREATE SECRET %s AS '%s'", name, driver.Hidden)
	}
	if d := relation.Sequence; d != nil {
		return fmt.Sprintf("CREATE %s %s AS %s %s", keyword, name, d.Type, SequenceOptions(d))
	}
	if relation.Enum != nil {
		labels := lists.Map(relation.Enum.Labels, func(l types.Label) string { return sqlfront.QuoteLiteral(l.Text) })
		return fmt.Sprintf("CREATE TYPE %s AS ENUM (%s)", name, strings.Join(labels, ", "))
	}
	var columns []string
	for _, column := range relation.Columns {
		columns = append(columns, ColumnIn(column, relation, among))
	}
	columns = append(columns, constraints...)
	if relation.Kind == catalog.RowType {
		return fmt.Sprintf("CREATE TYPE %s AS (%s)", name, strings.Join(columns, ", "))
	}
	sql := fmt.Sprintf("CREATE %s %s (%s)", keyword, name, strings.Join(columns, ", "))
	if len(columns) == 0 && relation.Query != nil {
		sql = strings.TrimSuffix(sql, " ()")
	}
	if relation.RowType != 0 && len(constraints) == 0 && slices.EqualFunc(relation.Columns, among.ByID(relation.RowType).Columns, isJust) {
		sql = fmt.Sprintf("CREATE STREAM %s OF %s", name, Name(among.ByID(relation.RowType)))
	}
	if options = append(option.List(relation), options...); len(options) > 0 {
		sql += " WITH (" + strings.Join(options, ", ") + ")"
	}
	if relation.Query != nil {
		sql += " AS " + relation.Query.SQL
	}
	if relation.Unpopulated {
		sql += "\nWITH NO DATA"
	}
	return sql
}

// isJust reports whether no ALTER has made a column differ from the attribute of a row type that it began as.
func isJust(column, attribute catalog.Column) bool {
	return column.Matches(attribute) && !column.HasDefault() && column.NotNull == column.IsTime
}

// ColumnIn is ColumnDefinition as the CREATE of a relation has it, with the options of an identity.
func ColumnIn(column catalog.Column, relation *catalog.Relation, among *catalog.Snapshot) string {
	sql := ColumnDefinition(column, relation.Query == nil)
	if column.Identity != nil {
		sql += identityOptions(among.ByID(column.Identity.Sequence), relation.Name+"_"+column.Name+"_seq")
	}
	return sql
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
