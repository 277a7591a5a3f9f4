package staging

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// FindOwned finds a relation that the caller is to change.
func (c *Change) FindOwned(kind sqlfront.ObjectKind, name *pg.RangeVar) (*catalog.Relation, error) {
	relation, err := Find(c.catalog, kind, name)
	if err != nil {
		return nil, err
	}
	return relation, c.CheckOwner(relation)
}

// CheckOwner checks that the caller may change a relation.
func (c *Change) CheckOwner(relation *catalog.Relation) error {
	if err := c.Policy().Check(c.caller.Current, access.Schema, access.Usage); err != nil {
		return err
	}
	return c.Policy().CheckOwner(c.caller.Current, relation.Target())
}

// CheckCreation makes sure that the caller may create something in the schema of a name.
func (c *Change) CheckCreation(name *pg.RangeVar) error {
	if err := CheckSchema(name); err != nil {
		return err
	}
	if err := c.checkCreationSchema(name); err != nil {
		return err
	}
	if err := c.Policy().Check(c.caller.Current, access.Schema, access.Create); err != nil {
		return sqlerr.From(err).At(name.Location)
	}
	return nil
}

// checkCreationSchema refuses a name without a schema unless the search path begins with public.
func (c *Change) checkCreationSchema(name *pg.RangeVar) error {
	const hint = "Write public.%s, or put public first in search_path."
	switch path := c.caller.Path.Listed(); {
	case name.Schemaname != "":
	case len(path) == 0:
		return sqlerr.New(sqlerr.InvalidSchemaName, "no schema has been selected to create in").At(name.Location).WithHint(hint, name.Relname)
	case path[0] != catalog.PublicSchema:
		return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for schema %s", path[0]).At(name.Location).WithHint(hint, name.Relname)
	}
	return nil
}

// CheckReads makes sure that the owner of a relation, which may be new, may read what its query names.
func (c *Change) CheckReads(relation *catalog.Relation, named []uint64) error {
	now, owner := c.catalog, c.caller.Current
	if now.ByID(relation.ID) != nil {
		owner = now.Owner(relation)
	}
	return now.CheckRead(owner, named, now)
}

// CheckReplaceable checks that the caller may replace a relation. If stored rows were derived through it, its owner must
// still be allowed to read its inputs: otherwise a new query could release rows that are being withheld.
func (c *Change) CheckReplaceable(old *catalog.Relation) error {
	if err := c.CheckOwner(old); err != nil {
		return err
	}
	if err := c.Policy().Check(c.caller.Current, access.Schema, access.Create); err != nil {
		return err
	}
	now := c.catalog
	if c.Policy().IsSuperuser(c.caller.Current) || !slices.ContainsFunc(append(now.Dependents(old), old), (*catalog.Relation).IsStored) {
		return nil
	}
	return now.CheckInputs(old)
}
