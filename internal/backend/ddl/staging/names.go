package staging

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// ObjectKinds maps the kinds of object in PostgreSQL's grammar to those that exist here.
var ObjectKinds = map[pg.ObjectType]sqlfront.ObjectKind{
	pg.ObjectType_OBJECT_VIEW:      sqlfront.View,
	pg.ObjectType_OBJECT_MATVIEW:   sqlfront.MaterializedView,
	pg.ObjectType_OBJECT_TABLE:     sqlfront.Table,
	pg.ObjectType_OBJECT_TYPE:      sqlfront.RowType,
	pg.ObjectType_OBJECT_FUNCTION:  sqlfront.Function,
	pg.ObjectType_OBJECT_AGGREGATE: sqlfront.Aggregate,
}

// Find looks up a relation that has to be of some kind.
func Find(among *catalog.Snapshot, kind sqlfront.ObjectKind, name *pg.RangeVar) (*catalog.Relation, error) {
	if err := CheckSchema(name); err != nil {
		return nil, err
	}
	noun := strings.ToLower(string(kind))
	relation := among.Lookup(catalog.PublicSchema, name.Relname)
	if kind == sqlfront.Secret {
		relation = among.LookupSecret(name.Relname)
	}
	if relation == nil {
		return nil, sqlerr.New(MissingCode(kind), `%s "%s" does not exist`, noun, name.Relname).At(name.Location)
	}
	if actual := objectKind(relation); actual != kind {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a %s`, name.Relname, noun).At(name.Location).
			WithHint("It is a %s: write %s in place of %s.", relation.Kind, actual, kind)
	}
	return relation, nil
}

func objectKind(relation *catalog.Relation) sqlfront.ObjectKind {
	return sqlfront.ObjectKind(relation.Keyword())
}

// MissingCode is the SQLSTATE for an object of some kind that does not exist.
func MissingCode(kind sqlfront.ObjectKind) sqlerr.Code {
	switch kind {
	case sqlfront.Function, sqlfront.Aggregate:
		return sqlerr.UndefinedFunction
	case sqlfront.RowType, sqlfront.Secret:
		return sqlerr.UndefinedObject
	}
	return sqlerr.UndefinedTable
}

// CheckSchema makes sure that a name is in public, the only schema that holds users' objects.
func CheckSchema(name *pg.RangeVar) error {
	switch {
	case name.Catalogname != "" && name.Catalogname != "aurora":
		return sqlerr.Unsupported("a reference to another database").At(name.Location)
	case name.Relpersistence == "t" || name.Relpersistence == "u":
		return sqlerr.Unsupported("a temporary or unlogged relation").At(name.Location)
	case name.Schemaname == "" || name.Schemaname == "public":
		return nil
	case len(catalog.NewPath([]string{name.Schemaname})) > 0:
		return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for schema %s", name.Schemaname).At(name.Location).
			WithHint("Users' objects live in schema public.")
	}
	return sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, name.Schemaname).At(name.Location)
}

// FindAny is Find, except that TABLE stands for any relation, as in PostgreSQL's GRANT and OWNER TO.
func (c *Change) FindAny(kind sqlfront.ObjectKind, name *pg.RangeVar) (*catalog.Relation, error) {
	if relation := c.catalog.Lookup(catalog.PublicSchema, name.Relname); kind == sqlfront.Table && relation != nil {
		kind = objectKind(relation)
	} else if kind == sqlfront.Table {
		kind = "RELATION" // for the message
	}
	return Find(c.catalog, kind, name)
}

// ObjectName reads the name in one of PostgreSQL's DROP, COMMENT or OWNER TO statements. A routine's name is its
// signature.
func (c *Change) ObjectName(object *pg.Node) (*pg.RangeVar, error) {
	if name := object.GetTypeName(); name != nil {
		return sqlfront.QualifiedName(name.Names)
	}
	call := object.GetObjectWithArgs()
	if call == nil {
		return sqlfront.QualifiedName(object.GetList().GetItems())
	}
	name, err := sqlfront.QualifiedName(call.Objname)
	if err != nil {
		return nil, err
	}
	routine := &catalog.Routine{Name: name.Relname}
	for _, arg := range call.Objargs {
		typ, err := translate.Type(arg.GetTypeName())
		if err != nil {
			return nil, err
		}
		routine.Parameters = append(routine.Parameters, catalog.Parameter{Type: typ.WithMod(-1)})
	}
	if overloads := c.catalog.Routines(name.Relname); call.ArgsUnspecified && len(overloads) > 1 {
		return nil, sqlerr.New(sqlerr.AmbiguousFunction, `function name "%s" is not unique`, name.Relname).
			WithHint("Specify the argument list to select the function unambiguously.")
	} else if call.ArgsUnspecified && len(overloads) == 1 {
		routine = overloads[0].Routine
	}
	name.Relname = routine.Signature()
	return name, nil
}

// Overloads gives the signatures of the routines that a name stands for, or else just that name.
func Overloads(among *catalog.Snapshot, kind sqlfront.ObjectKind, name *pg.RangeVar) (names []*pg.RangeVar) {
	routines := among.Routines(name.Relname)
	if len(routines) == 0 || kind != sqlfront.Function && kind != sqlfront.Aggregate {
		return []*pg.RangeVar{name}
	}
	for _, r := range routines {
		names = append(names, &pg.RangeVar{Catalogname: name.Catalogname, Schemaname: name.Schemaname, Relname: r.Name, Location: name.Location})
	}
	return names
}
