package document

import (
	"fmt"
	"slices"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
)

// The effects of DROP ROLE, REASSIGN OWNED and DROP OWNED on documents. A layout counts as a setting of its role, and
// not as an object that the role owns.

// objects lists the stored documents other than layouts, with the pending changes applied.
func (c *Change) objects() (list []*Document) {
	for folder, documents := range c.store.folders {
		for _, d := range documents {
			if changed, isPending := c.pending[d.Address]; isPending {
				d = changed
			}
			if d != nil && folder.Kind != Layout {
				list = append(list, d)
			}
		}
	}
	return list
}

func (c *Change) describe(d *Document) string {
	text := fmt.Sprintf(`%s "%s"`, d.Kind, d.Name)
	if d.Kind == Sheet {
		text += " of " + c.describe(c.store.Get(Address{Folder{Kind: Draft}, d.Parent}))
	}
	return text
}

func grantTo(role access.RoleID) func(Grant) bool {
	return func(g Grant) bool { return g.Role == role }
}

// Release is for DROP ROLE. It deletes the role's layouts, and says what keeps it from being dropped.
func (c *Change) Release(role access.RoleID) (obstacles []string) {
	for _, layout := range c.store.List(LayoutsOf(role)) {
		c.Delete(layout)
	}
	for _, d := range c.objects() {
		if d.Owner == role {
			obstacles = append(obstacles, "owner of "+c.describe(d))
		} else if slices.ContainsFunc(d.Grants, grantTo(role)) {
			obstacles = append(obstacles, "privileges for "+c.describe(d))
		}
	}
	return obstacles
}

// Reassign is for REASSIGN OWNED.
func (c *Change) Reassign(role, heir access.RoleID) {
	for _, d := range c.objects() {
		if d.Owner == role {
			c.Put(d.GivenTo(heir))
		}
	}
}

// GivenTo is a copy with another owner.
func (d *Document) GivenTo(heir access.RoleID) *Document {
	changed := d.Copy()
	changed.Owner, changed.Grants = heir, slices.DeleteFunc(changed.Grants, grantTo(heir))
	return changed
}

// Disown is for DROP OWNED. Only with cascade does it delete a draft in which others own sheets.
func (c *Change) Disown(roles []access.RoleID, cascade bool) error {
	isOwned := func(d *Document) bool { return slices.Contains(roles, d.Owner) }
	isGranted := func(g Grant) bool { return slices.Contains(roles, g.Role) }
	objects := c.objects()
	for _, d := range objects {
		if slices.ContainsFunc(d.Grants, isGranted) {
			changed := d.Copy()
			changed.Grants = slices.DeleteFunc(changed.Grants, isGranted)
			c.Put(changed)
		}
	}
	for _, d := range objects {
		if !isOwned(d) {
			continue
		}
		if others := slices.DeleteFunc(c.store.sheetsOf(d), isOwned); len(others) > 0 && !cascade {
			return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", c.describe(d)).
				WithDetail(`Another role owns its sheet "%s".`, others[0].Name).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
		}
		c.Delete(d)
	}
	return nil
}
