package staging

import (
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
)

// Absorb puts the change on top of newer definitions without staging anything again, if all that others have committed
// meanwhile is unrelated to it, and reports whether that is so. It costs what they have changed. Without it, a long transaction
// beside a session that keeps making temporary tables would take quadratic time.
//
// Nothing that is stored rests on this, since a commit stages every statement again.
func (c *Change) Absorb(newest *catalog.Snapshot) bool {
	changed, dropped := newest.Since(c.before)
	theirs, ids := slices.Concat(changed, dropped), map[uint64]bool{}
	for _, r := range theirs {
		ids[r.ID] = true
	}
	if c.documents != nil || !newest.Policy().DiffersOnlyIn(c.before.Policy(), func(id uint64) bool { return ids[id] }) ||
		slices.ContainsFunc(c.neighbours(theirs, newest), c.hasTouched) {
		return false
	}
	policy := c.Policy().WithPermissionsFrom(newest.Policy(), lists.Map(theirs, (*catalog.Relation).Object))
	c.before, c.catalog, c.absorbed = newest, c.catalog.Without(dropped).With(changed...).WithPolicy(policy), true
	return true
}

// neighbours lists some objects that others have changed, with all that could conflict with that. Some entries are nil.
func (c *Change) neighbours(theirs []*catalog.Relation, newest *catalog.Snapshot) []*catalog.Relation {
	list := slices.Concat(c.withParts(theirs), c.catalog.Dependents(c.withParts(theirs)...), slices.Collect(maps.Values(newest.Upstream(theirs))))
	for _, r := range theirs {
		list = append(list, c.catalog.Lookup(r.Schema, r.Name), c.catalog.LookupSecret(r.Schema, r.Name), c.before.Schema(r.Schema), c.before.ByID(r.Of))
	}
	return list
}

func (c *Change) hasTouched(r *catalog.Relation) bool {
	return r != nil && (c.catalog.ByID(r.ID) != c.before.ByID(r.ID) || c.effects[r.ID] != None || !c.Policy().SamePermissions(c.before.Policy(), r.Object()))
}

// IsStagedOn reports whether every statement of the change has been staged on top of just some definitions.
func (c *Change) IsStagedOn(before *catalog.Snapshot) bool { return c.before == before && !c.absorbed }
