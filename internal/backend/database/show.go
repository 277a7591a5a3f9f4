package database

import (
	"fmt"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/bytesize"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/explain"
)

// CreateStatement writes the SQL that would make a relation again.
func CreateStatement(relation *catalog.Relation) string {
	if relation.IsConnector() {
		return connectorStatement(relation)
	}
	name, sql := quotedName(relation), DefinitionOf(relation)
	if relation.Comment != "" {
		sql += fmt.Sprintf(";\nCOMMENT ON %s %s IS %s", objectKind(relation), name, sqlfront.QuoteLiteral(relation.Comment))
	}
	for _, column := range relation.Columns {
		if column.Comment != "" {
			sql += fmt.Sprintf(";\nCOMMENT ON COLUMN %s.%s IS %s", name, sqlfront.QuoteIdentifier(column.Name), sqlfront.QuoteLiteral(column.Comment))
		}
	}
	return sql
}

func quotedName(relation *catalog.Relation) string {
	if relation.Routine == nil {
		return sqlfront.QuoteIdentifier(relation.Name)
	}
	parameters := strings.TrimPrefix(relation.Name, relation.Routine.Name)
	if parameters == "()" && relation.Kind == catalog.Aggregate {
		parameters = "(*)"
	}
	return sqlfront.QuoteIdentifier(relation.Routine.Name) + parameters
}

// DefinitionOf is CreateStatement without comments, for anything but a source or a sink.
func DefinitionOf(relation *catalog.Relation) string {
	if relation.IsBlock() && relation.Query != nil {
		return relation.Query.SQL
	}
	name := quotedName(relation)
	var columns []string
	for _, column := range relation.Columns {
		columns = append(columns, ColumnDefinition(column, relation.Query == nil))
	}
	if relation.KeyName != "" {
		columns = append(columns, keyDefinition(relation))
	}
	if relation.Kind == catalog.RowType {
		return fmt.Sprintf("CREATE TYPE %s AS (%s)", name, strings.Join(columns, ", "))
	}
	sql := fmt.Sprintf("CREATE %s %s (%s)", objectKind(relation), name, strings.Join(columns, ", "))
	if len(columns) == 0 && relation.Query != nil {
		sql = strings.TrimSuffix(sql, " ()")
	}
	if relation.RowType != nil {
		sql = fmt.Sprintf("CREATE STREAM %s OF %s", name, sqlfront.QuoteIdentifier(relation.RowType.Name))
	}
	if options := optionList(relation); len(options) > 0 {
		sql += " WITH (" + strings.Join(options, ", ") + ")"
	}
	if relation.Query != nil {
		sql += " AS " + relation.Query.SQL
	}
	return sql
}

// ColumnDefinition writes a column as CREATE lists it, with its type or without.
func ColumnDefinition(column catalog.Column, typed bool) string {
	sql := sqlfront.QuoteIdentifier(column.Name)
	if typed {
		sql += " " + column.Type.String()
	}
	if column.NotNull && !column.IsTime {
		sql += " NOT NULL"
	}
	if column.Default != "" {
		sql += " DEFAULT " + column.Default
	}
	return sql
}

func keyDefinition(table *catalog.Relation) string {
	var names []string
	for _, column := range table.Key {
		names = append(names, sqlfront.QuoteIdentifier(table.Columns[column].Name))
	}
	return fmt.Sprintf("CONSTRAINT %s PRIMARY KEY (%s)", sqlfront.QuoteIdentifier(table.KeyName), strings.Join(names, ", "))
}

// optionList gives the event time, and the other options where they are not the defaults.
func optionList(relation *catalog.Relation) []string {
	var list []string
	if relation.Kind == catalog.Stream {
		list = append(list, "event_time = "+sqlfront.QuoteLiteral(relation.TimeName()))
	}
	return append(list, changedOptions(relation, defaultOptions(relation))...)
}

// OptionChanges lists what ALTER … SET needs to give a relation or a source the options of another.
func OptionChanges(old, relation *catalog.Relation) []string {
	if !relation.IsConnector() {
		return changedOptions(relation, old.Options)
	}
	was, is := old.Connector.Generator, relation.Connector.Generator
	list := slices.DeleteFunc(generatorOptions(is), func(option string) bool { return slices.Contains(generatorOptions(was), option) })
	if was.Rows > 0 && is.Rows == 0 {
		list = append(list, "rows = off")
	}
	return list
}

// changedOptions writes the options of a relation that differ from some others.
func changedOptions(relation *catalog.Relation, from catalog.Options) (list []string) {
	options := relation.Options
	list = changedTimeOptions(relation, from)
	if options.Retention != from.Retention {
		list = append(list, "retention = "+explain.Retention(options.Retention))
	}
	if options.ChangeRetention != from.ChangeRetention {
		list = append(list, "change_retention = "+explain.Retention(options.ChangeRetention))
	}
	if options.Lookups != from.Lookups {
		list = append(list, showLookups(options.Lookups))
	}
	if options.SkipErrors != from.SkipErrors {
		list = append(list, "on_error = "+sqlfront.QuoteLiteral(options.OnError()))
	}
	was, is := from.Quality.Options(), options.Quality.Options()
	for _, option := range is {
		if !slices.Contains(was, option) {
			list = append(list, option[0]+" = "+sqlfront.QuoteLiteral(option[1]))
		}
	}
	for _, option := range was {
		if !slices.ContainsFunc(is, func(other [2]string) bool { return other[0] == option[0] }) {
			list = append(list, option[0]+" = off")
		}
	}
	switch options.MaxBytes {
	case from.MaxBytes:
	case 0:
		list = append(list, "max_bytes = off")
	default:
		list = append(list, "max_bytes = "+sqlfront.QuoteLiteral(bytesize.Format(options.MaxBytes)))
	}
	return list
}
