package staging

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/sqlfront"
)

// FindOwned finds a relation that the caller is to change.
func (c *Change) FindOwned(kind sqlfront.ObjectKind, name *pg.RangeVar) (*catalog.Relation, error) {
	relation, err := c.Find(kind, name)
	if err != nil {
		return nil, err
	}
	return relation, c.CheckOwner(relation)
}

// CheckOwner checks that the caller may change a relation.
func (c *Change) CheckOwner(relation *catalog.Relation) error {
	if err := c.catalog.CheckUsage(c.caller.Current, relation.Schema); err != nil {
		return err
	}
	if err := c.Policy().CheckOwner(c.caller.Current, relation.Target()); err != nil {
		return err
	}
	c.touch(relation)
	return nil
}

// CheckCreatable makes sure that the caller may create objects where one is, or is to be.
func (c *Change) CheckCreatable(object *catalog.Relation) error {
	container, needed := c.catalog.Container(object)
	return c.Policy().Check(c.caller.Current, container, needed)
}

// Container implements access.Container.
func (c *Change) Container(id uint64) (access.Target, access.Privileges) {
	return c.catalog.Container(c.catalog.ByID(id))
}

// Transfer gives an object and its parts another owner.
func (c *Change) Transfer(object *catalog.Relation, heir access.RoleID) error {
	defer c.Put()
	for _, r := range c.withParts([]*catalog.Relation{object}) {
		if err := c.EditPolicy().Transfer(r.Target(), heir, c.Container); err != nil {
			return err
		}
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
	if err := c.CheckCreatable(old); err != nil {
		return err
	}
	now := c.catalog
	if c.Policy().IsSuperuser(c.caller.Current) || !slices.ContainsFunc(append(now.Dependents(old), old), (*catalog.Relation).IsStored) {
		return nil
	}
	return now.CheckInputs(old)
}
