package roles

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/sysview"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

var grantClasses = map[pg.ObjectType]access.Class{
	pg.ObjectType_OBJECT_TABLE:    access.RelationClass,
	pg.ObjectType_OBJECT_SEQUENCE: access.SequenceClass,
	pg.ObjectType_OBJECT_SCHEMA:   access.SchemaClass,
	pg.ObjectType_OBJECT_DATABASE: access.DatabaseClass,
}

// grant carries out a GRANT or a REVOKE of privileges. Its relations must be of the given kind, except that TABLE
// accepts any.
func (e editor) grant(st *pg.GrantStmt, kind sqlfront.ObjectKind) error {
	class := grantClasses[st.Objtype]
	switch {
	case class == "":
		return sqlerr.Unsupported("a privilege on anything but a relation, a sequence, a schema or a database")
	case kind == sqlfront.Secret:
		class = access.SecretClass
	case class == access.SequenceClass:
		kind = sqlfront.Sequence
	}
	var targets []access.Target
	for _, object := range st.Objects {
		more, err := e.grantTargets(st, object, kind)
		if err != nil {
			return sqlerr.From(err).WithoutPosition()
		}
		targets = append(targets, more...)
	}
	if len(targets) > 0 && !slices.ContainsFunc(targets, func(t access.Target) bool { return t.Class != access.SequenceClass }) {
		class = access.SequenceClass // ON TABLE may name sequences
	}
	request, err := e.request(st, class)
	for i := 0; i < len(targets) && err == nil; i++ {
		err = e.draft.Apply(request, targets[i])
	}
	return err
}

// grantTargets gives the objects that one name in a GRANT stands for.
func (e editor) grantTargets(st *pg.GrantStmt, object *pg.Node, kind sqlfront.ObjectKind) (targets []access.Target, err error) {
	switch word, name := object.GetString_().GetSval(), object.GetRangeVar(); {
	case st.Objtype == pg.ObjectType_OBJECT_DATABASE:
		return []access.Target{access.Database}, CheckDatabaseName(word)
	case st.Objtype == pg.ObjectType_OBJECT_SCHEMA:
		schema, err := e.grantSchema(word)
		if err != nil {
			return nil, err
		}
		return []access.Target{schema.Target()}, nil
	case st.Targtype == pg.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA:
		if _, err := e.grantSchema(word); err != nil {
			return nil, err
		}
		for _, r := range e.change.Catalog().Members(word) {
			if isTable := r.IsStored() || r.Kind == catalog.View || r.IsConnector(); kind == sqlfront.Table && isTable || kind == sqlfront.Sequence && r.Kind == catalog.Sequence {
				targets = append(targets, r.Target())
			}
		}
		return targets, e.change.Catalog().CheckUsage(e.change.Caller().Current, word)
	case name.Schemaname == catalog.HistorySchema || name.Catalogname == catalog.HistorySchema:
		_, err := e.grantSchema(catalog.HistorySchema)
		return nil, err
	case kind == sqlfront.Table && sysview.Columns(name.Schemaname, name.Relname) != nil:
		return []access.Target{access.SystemView(name.Schemaname + "." + name.Relname)}, nil
	}
	relation, err := e.change.FindAny(kind, object.GetRangeVar())
	if sqlerr.Is(err, sqlerr.WrongObjectType) {
		return nil, sqlerr.From(err).WithHint("Leave out the word %s.", kind)
	} else if err != nil {
		return nil, err
	}
	if relation.Kind == catalog.Index {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is an index`, relation.Name)
	}
	return []access.Target{relation.Target()}, nil
}

// grantSchema finds a schema on which, or in which, privileges are to be granted.
func (e editor) grantSchema(name string) (*catalog.Relation, error) {
	switch {
	case name == catalog.HistorySchema:
		return nil, sqlerr.Unsupported("a privilege in schema history").WithHint("SELECT on a stream covers its history.")
	case catalog.IsBuiltInSchema(name):
		return nil, sqlerr.Unsupported("a privilege on all of schema %s", name).WithHint("Every role may use it. Name its views one by one.")
	}
	return e.change.FindSchema(name)
}

func (e editor) request(st *pg.GrantStmt, class access.Class) (access.Request, error) {
	request := access.Request{Revoke: !st.IsGrant, Option: st.GrantOption, Cascade: st.Behavior == pg.DropBehavior_DROP_CASCADE}
	for _, node := range st.Grantees {
		grantee := access.Public
		if spec := node.GetRoleSpec(); spec.Roletype != pg.RoleSpecType_ROLESPEC_PUBLIC {
			var err error
			if grantee, err = e.role(spec); err != nil {
				return request, err
			}
		}
		request.Grantees = append(request.Grantees, grantee)
	}
	for _, node := range st.Privileges {
		if node.GetAccessPriv().Cols != nil {
			return request, sqlerr.Unsupported("a privilege on columns").WithHint("Grant SELECT on a view of those columns.")
		}
		privilege, err := class.Privilege(node.GetAccessPriv().PrivName)
		if err != nil {
			return request, err
		}
		request.Privileges |= privilege
	}
	return request, e.checkGrantor(st.Grantor)
}

// checkGrantor checks the role of a GRANTED BY clause, if there is one.
func (e editor) checkGrantor(spec *pg.RoleSpec) error {
	if spec == nil {
		return nil
	}
	grantor, err := e.role(spec)
	if err == nil && grantor != e.change.Caller().Current {
		return sqlerr.New(sqlerr.FeatureNotSupported, "grantor must be current user")
	}
	return err
}

func (e editor) alterDefaultPrivileges(st *pg.AlterDefaultPrivilegesStmt) error {
	class := grantClasses[st.Action.Objtype]
	if class != access.RelationClass && class != access.SequenceClass {
		return sqlerr.Unsupported("a default privilege on anything but TABLES and SEQUENCES")
	}
	options := map[string][]*pg.Node{}
	for _, node := range st.Options {
		option := node.GetDefElem()
		if options[option.Defname] != nil {
			return sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options").At(option.Location)
		}
		options[option.Defname] = option.Arg.GetList().GetItems()
	}
	var schemas []uint64
	for _, name := range options["schemas"] {
		schema, err := e.grantSchema(name.GetString_().GetSval())
		if err != nil {
			return err
		}
		schemas = append(schemas, schema.ID)
	}
	if schemas == nil {
		schemas = []uint64{0}
	}
	request, err := e.request(st.Action, class)
	if err != nil {
		return err
	}
	apply := func(creator access.RoleID) (err error) {
		for i := 0; i < len(schemas) && err == nil; i++ {
			err = e.draft.ApplyToDefaults(request, class, creator, schemas[i])
		}
		return err
	}
	if options["roles"] == nil {
		return apply(e.change.Caller().Current)
	}
	return e.eachRole(options["roles"], apply)
}
