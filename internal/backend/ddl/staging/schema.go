package staging

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
)

// FindSchema finds a schema that is to be changed, or granted on.
func (c *Change) FindSchema(name string) (*catalog.Relation, error) {
	switch schema := c.catalog.Schema(name); {
	case catalog.IsBuiltInSchema(name):
		return nil, errBuiltIn(name)
	case schema == nil:
		return nil, catalog.ErrNoSchema(name)
	case catalog.IsTemporarySchema(name):
		return nil, sqlerr.Unsupported("changing a temporary schema").WithHint("DISCARD TEMP empties that of this session.")
	default:
		return schema, nil
	}
}

// CreationSchema gives the schema in which an object of some name is to be created, if the caller may do that.
func (c *Change) CreationSchema(name *pg.RangeVar) (string, error) {
	schema, err := c.chooseSchema(name)
	if err == nil {
		err = c.CheckCreatable(&catalog.Relation{Schema: schema})
	}
	if err != nil {
		return "", sqlerr.From(err).At(name.Location)
	}
	return schema, nil
}

// Occupant gives the object that has the name under which another is to be created, or nil.
func (c *Change) Occupant(name *pg.RangeVar) *catalog.Relation {
	if schema, err := c.chooseSchema(name); err == nil {
		return c.catalog.Lookup(schema, name.Relname)
	}
	return nil
}

// Within stages the elements of a CREATE SCHEMA: as the new schema's owner, and with it at the front of the search path.
func (c *Change) Within(schema string, owner access.RoleID, stage func() error) error {
	outer := c.caller
	defer func() { c.caller = outer }()
	c.caller.Current, c.caller.SearchPath = owner, append(catalog.SearchPath{schema}, c.Path().Listed()...)
	return stage()
}

func (c *Change) chooseSchema(name *pg.RangeVar) (string, error) {
	path := c.Path()
	schema := path.Actual(name.Schemaname)
	if schema == "" && len(path.Listed()) > 0 {
		schema = path.Listed()[0]
	}
	switch err := checkDatabase(name); {
	case err != nil:
		return "", err
	case name.Relpersistence == "t" && name.Schemaname == "" || schema == catalog.TempSchema || catalog.IsTemporarySchema(schema):
		return c.chooseTempSchema(name)
	case schema == "":
		return "", sqlerr.New(sqlerr.InvalidSchemaName, "no schema has been selected to create in").
			WithHint("Write a schema before the name, or put one that exists in search_path.")
	case catalog.IsBuiltInSchema(schema):
		return "", errBuiltIn(schema)
	case c.catalog.Schema(schema) == nil:
		return "", catalog.ErrNoSchema(schema)
	case name.Relpersistence == "t":
		return "", ErrNotTemporarySchema
	}
	return schema, nil
}

func checkDatabase(name *pg.RangeVar) error {
	switch name.Catalogname {
	case "", access.Database.Name:
		return nil
	case catalog.HistorySchema:
		return errBuiltIn(catalog.HistorySchema)
	}
	return sqlerr.Unsupported("a reference to another database")
}

func errBuiltIn(schema string) error {
	return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for schema %s", schema).WithHint("The server provides all that is in it.")
}
