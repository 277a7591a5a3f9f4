package table

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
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

// addGeneratedColumn adds a generated column to a stream, provided that no stored row would lack its value.
func addGeneratedColumn(c *staging.Change, stream *catalog.Relation, column catalog.Column, definition sqlfront.Column) error {
	if err := AppendColumn(stream, column); err != nil {
		return err
	}
	if err := checkGeneration(c, stream, definition); err != nil {
		return err
	}
	checkNoRows := func() error {
		if !c.HasStoredRows(stream) {
			return nil
		}
		return sqlerr.Unsupported("adding a generated column to a stream that has rows").
			WithHint("Stored rows are never rewritten. Compute the value in a view, or copy the rows to a new stream.")
	}
	c.CheckAtCommit(checkNoRows)
	return checkNoRows()
}
