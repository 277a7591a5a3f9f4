package database

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl"
	"aurora-sql/internal/backend/ddl/deparse"
	"aurora-sql/internal/backend/ddl/option"
	"aurora-sql/internal/backend/ddl/staging"
)

// Caller is staging.Caller.
type Caller = staging.Caller

// Forecast is ddl.Forecast.
type Forecast = ddl.Forecast

// CreateStatement is deparse.CreateStatement.
func CreateStatement(r *catalog.Relation) string { return deparse.CreateStatement(r) }

// DefinitionOf is deparse.DefinitionOf.
func DefinitionOf(r *catalog.Relation) string { return deparse.DefinitionOf(r) }

// ColumnDefinition is deparse.ColumnDefinition.
func ColumnDefinition(c catalog.Column, typed bool) string { return deparse.ColumnDefinition(c, typed) }

// OptionChanges is option.Changes.
func OptionChanges(old, r *catalog.Relation) []string { return option.Changes(old, r) }
