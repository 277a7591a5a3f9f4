package constraint

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	"aurora-sql/internal/backend/ddl/rebuild"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// These are the actions of ALTER TABLE on a constraint that exists.

// Drop stages DROP CONSTRAINT.
func Drop(c *staging.Change, table *catalog.Relation, action sqlfront.Action) error {
	constraint, err := find(c, table, action.Name)
	switch {
	case err != nil && action.MissingOk:
		c.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", err))
		return nil
	case err != nil:
		return err
	case table.Mirror != nil:
		return sqlerr.Unsupported("dropping the primary key of a mirror").WithDetail("Its source finds rows by that key.")
	}
	return dropParts(c, []*catalog.Relation{constraint}, action.Behavior == pg.DropBehavior_DROP_CASCADE)
}

// dropParts drops indexes and constraints. A table that loses its primary key loses its order too.
func dropParts(c *staging.Change, parts []*catalog.Relation, cascade bool) error {
	if err := c.Drop(parts, cascade); err != nil {
		return err
	}
	for _, part := range parts {
		table := c.Catalog().ByID(part.Of)
		if c.Lock(table, lock.AccessExclusive); part.Kind == catalog.Index && part.Index.IsClustered() {
			table = table.Copy()
			table.Key = nil
			if err := rebuild.Reshape(c, table); err != nil {
				return err
			}
		}
	}
	return nil
}

// Validate stages VALIDATE CONSTRAINT.
func Validate(c *staging.Change, table *catalog.Relation, action sqlfront.Action) error {
	old, err := find(c, table, action.Name)
	switch {
	case err != nil:
		return err
	case !old.IsConstraint():
		return sqlerr.New(sqlerr.WrongObjectType, `constraint "%s" of relation "%s" is not a foreign key or check constraint`, old.Name, table.Name)
	case old.IsValid():
		return nil
	}
	valid := copyPart(old)
	if valid.Kind == catalog.Check {
		valid.Check.NotValid = false
	} else {
		valid.ForeignKey.NotValid = false
	}
	c.Lock(table, lock.ShareUpdateExclusive) // writers go on, since they are already held to it
	c.Put(valid)
	validate(c, valid)
	return nil
}

// Alter stages ALTER CONSTRAINT.
func Alter(c *staging.Change, table *catalog.Relation, action sqlfront.Action) error {
	written := action.Def.GetConstraint()
	old, err := find(c, table, written.Conname)
	if err != nil {
		return err
	} else if old.Kind != catalog.ForeignKey {
		return sqlerr.New(sqlerr.WrongObjectType, `constraint "%s" of relation "%s" is not a foreign key constraint`, old.Name, table.Name)
	}
	changed := copyPart(old)
	changed.ForeignKey.Timing = timingOf(written)
	c.Lock(table, lock.AccessExclusive)
	c.Put(changed)
	return nil
}

func find(c *staging.Change, table *catalog.Relation, name string) (*catalog.Relation, error) {
	if constraint := c.Catalog().Constraint(table, name); constraint != nil {
		return constraint, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, `constraint "%s" of relation "%s" does not exist`, name, table.Name)
}

// copyPart is Relation.Copy for a change to the definition of an index or a constraint.
func copyPart(old *catalog.Relation) *catalog.Relation {
	part := old.Copy()
	switch old.Kind {
	case catalog.Index:
		part.Index = new(*old.Index)
		part.Index.Keys, part.Index.Include = slices.Clone(old.Index.Keys), slices.Clone(old.Index.Include)
	case catalog.Check:
		part.Check = new(*old.Check)
	default:
		part.ForeignKey = new(*old.ForeignKey)
	}
	return part
}
