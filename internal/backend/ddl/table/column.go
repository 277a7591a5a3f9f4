package table

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/sequence"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

func addColumns(c *staging.Change, relation *catalog.Relation, definitions []sqlfront.Column) error {
	for _, definition := range definitions {
		if err := addDefined(c, relation, definition); err != nil {
			return err
		}
	}
	for _, definition := range definitions {
		if err := checkGeneration(c, relation, definition); err != nil {
			return err
		}
	}
	return nil
}

func addDefined(c *staging.Change, relation *catalog.Relation, definition sqlfront.Column) error {
	if definition.Like != nil {
		return copyColumns(c, relation, definition.Like)
	}
	column, err := newColumn(c, relation, definition)
	if err == nil {
		err = AppendColumn(relation, column)
	}
	if err != nil {
		return sqlerr.From(err).At(definition.Location)
	}
	return nil
}

func newColumn(c *staging.Change, relation *catalog.Relation, definition sqlfront.Column) (column catalog.Column, err error) {
	column = catalog.Column{Name: definition.Name, NotNull: definition.NotNull, Generated: newGeneration(c, definition)}
	if typ, isSerial := sequence.SerialType(definition.Type); isSerial {
		column.Type = typ
	} else if column.Type, err = translate.Type(definition.Type, c.Environment()); err != nil {
		return column, err
	}
	if column.Collation, err = translate.Collation(definition.Collation, column.Type); err != nil {
		return column, err
	}
	if column.Type.Kind == types.Unknown {
		return column, sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" has pseudo-type unknown`, column.Name)
	}
	err = sequence.Declare(c, relation, &column, definition)
	return column, err
}

// setDefaults gives new columns the defaults in their definitions. It comes last, since a default may name the relation itself,
// or the sequence of a later column.
func setDefaults(c *staging.Change, relation *catalog.Relation, definitions ...sqlfront.Column) error {
	for _, d := range definitions {
		if d.Default == nil {
			continue
		}
		if err := setDefault(c, &relation.Columns[relation.ColumnIndex(d.Name)], d.Default, d.DefaultText); err != nil {
			return sqlerr.From(err).At(d.Location)
		}
	}
	return nil
}

// setDefault gives a column the default that a statement has written, which may be nil.
func setDefault(c *staging.Change, column *catalog.Column, node *pg.Node, text string) error {
	if column.Default = nil; node == nil || node.GetAConst().GetIsnull() && column.Type.Mod() < 0 { // PostgreSQL keeps a NULL that has a cast
		return nil
	}
	bindings, err := translate.BindDefault(*column, node, c.Environment())
	column.Default = c.StoredText(text, bindings)
	return err
}

// AppendColumn gives a relation that is being defined one more column.
func AppendColumn(relation *catalog.Relation, column catalog.Column) error {
	switch {
	case relation.ColumnIndex(column.Name) >= 0:
		return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, column.Name)
	case column.Name == catalog.CommitTimeName && relation.IsStream():
		return sqlerr.New(sqlerr.DuplicateColumn, `column name "%s" conflicts with a system column name`, column.Name).
			WithHint("Every stream has a hidden column of that name. Give this one another.")
	case len(relation.Columns)+len(relation.Dropped) >= staging.MaxColumns:
		return sqlerr.New(sqlerr.TooManyColumns, "a relation can have at most %d columns", staging.MaxColumns)
	}
	relation.AddColumn(column)
	return checkType(relation, column)
}

func checkType(relation *catalog.Relation, column catalog.Column) error {
	switch {
	case column.Type.Kind == types.Void:
		return sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" has pseudo-type void`, column.Name)
	case column.Type.Contains(types.Type.IsReference) && relation.IsStored():
		return sqlerr.Unsupported("a stored column of type %s", column.Type).WithHint("Cast it to oid or to text.")
	}
	return translate.CheckColumnType(column)
}
