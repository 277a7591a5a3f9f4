package database

import (
	"fmt"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/bytesize"
	"aurora-sql/internal/explain"
	"aurora-sql/internal/types"
	"aurora-sql/sqlfront"
)

// CreateStatement writes the SQL that would make a relation again.
func CreateStatement(relation *catalog.Relation) string {
	if relation.IsConnector() {
		return connectorStatement(relation)
	}
	name, sql := quotedName(relation), definitionOf(relation)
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

func definitionOf(relation *catalog.Relation) string {
	if relation.IsBlock() && relation.Query != nil {
		return relation.Query.SQL
	}
	name := quotedName(relation)
	var columns []string
	for _, column := range relation.Columns {
		columns = append(columns, columnDefinition(column, relation.Query == nil))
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

func columnDefinition(column catalog.Column, typed bool) string {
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
	options, defaults := relation.Options, defaultOptions(relation)
	for _, option := range []struct {
		name           string
		kind           types.Kind
		value, initial int64
	}{
		{"slack", relation.TimeKind(), options.Slack, defaults.Slack},
		{"idle_timeout", types.Timestamptz, options.IdleTimeout, defaults.IdleTimeout},
		{"max_ahead", types.Timestamptz, options.MaxAhead, defaults.MaxAhead},
		{"retention", types.Timestamptz, options.Retention, defaults.Retention},
		{"change_retention", types.Timestamptz, options.ChangeRetention, defaults.ChangeRetention},
	} {
		if option.value != option.initial {
			list = append(list, option.name+" = "+explain.Length(option.kind, option.value))
		}
	}
	for _, option := range options.Quality.Options() {
		list = append(list, option[0]+" = "+sqlfront.QuoteLiteral(option[1]))
	}
	if options.MaxBytes > 0 {
		list = append(list, "max_bytes = "+sqlfront.QuoteLiteral(bytesize.Format(options.MaxBytes)))
	}
	return list
}
