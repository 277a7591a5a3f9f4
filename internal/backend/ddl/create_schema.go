package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/ddl/roles"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

func createSchema(c *staging.Change, st *sqlfront.CreateSchema) (err error) {
	owner := c.Caller().Current
	if st.Stmt.Authrole != nil {
		if owner, err = roles.Find(c, st.Stmt.Authrole); err != nil {
			return err
		}
	}
	name := cmp.Or(st.Stmt.Schemaname, c.Policy().Name(owner))
	if err := addSchema(c, name, owner); st.Stmt.IfNotExists && sqlerr.Is(err, sqlerr.DuplicateSchema) {
		c.Notice(sqlerr.New(sqlerr.DuplicateSchema, "%s, skipping", err))
		return nil
	} else if err != nil {
		return err
	}
	return c.Within(name, owner, func() error { return createElements(c, name, st.Elements) })
}

func addSchema(c *staging.Change, name string, owner access.RoleID) error {
	schema := &catalog.Relation{ID: c.Catalog().NextID(), Name: name, Kind: catalog.Schema}
	if err := cmp.Or(c.CheckCreatable(schema), checkSchemaName(c, name)); err != nil {
		return err
	}
	c.Add(schema)
	return c.Transfer(schema, owner)
}

// element is a statement inside a CREATE SCHEMA.
type element struct {
	sqlfront.Statement
	name *pg.RangeVar // of what it creates; nil for a GRANT
	pass int          // the elements are staged kind by kind, so a view may be written before its table
}

func createElements(c *staging.Change, schema string, statements []sqlfront.Statement) error {
	elements := make([]element, len(statements))
	for i, statement := range statements {
		e, ok := asElement(statement)
		if elements[i] = e; !ok {
			return sqlerr.New(sqlerr.SyntaxError, "CREATE SCHEMA can include only tables, streams, views, sequences, indexes and GRANT")
		}
		if written := e.name.GetSchemaname(); written != "" && written != schema {
			return sqlerr.New(sqlerr.InvalidSchemaDefinition, "CREATE specifies a schema (%s) different from the one being created (%s)", written, schema)
		} else if e.name.GetRelpersistence() == "t" {
			return staging.ErrNotTemporarySchema.At(e.name.Location)
		}
	}
	slices.SortStableFunc(elements, func(a, b element) int { return a.pass - b.pass })
	for _, e := range elements {
		_, step := Classify(e.Statement)
		if err := step(c); err != nil {
			return err
		}
	}
	return nil
}

func asElement(statement sqlfront.Statement) (_ element, ok bool) {
	const sequences, tables, views, indexes, grants = 0, 1, 2, 3, 4
	switch st := statement.(type) {
	case *sqlfront.CreateTable:
		return element{st, st.Name, tables}, true
	case *sqlfront.CreateStream:
		if st.Query != nil {
			return element{st, st.Name, views}, true
		}
		return element{st, st.Name, tables}, true
	case *sqlfront.CreateView:
		return element{st, st.Name, views}, true
	case *sqlfront.CreateIndex:
		return element{st, st.Relation, indexes}, true
	case *sqlfront.GrantOnStreams:
		return element{st, nil, grants}, true
	case *sqlfront.Plain:
		if sequence := st.Node.GetCreateSeqStmt(); sequence != nil {
			return element{st, sequence.Sequence, sequences}, true
		}
		return element{st, nil, grants}, st.Node.GetGrantStmt() != nil
	}
	return element{}, false
}
