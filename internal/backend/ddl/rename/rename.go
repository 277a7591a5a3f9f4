// Package rename stages ALTER … RENAME and ALTER … SET SCHEMA.
//
// Stored texts and other definitions know an object by its id, so there is little to do but to check the new name. The
// exceptions are the options that have names in their text, and the names that other systems know: see connectors.go.
package rename

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// Stage stages a statement.
func Stage(c *staging.Change, st *sqlfront.Rename) error {
	object, err := find(c, st)
	if st.IfExists && (sqlerr.Is(err, staging.MissingCode(st.Kind)) || sqlerr.Is(err, sqlerr.InvalidSchemaName)) {
		c.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `%s "%s" does not exist, skipping`, noun(st.Kind), st.Name.Relname))
		return nil
	} else if err != nil {
		return sqlerr.From(err).WithoutPosition()
	}
	if object.Kind == catalog.Table {
		c.Lock(object, lock.AccessExclusive)
	}
	switch st.What {
	case sqlfront.SchemaName:
		return move(c, object, st.New)
	case sqlfront.ColumnName:
		return renameColumn(c, object, st)
	case sqlfront.ConstraintName:
		return renameConstraint(c, object, st.Old, st.New)
	default:
		return renameObject(c, object, st.New)
	}
}

// noun is what messages call a missing object.
func noun(kind sqlfront.ObjectKind) string {
	switch kind {
	case sqlfront.RowType:
		return "type"
	case sqlfront.Secret:
		return "secret"
	default:
		return "relation"
	}
}

// find gives the object that a statement names, which the caller must own.
func find(c *staging.Change, st *sqlfront.Rename) (_ *catalog.Relation, err error) {
	kind, name := st.Kind, st.Name
	if st.Routine != nil {
		if name, err = c.ObjectName(st.Routine); err != nil {
			return nil, err
		}
	}
	switch found := c.Lookup(name); {
	case kind == sqlfront.Secret:
	case found == nil && st.Routine != nil:
		return nil, sqlerr.New(sqlerr.UndefinedFunction, "function %s does not exist", sqlfront.Written(name))
	case found == nil && kind != sqlfront.RowType:
		_, err := c.FindAny(sqlfront.Table, name)
		return nil, err
	case found == nil:
	case found.Enum != nil && (kind != sqlfront.RowType || st.What == sqlfront.ColumnName):
		return nil, sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, sqlfront.Written(name))
	case found.Kind == catalog.RowType && kind == sqlfront.Table && st.What != sqlfront.ColumnName:
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is a composite type`, found.Name).WithHint("Use ALTER TYPE instead.")
	case kind == sqlfront.RowType && found.HasType() && found.Kind != catalog.RowType && st.What != sqlfront.ColumnName:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "%s is a table's row type", sqlfront.QuoteIdentifier(found.Name)).WithHint("Use ALTER TABLE instead.")
	case standsFor(st, found):
		kind = sqlfront.ObjectKind(found.Keyword())
	}
	return c.FindOwned(kind, name)
}

// standsFor reports whether the kind in a statement will do for an object of another. As in PostgreSQL, TABLE and INDEX do
// for any relation, and any relation's kind does where a column is renamed.
func standsFor(st *sqlfront.Rename, object *catalog.Relation) bool {
	isRelation := object.IsStored() || object.Kind == catalog.View || object.Kind == catalog.Index || object.Kind == catalog.Sequence
	switch {
	case object.Routine != nil:
		return st.Kind == sqlfront.Function || st.Kind == sqlfront.AnyRoutine
	case st.What == sqlfront.ColumnName:
		return isRelation || object.IsComposite()
	}
	return isRelation && (st.Kind == sqlfront.Table || st.Kind == "INDEX")
}

func renameObject(c *staging.Change, old *catalog.Relation, name string) error {
	if err := c.CheckCreatable(old); err != nil {
		return err
	}
	object := old.Copy()
	if object.Name = name; old.Routine != nil {
		routine := *old.Routine
		routine.Name = name
		object.Routine, object.Name = &routine, routine.Signature()
	}
	if err := checkFree(c, object, old); err != nil {
		return err
	}
	if object.Kind == catalog.Index && object.Index.Constraint != catalog.NoConstraint {
		if err := checkConstraintFree(c, c.Catalog().ByID(object.Of), name); err != nil {
			return err
		}
	}
	if err := followObject(c, object, old); err != nil {
		return err
	}
	c.Put(object)
	return nil
}

// move puts an object and its parts in another schema.
func move(c *staging.Change, old *catalog.Relation, written string) error {
	switch {
	case old.Kind == catalog.Index:
		return sqlerr.New(sqlerr.WrongObjectType, `cannot change schema of index "%s"`, old.Name).WithHint("Change the schema of the table instead.")
	case old.Of != 0:
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot move an owned sequence into another schema").
			WithDetail(`Sequence "%s" is linked to table "%s".`, old.Name, c.Catalog().ByID(old.Of).Name)
	case old.IsTemporary() || written == catalog.TempSchema || catalog.IsTemporarySchema(written):
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot move objects into or out of temporary schemas")
	}
	schema, err := c.CreationSchema(&pg.RangeVar{Schemaname: written, Relname: old.Name, Location: -1})
	if err != nil || schema == old.Schema {
		return err
	}
	for _, was := range append([]*catalog.Relation{old}, c.Catalog().Parts(old)...) {
		object := was.Copy()
		if object.Schema = schema; !object.IsConstraint() {
			if err := checkFree(c, object, was); err != nil {
				return err
			}
		}
		c.Put(object)
	}
	return nil
}

// checkFree makes sure that nothing has the name which an object is to get.
func checkFree(c *staging.Change, object, old *catalog.Relation) error {
	occupant, where := c.Catalog().Lookup(object.Schema, object.Name), ""
	if object.Kind == catalog.Secret {
		occupant = c.Catalog().LookupSecret(object.Schema, object.Name)
	}
	if object.Schema != old.Schema || object.Routine != nil {
		where = ` in schema "` + object.Schema + `"`
	}
	switch {
	case occupant == nil && (object.Routine != nil || object.Kind == catalog.Superbox):
		return c.CheckCallable(object)
	case occupant == nil:
		return nil
	case object.Routine != nil:
		return sqlerr.New(sqlerr.DuplicateFunction, "function %s already exists%s", strings.ReplaceAll(object.Name, ",", ", "), where)
	case object.Kind == catalog.Secret:
		return sqlerr.New(sqlerr.DuplicateObject, `secret "%s" already exists%s`, object.Name, where)
	case object.Enum != nil || occupant.Enum != nil:
		return sqlerr.New(sqlerr.DuplicateObject, `type "%s" already exists%s`, object.Name, where)
	}
	return sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists%s`, object.Name, where)
}

func renameConstraint(c *staging.Change, table *catalog.Relation, from, to string) error {
	old := c.Catalog().Constraint(table, from)
	if old == nil {
		return sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, from, table.Name)
	}
	constraint := old.Copy()
	if constraint.Name = to; constraint.Kind == catalog.Index {
		if err := checkFree(c, constraint, old); err != nil {
			return err
		}
	}
	if err := checkConstraintFree(c, table, to); err != nil {
		return err
	}
	c.Put(constraint)
	return nil
}

func checkConstraintFree(c *staging.Change, table *catalog.Relation, name string) error {
	if c.Catalog().Constraint(table, name) != nil {
		return sqlerr.New(sqlerr.DuplicateObject, `constraint "%s" for relation "%s" already exists`, name, table.Name)
	}
	return nil
}
