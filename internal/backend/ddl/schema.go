package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl/roles"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
)

// classifySchema is Classify for PostgreSQL's statements that change or drop a schema.
func classifySchema(node *pg.Node) (tag string, step staging.Step) {
	const schema = pg.ObjectType_OBJECT_SCHEMA
	switch drop, rename, owner, comment := node.GetDropStmt(), node.GetRenameStmt(), node.GetAlterOwnerStmt(), node.GetCommentStmt(); {
	case drop.GetRemoveType() == schema:
		return "DROP SCHEMA", func(c *staging.Change) error { return dropSchemas(c, drop) }
	case rename.GetRenameType() == schema:
		return "ALTER SCHEMA", func(c *staging.Change) error { return renameSchema(c, rename) }
	case owner.GetObjectType() == schema:
		return "ALTER SCHEMA", func(c *staging.Change) error { return transferSchema(c, owner) }
	case comment.GetObjtype() == schema:
		return "COMMENT", func(c *staging.Change) error { return commentOnSchema(c, comment) }
	}
	return "", nil
}

func checkSchemaName(c *staging.Change, name string) error {
	switch {
	case strings.HasPrefix(name, "pg_"):
		return sqlerr.New(sqlerr.ReservedName, `unacceptable schema name "%s"`, name).WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	case name == catalog.HistorySchema || name == catalog.AuroraSchema: // IF NOT EXISTS must not promise a schema that takes no objects
		return sqlerr.New(sqlerr.ReservedName, `unacceptable schema name "%s"`, name).WithDetail("The server has a schema of that name.")
	case c.Catalog().Schema(name) != nil || catalog.IsBuiltInSchema(name):
		return sqlerr.New(sqlerr.DuplicateSchema, `schema "%s" already exists`, name)
	}
	return nil
}

func findOwnedSchema(c *staging.Change, name string) (*catalog.Relation, error) {
	schema, err := c.FindSchema(name)
	if err != nil {
		return nil, err
	}
	return schema, c.CheckOwner(schema)
}

func dropSchemas(c *staging.Change, st *pg.DropStmt) error {
	var doomed []*catalog.Relation
	for _, object := range st.Objects {
		name := object.GetString_().GetSval()
		switch schema, err := findOwnedSchema(c, name); {
		case catalog.IsBuiltInSchema(name):
			return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop schema %s because it is required by the database system", name)
		case st.MissingOk && sqlerr.Is(err, sqlerr.InvalidSchemaName):
			c.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", err))
		case err != nil:
			return err
		case !slices.Contains(doomed, schema):
			doomed = append(doomed, schema)
		}
	}
	return c.Drop(doomed, st.Behavior == pg.DropBehavior_DROP_CASCADE)
}

func renameSchema(c *staging.Change, st *pg.RenameStmt) error {
	old, err := findOwnedSchema(c, st.Subname)
	if err != nil {
		return err
	}
	if err := cmp.Or(c.CheckCreatable(old), checkSchemaName(c, st.Newname)); err != nil {
		return err
	}
	members, schema := c.Catalog().Members(old.Name), old.Copy()
	schema.Name = st.Newname
	for i, member := range members {
		members[i] = member.Copy()
		members[i].Schema = schema.Name
	}
	c.Put(append(members, schema)...)
	for _, member := range members {
		if member.Mirror != nil {
			followIntoSchema(c, c.Catalog().ByID(member.Mirror.Source), old.Name, schema.Name)
		}
	}
	return nil
}

// followIntoSchema has a source go on creating its mirrors in a schema that has been renamed.
func followIntoSchema(c *staging.Change, old *catalog.Relation, from, to string) {
	if driver.SchemaOfMirrors(old) == from {
		c.Put(old.WithOption(driver.IntoSchema, to))
	}
}

func transferSchema(c *staging.Change, st *pg.AlterOwnerStmt) error {
	heir, err := roles.Find(c, st.Newowner)
	if err != nil {
		return err
	}
	schema, err := c.FindSchema(st.Object.GetString_().GetSval())
	if err != nil {
		return err
	}
	return c.Transfer(schema, heir)
}

func commentOnSchema(c *staging.Change, st *pg.CommentStmt) error {
	schema, err := findOwnedSchema(c, st.Object.GetString_().GetSval())
	if err == nil {
		schema = schema.Copy()
		schema.Comment = st.Comment
		c.Put(schema)
	}
	return err
}
