package database

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// maxColumns is PostgreSQL's limit too.
const maxColumns = 1600

func (c *change) createStream(st *sqlfront.CreateStream) error {
	switch {
	case st.Query != nil:
		return c.createDerived(streamDerivation(st))
	case st.OrReplace:
		return sqlerr.New(sqlerr.InvalidObjectDefinition, "only a stream that is defined by a query can be replaced").
			WithHint("Change an input stream with ALTER STREAM.")
	}
	relation, err := c.newRelation(catalog.Stream, st.Name, st.IfNotExists)
	if relation == nil {
		return err
	}
	if err := c.describeStream(relation, st); err != nil {
		return err
	}
	c.add(relation)
	return nil
}

// describeStream gives an input stream its columns and options.
func (c *change) describeStream(relation *catalog.Relation, st *sqlfront.CreateStream) error {
	if err := c.addColumns(relation, st.Columns); err != nil {
		return err
	}
	if err := c.takeRowType(relation, st); err != nil {
		return err
	}
	if err := c.chooseEventTime(relation, st.Options); err != nil {
		return err
	}
	return c.initOptions(relation, st.Options)
}

func (c *change) createTable(st *sqlfront.CreateTable) error {
	relation, err := c.newRelation(catalog.Table, st.Name, st.IfNotExists)
	if relation == nil {
		return err
	}
	if err := c.addColumns(relation, st.Columns); err != nil {
		return err
	}
	if st.Key != nil {
		if err := setKey(relation, st.Key); err != nil {
			return err.At(st.Key.Location)
		}
	}
	if err := c.initOptions(relation, st.Options); err != nil {
		return err
	}
	c.add(relation)
	return nil
}

func setKey(table *catalog.Relation, key *sqlfront.PrimaryKey) *sqlerr.Error {
	table.KeyName = cmp.Or(key.Name, table.Name+"_pkey")
	for _, name := range key.Columns {
		switch i := table.ColumnIndex(name); {
		case i < 0:
			return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" named in key does not exist`, name)
		case slices.Contains(table.Key, i):
			return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" appears twice in primary key constraint`, name)
		case !table.Columns[i].Type.HasEquality():
			return sqlerr.New(sqlerr.UndefinedObject, "data type %s cannot be in a primary key", table.Columns[i].Type).WithHint("Use jsonb.")
		default:
			table.Key, table.Columns[i].NotNull = append(table.Key, i), true
		}
	}
	return nil
}

func (c *change) addColumns(relation *catalog.Relation, definitions []sqlfront.Column) error {
	for _, definition := range definitions {
		column, err := c.column(definition)
		if err == nil {
			err = addColumn(relation, column)
		}
		if err != nil {
			return sqlerr.From(err).At(definition.Location)
		}
	}
	return nil
}

// newRelation gives nil, and no error, if the name is taken and that is allowed.
func (c *change) newRelation(kind catalog.Kind, name *pg.RangeVar, ifNotExists bool) (*catalog.Relation, error) {
	if err := c.checkCreation(name); err != nil {
		return nil, err
	}
	if c.catalog.Lookup(name.Relname) == nil {
		return &catalog.Relation{ID: c.catalog.NextID(), Name: name.Relname, Kind: kind, Time: catalog.ByCommitTime}, nil
	}
	if !ifNotExists {
		return nil, sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists`, name.Relname)
	}
	c.notice(sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists, skipping`, name.Relname))
	return nil, nil
}

// checkCreation makes sure that the caller may create something in the schema of a name.
func (c *change) checkCreation(name *pg.RangeVar) error {
	if err := checkSchema(name); err != nil {
		return err
	}
	if err := c.checkCreationSchema(name); err != nil {
		return err
	}
	if err := c.policy().Check(c.caller.Current, access.Schema, access.Create); err != nil {
		return sqlerr.From(err).At(name.Location)
	}
	return nil
}

// checkCreationSchema refuses a name without a schema unless the search path begins with public.
func (c *change) checkCreationSchema(name *pg.RangeVar) error {
	const hint = "Write public.%s, or put public first in search_path."
	switch path := c.caller.Path.Listed(); {
	case name.Schemaname != "":
	case len(path) == 0:
		return sqlerr.New(sqlerr.InvalidSchemaName, "no schema has been selected to create in").At(name.Location).WithHint(hint, name.Relname)
	case path[0] != catalog.PublicSchema:
		return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for schema %s", path[0]).At(name.Location).WithHint(hint, name.Relname)
	}
	return nil
}

func (c *change) column(definition sqlfront.Column) (column catalog.Column, err error) {
	column = catalog.Column{Name: definition.Name, NotNull: definition.NotNull, Default: definition.DefaultText}
	if column.Type, err = translate.Type(definition.Type); err != nil {
		return column, err
	}
	if column.Type.Kind == types.Unknown {
		return column, sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" has pseudo-type unknown`, column.Name)
	}
	_, err = translate.Default(column, c.environment())
	return column, err
}

func addColumn(relation *catalog.Relation, column catalog.Column) error {
	switch {
	case relation.ColumnIndex(column.Name) >= 0:
		return sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, column.Name)
	case column.Name == catalog.CommitTimeName && relation.IsStream():
		return sqlerr.New(sqlerr.DuplicateColumn, `column name "%s" conflicts with a system column name`, column.Name).
			WithHint("Every stream has a hidden column of that name. Give this one another.")
	case column.Type.Kind == types.Void:
		return sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" has pseudo-type void`, column.Name)
	case column.Type.Element().IsReference() && relation.IsStored():
		return sqlerr.Unsupported("a stored column of type %s", column.Type).WithHint("Cast it to oid or to text.")
	case len(relation.Columns) == maxColumns:
		return sqlerr.New(sqlerr.TooManyColumns, "a relation can have at most %d columns", maxColumns)
	}
	relation.Columns = append(relation.Columns, column)
	return nil
}
