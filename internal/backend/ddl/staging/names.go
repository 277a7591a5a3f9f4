package staging

import (
	"cmp"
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
	pg.ObjectType_OBJECT_SEQUENCE:  sqlfront.Sequence,
	pg.ObjectType_OBJECT_TYPE:      sqlfront.RowType,
	pg.ObjectType_OBJECT_FUNCTION:  sqlfront.Function,
	pg.ObjectType_OBJECT_AGGREGATE: sqlfront.Aggregate,
}

// Find looks up a relation that has to be of some kind.
func (c *Change) Find(kind sqlfront.ObjectKind, name *pg.RangeVar) (*catalog.Relation, error) {
	return Find(c.catalog, c.Path(), kind, name)
}

// Lookup gives the object that a name means, whatever its kind, or nil. It checks nothing.
func (c *Change) Lookup(name *pg.RangeVar) *catalog.Relation {
	return c.catalog.Find(c.Path(), name.Schemaname, name.Relname)
}

// Find is Change.Find for a statement that changes nothing.
func Find(among *catalog.Snapshot, path catalog.Path, kind sqlfront.ObjectKind, name *pg.RangeVar) (*catalog.Relation, error) {
	if err := checkSchema(among, path, name); err != nil {
		return nil, err
	}
	noun := strings.ToLower(string(kind))
	relation := among.Find(path, name.Schemaname, name.Relname)
	if kind == sqlfront.Secret {
		relation = among.FindSecret(path, name.Schemaname, name.Relname)
	}
	if relation == nil {
		return nil, sqlerr.New(MissingCode(kind), `%s "%s" does not exist`, noun, missingName(kind, name)).At(name.Location)
	}
	if actual := objectKind(relation); actual != kind {
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a %s`, name.Relname, noun).At(name.Location).
			WithHint("It is a %s: write %s in place of %s.", relation.Kind, actual, kind)
	}
	return relation, nil
}

// missingName quotes a name as PostgreSQL does, which leaves out the schema where a statement asks for one kind of relation.
func missingName(kind sqlfront.ObjectKind, name *pg.RangeVar) string {
	if kind != anyRelation && MissingCode(kind) == sqlerr.UndefinedTable {
		return name.Relname
	}
	return sqlfront.Written(name)
}

// anyRelation is the word for a missing relation that might have been of any kind.
const anyRelation sqlfront.ObjectKind = "RELATION"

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

// checkSchema makes sure that the database and the schema in the name of an existing object may be used.
func checkSchema(among *catalog.Snapshot, path catalog.Path, name *pg.RangeVar) error {
	err := checkDatabase(name)
	if err == nil && catalog.IsBuiltInSchema(name.Schemaname) {
		err = errBuiltIn(name.Schemaname)
	}
	if err = cmp.Or(err, among.CheckSchema(path, name.Schemaname)); err != nil {
		return sqlerr.From(err).At(name.Location)
	}
	return nil
}

// FindAny is Find, except that TABLE stands for any relation, as in PostgreSQL's GRANT and OWNER TO.
func (c *Change) FindAny(kind sqlfront.ObjectKind, name *pg.RangeVar) (*catalog.Relation, error) {
	if relation := c.Lookup(name); kind == sqlfront.Table && relation != nil {
		kind = objectKind(relation)
	} else if kind == sqlfront.Table {
		kind = anyRelation
	}
	return c.Find(kind, name)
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
		typ, err := translate.Type(arg.GetTypeName(), c.Environment())
		if err != nil {
			return nil, err
		}
		routine.Parameters = append(routine.Parameters, catalog.Parameter{Type: typ.WithMod(-1)})
	}
	if overloads := c.catalog.FindRoutines(c.Path(), name.Schemaname, name.Relname); call.ArgsUnspecified && len(overloads) > 1 {
		return nil, sqlerr.New(sqlerr.AmbiguousFunction, `function name "%s" is not unique`, name.Relname).
			WithHint("Specify the argument list to select the function unambiguously.")
	} else if call.ArgsUnspecified && len(overloads) == 1 {
		routine = overloads[0].Routine
	}
	name.Relname = routine.Signature()
	return name, nil
}

// Overloads gives the signatures of the routines that a name stands for, or else just that name.
func Overloads(among *catalog.Snapshot, path catalog.Path, kind sqlfront.ObjectKind, name *pg.RangeVar) (names []*pg.RangeVar) {
	routines := among.FindRoutines(path, name.Schemaname, name.Relname)
	if len(routines) == 0 || kind != sqlfront.Function && kind != sqlfront.Aggregate {
		return []*pg.RangeVar{name}
	}
	for _, r := range routines {
		names = append(names, &pg.RangeVar{Catalogname: name.Catalogname, Schemaname: name.Schemaname, Relname: r.Name, Location: name.Location})
	}
	return names
}
