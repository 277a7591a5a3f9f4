package database

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// objectName reads what a DROP, a COMMENT or an OWNER TO of PostgreSQL's grammar names. The name of a
// routine is its signature.
func (c *change) objectName(object *pg.Node) (*pg.RangeVar, error) {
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

// missingCode is the SQLSTATE for an object of some kind that does not exist.
func missingCode(kind sqlfront.ObjectKind) sqlerr.Code {
	switch kind {
	case sqlfront.Function, sqlfront.Aggregate:
		return sqlerr.UndefinedFunction
	case sqlfront.RowType:
		return sqlerr.UndefinedObject
	}
	return sqlerr.UndefinedTable
}

func (c *change) alterRoutineOwner(st *pg.AlterOwnerStmt) error {
	name, err := c.objectName(st.Object)
	if err != nil {
		return err
	}
	return editing((*change).alterOwner, &sqlfront.AlterOwner{Kind: objectKinds[st.ObjectType], Name: name, Owner: st.Newowner})(c)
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
