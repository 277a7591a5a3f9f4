package table

import (
	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/constraint"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/sequence"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

func addColumn(c *staging.Change, old *catalog.Relation, action sqlfront.Action) error {
	if !old.IsStream() {
		return sqlerr.Unsupported("ADD COLUMN on a %s", old.Kind)
	}
	relation := old.Copy()
	if err := addStreamColumn(c, relation, action); err != nil {
		return sqlerr.From(err).At(action.Column.Location)
	}
	if err := rebuild.Alter(c, old, relation); err != nil {
		return err
	}
	sequence.Link(c, relation.ID, action.Column)
	return constraint.Add(c, relation.ID, action.Column.Constraints)
}

// addStreamColumn adds a column to a stream. The rows that it already has take the default, as it is now.
func addStreamColumn(c *staging.Change, stream *catalog.Relation, action sqlfront.Action) error {
	added := action.Column
	if stream.IsPersistent() {
		return sqlerr.New(sqlerr.WrongObjectType, `the columns of stream "%s" are those of its query`, stream.Name).
			WithHint("Change them with CREATE OR REPLACE STREAM.")
	}
	if stream.ColumnIndex(added.Name) >= 0 {
		if !action.MissingOk {
			return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, added.Name, stream.Name)
		}
		c.Notice(sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists, skipping`, added.Name, stream.Name))
		return nil
	}
	column, err := newColumn(c, stream, added)
	if err != nil {
		return err
	}
	if column.IsGenerated() {
		return addGeneratedColumn(c, stream, column, added)
	}
	value, err := translate.Backfill(column, c.Environment())
	switch {
	case err != nil:
		return err
	case !value.Null:
		values := train.NewVector(column.Type)
		values.AppendValue(value)
		column.Backfill = codec.BinaryFormatter(column.Type)([]byte{}, values, 0)
	case column.NotNull:
		if err := checkEmpty(c, stream, column); err != nil {
			return err
		}
		c.CheckAtCommit(func() error { return checkEmpty(c, stream, column) })
	}
	return AppendColumn(stream, column)
}

// checkEmpty makes sure that no stored row would be NULL in a new column.
func checkEmpty(c *staging.Change, stream *catalog.Relation, column catalog.Column) error {
	if !c.HasStoredRows(stream) {
		return nil
	}
	return sqlerr.New(sqlerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, column.Name, stream.Name).
		WithHint("Give it a DEFAULT, which the rows that the stream already has will take.")
}
