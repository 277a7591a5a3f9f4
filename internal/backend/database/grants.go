package database

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

var grantClasses = map[pg.ObjectType]access.Class{
	pg.ObjectType_OBJECT_TABLE:    access.RelationClass,
	pg.ObjectType_OBJECT_SCHEMA:   access.SchemaClass,
	pg.ObjectType_OBJECT_DATABASE: access.DatabaseClass,
}

// grant carries out a GRANT or a REVOKE of privileges. kind is what its relations must be, where TABLE
// takes any.
func (c *change) grant(d *access.Draft, st *pg.GrantStmt, kind sqlfront.ObjectKind) error {
	if grantClasses[st.Objtype] == "" {
		return sqlerr.Unsupported("a privilege on anything but a relation, a schema or a database")
	}
	var targets []access.Target
	for _, object := range st.Objects {
		more, err := c.grantTargets(st, object, kind)
		if err != nil {
			return sqlerr.From(err).Elsewhere()
		}
		targets = append(targets, more...)
	}
	request, err := c.request(st)
	for i := 0; i < len(targets) && err == nil; i++ {
		err = d.Apply(request, targets[i])
	}
	return err
}

// grantTargets gives the objects that one name in a GRANT stands for.
func (c *change) grantTargets(st *pg.GrantStmt, object *pg.Node, kind sqlfront.ObjectKind) (targets []access.Target, err error) {
	switch word, name := object.GetString_().GetSval(), object.GetRangeVar(); {
	case st.Objtype == pg.ObjectType_OBJECT_DATABASE:
		return []access.Target{access.Database}, CheckName(word)
	case st.Objtype == pg.ObjectType_OBJECT_SCHEMA:
		return []access.Target{access.Schema}, checkGrantSchema(word)
	case st.Targtype == pg.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA:
		for _, relation := range c.catalog.All() {
			targets = append(targets, relation.Target())
		}
		return targets, checkGrantSchema(word)
	case name.Schemaname == "history":
		return nil, checkGrantSchema(name.Schemaname)
	case kind == sqlfront.Table && systemViewColumns(name.Schemaname, name.Relname) != nil:
		return []access.Target{access.SystemView(name.Schemaname + "." + name.Relname)}, nil
	}
	relation, err := c.findLoosely(kind, object.GetRangeVar())
	if sqlerr.Is(err, sqlerr.WrongObjectType) {
		return nil, sqlerr.From(err).WithHint("Leave out the word %s.", kind)
	} else if err != nil {
		return nil, err
	}
	return []access.Target{relation.Target()}, nil
}

func checkGrantSchema(name string) error {
	switch name {
	case "public":
		return nil
	case "history":
		return sqlerr.Unsupported("a privilege in schema history").WithHint("SELECT on a stream covers its history.")
	case "aurora", "pg_catalog", "information_schema":
		return sqlerr.Unsupported("a privilege on all of schema %s", name).WithHint("Every role may use it. Name its views one by one.")
	}
	return sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

func (c *change) request(st *pg.GrantStmt) (access.Request, error) {
	request := access.Request{Revoke: !st.IsGrant, Option: st.GrantOption, Cascade: st.Behavior == pg.DropBehavior_DROP_CASCADE}
	for _, node := range st.Grantees {
		grantee := access.Public
		if spec := node.GetRoleSpec(); spec.Roletype != pg.RoleSpecType_ROLESPEC_PUBLIC {
			var err error
			if grantee, err = c.role(spec); err != nil {
				return request, err
			}
		}
		request.Grantees = append(request.Grantees, grantee)
	}
	for _, node := range st.Privileges {
		if node.GetAccessPriv().Cols != nil {
			return request, sqlerr.Unsupported("a privilege on columns").WithHint("Grant SELECT on a view of those columns.")
		}
		privilege, err := grantClasses[st.Objtype].Privilege(node.GetAccessPriv().PrivName)
		if err != nil {
			return request, err
		}
		request.Privileges |= privilege
	}
	return request, c.checkGrantor(st.Grantor)
}

// checkGrantor takes the role of a GRANTED BY, if there is one.
func (c *change) checkGrantor(spec *pg.RoleSpec) error {
	if spec == nil {
		return nil
	}
	grantor, err := c.role(spec)
	if err == nil && grantor != c.caller.Current {
		return sqlerr.New(sqlerr.FeatureNotSupported, "grantor must be current user")
	}
	return err
}

func (c *change) alterDefaultPrivileges(d *access.Draft, st *pg.AlterDefaultPrivilegesStmt) error {
	if st.Action.Objtype != pg.ObjectType_OBJECT_TABLE {
		return sqlerr.Unsupported("a default privilege on anything but TABLES")
	}
	options := map[string][]*pg.Node{}
	for _, node := range st.Options {
		option := node.GetDefElem()
		if options[option.Defname] != nil {
			return sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options").At(option.Location)
		}
		options[option.Defname] = option.Arg.GetList().GetItems()
	}
	class := access.DefaultsClass
	for _, schema := range options["schemas"] {
		if err := checkGrantSchema(schema.GetString_().GetSval()); err != nil {
			return err
		}
		class = access.SchemaDefaultsClass
	}
	request, err := c.request(st.Action)
	if err != nil {
		return err
	}
	if options["roles"] == nil {
		return d.ApplyToDefaults(request, class, c.caller.Current)
	}
	return c.eachRole(options["roles"], func(creator access.RoleID) error { return d.ApplyToDefaults(request, class, creator) })
}
