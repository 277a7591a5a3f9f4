package table

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// newGeneration stores a column's expression, if it has one, with all that its meaning depends on.
func newGeneration(c *staging.Change, definition sqlfront.Column) *catalog.Query {
	if definition.Generated == nil {
		return nil
	}
	return c.StoredText(definition.GeneratedText, translate.Bindings{})
}

// checkGeneration checks a new column's expression, if it has one, once the relation has all the columns that it may read.
func checkGeneration(c *staging.Change, relation *catalog.Relation, definition sqlfront.Column) error {
	if definition.Generated == nil {
		return nil
	}
	column := relation.ColumnIndex(definition.Name)
	bindings, err := translate.BindGeneration(relation, column, definition.Generated, c.Environment())
	relation.Columns[column].Generated = c.StoredText(definition.GeneratedText, bindings)
	return err
}
