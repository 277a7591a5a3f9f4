package pgcatalog

import (
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
)

// columnPrivileges are those that PostgreSQL can give on a column. Here a column has its table's.
const columnPrivileges = access.Select | access.Insert | access.Update | access.References

// askable has the privileges that may be asked about, for each sort of object.
var askable = map[string]access.Privileges{
	"table": access.RelationClass.All(), "column": columnPrivileges, "sequence": access.SequenceClass.All(),
	"schema": access.SchemaClass.All(), "database": access.DatabaseClass.All(), "function": access.Execute, "type": access.Usage,
}

// Holds implements builtin.Catalog.
func (c *Catalog) Holds(q builtin.PrivilegeQuestion) (holds, ok bool, err error) {
	role := c.Role
	switch {
	case q.Role == nil:
	case q.Role.Name == "public" && q.Sort != "role":
		role = access.Public
	default:
		if role, err = c.roleMeant(*q.Role); err != nil {
			return false, false, err
		}
	}
	if q.Sort == "role" {
		holds, err = c.hasRole(role, q)
		return holds, true, err
	}
	held, options, ok, err := c.heldOn(role, q)
	if err != nil {
		return false, false, err
	}
	holds, err = anyListed(q.Privileges, func(name string) (bool, bool) {
		name, grantable := strings.CutSuffix(name, " with grant option")
		privilege := access.PrivilegeNamed(name) & askable[q.Sort]
		return privilege&choose(grantable, options, held) != 0, privilege != 0
	})
	return holds, ok, err
}

// anyListed reports whether any of a list of privileges is held.
func anyListed(list string, test func(name string) (holds, known bool)) (result bool, err error) {
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		holds, known := test(strings.ToLower(name))
		if !known {
			return false, sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, name)
		}
		result = result || holds
	}
	return result, nil
}

func (c *Catalog) roleMeant(key builtin.Key) (access.RoleID, error) {
	if key.IsNumber {
		return access.RoleID(key.Number), nil
	}
	oid, err := c.findRole(key.Name)
	return access.RoleID(oid), err
}

func (c *Catalog) hasRole(role access.RoleID, q builtin.PrivilegeQuestion) (bool, error) {
	group, err := c.roleMeant(q.Object)
	if err != nil {
		return false, err
	}
	return anyListed(q.Privileges, func(name string) (bool, bool) {
		name, option, _ := strings.Cut(name, " with ")
		known := (name == "member" || name == "usage") && (option == "" || option == "admin option" || option == "grant option")
		switch {
		case option != "":
			return c.policy.IsAdmin(role, group), known
		case name == "member":
			return c.policy.IsMember(role, group), known
		}
		return c.policy.HasRightsOf(role, group), known
	})
}

// heldOn returns the privileges that a role holds on an object. ok is false if the object is given by an OID that does
// not exist.
func (c *Catalog) heldOn(role access.RoleID, q builtin.PrivilegeQuestion) (held, options access.Privileges, ok bool, err error) {
	if q.Sort == "database" {
		ok, err = isTheDatabase(q.Object)
		held, options = c.policy.Held(role, access.Database.Object)
		return held, options, ok, err
	}
	sort := map[string]types.Kind{"schema": types.RegNamespace, "function": types.RegProcedure, "type": types.RegType}[q.Sort]
	sort = choose(sort == types.Unknown, types.RegClass, sort)
	oid := uint32(q.Object.Number)
	switch {
	case q.Object.IsNumber:
	case sort == types.RegNamespace:
		oid, err = c.findNamespace(q.Object.Name)
	default:
		oid, err = c.Find(sort, q.Object.Name)
	}
	_, exists := c.Name(sort, oid)
	switch {
	case err != nil || !exists:
		return 0, 0, false, err
	case q.Sort == "sequence" && c.class(oid).kind != sequenceKind:
		return 0, 0, false, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a sequence`, c.class(oid).name)
	case sort == types.RegClass:
		ok, err = c.class(oid).hasColumn(q.Column)
		held, options = c.heldOnClass(role, c.class(oid))
		return held, options, ok, err
	case sort == types.RegNamespace:
		n, _ := c.namespace(oid)
		if held, options = c.policy.Held(role, n.object()); n.name == c.Path.Temp() {
			held |= access.Usage | choose(c.policy.Has(role, access.Database.Object, access.Temporary), access.Create, 0)
		}
		return held & choose(n.defined != nil, held, access.Usage), options, true, nil
	}
	return askable[q.Sort], choose(c.policy.IsSuperuser(role), askable[q.Sort], 0), true, nil
}

// heldOnClass is heldOn for a relation. Nobody can write to a stream's history or to a system catalog.
func (c *Catalog) heldOnClass(role access.RoleID, r *class) (held, options access.Privileges) {
	held, options = c.policy.Held(role, r.object())
	if !r.isOwn() {
		return held & access.Select, options & access.Select
	}
	return held, options
}

func (r *class) hasColumn(column *builtin.Key) (bool, error) {
	switch {
	case column == nil:
		return true, nil
	case column.IsNumber:
		return column.Number >= 1 && r.numbered(int(column.Number)) != nil, nil
	case !slices.ContainsFunc(r.columns, func(c catalog.Column) bool { return c.Name == column.Name }):
		return false, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, column.Name, r.name)
	}
	return true, nil
}

func isTheDatabase(key builtin.Key) (bool, error) {
	if key.IsNumber || key.Name == access.Database.Name {
		return !key.IsNumber || key.Number == databaseOID, nil
	}
	return false, sqlerr.New(sqlerr.InvalidCatalogName, `database "%s" does not exist`, key.Name)
}
