package access

import (
	"slices"

	"aurora-sql/internal/base/sqlerr"
)

// Adopt makes the author the owner of a new object. A relation starts with the author's default privileges.
func (d *Draft) Adopt(object Object) {
	owner := d.author.Current
	permissions := &Permissions{Object: object, Owner: owner}
	if object.Class == SecretClass {
		permissions.add(Grant{Grantee: owner, Grantor: owner, Privileges: Usage})
		d.put(permissions)
		return
	}
	for _, class := range []Class{DefaultsClass, SchemaDefaultsClass} {
		for _, grant := range d.Permissions(Object{Class: class, ID: uint64(owner)}).Grants {
			permissions.add(grant)
		}
	}
	d.put(permissions)
}

// Forget drops the permissions of an object that has been dropped.
func (d *Draft) Forget(object Object) { delete(d.objects, object) }

// Transfer gives an object another owner.
func (d *Draft) Transfer(target Target, heir RoleID) error {
	if err := d.CheckOwner(d.author.Current, target); err != nil {
		return err
	}
	return d.transfer(d.Permissions(target.Object), heir)
}

func (d *Draft) transfer(old *Permissions, heir RoleID) error {
	if old.Owner == heir {
		return nil
	}
	if !d.IsSuperuser(d.author.Current) {
		if err := d.checkMember(heir); err != nil {
			return err
		}
		if err := d.Check(heir, Schema, Create); err != nil {
			return err
		}
	}
	changed := &Permissions{Object: old.Object, Owner: heir}
	for _, grant := range old.Grants {
		if grant.Grantee == old.Owner {
			grant.Grantee = heir
		}
		if grant.Grantor == old.Owner {
			grant.Grantor = heir
		}
		changed.add(grant)
	}
	d.put(changed)
	return nil
}

func (d *Draft) checkMember(group RoleID) error {
	if !d.IsMember(d.author.Current, group) {
		return denied(`must be member of role "%s"`, d.Name(group))
	}
	return nil
}

// Reassign gives all the relations of a role to another.
func (d *Draft) Reassign(role, heir RoleID) error {
	if !d.HasRightsOf(d.author.Current, role) || !d.HasRightsOf(d.author.Current, heir) {
		return denied("permission denied to reassign objects")
	}
	if role < firstUserRole {
		return d.errRequired("reassign ownership of", role)
	}
	for object, permissions := range d.objects {
		if object.Class.isCreated() && permissions.Owner == role {
			if err := d.transfer(permissions, heir); err != nil {
				return err
			}
		}
	}
	return nil
}

// Disown takes away all the privileges of a role and its default privileges. It lists the relations
// that the role owns, for the caller to drop.
func (d *Draft) Disown(role RoleID) (owned []uint64, err error) {
	if !d.HasRightsOf(d.author.Current, role) {
		return nil, denied("permission denied to drop objects")
	}
	if role < firstUserRole {
		return nil, d.errRequired("drop", role)
	}
	for object, permissions := range d.objects {
		switch {
		case permissions.Owner == role && object.Class.isCreated():
			owned = append(owned, object.ID)
		case permissions.Owner == role:
			d.Forget(object)
		case permissions.mentions(role):
			changed := permissions.clone()
			d.revokeAll(changed, role)
			d.put(changed)
		}
	}
	slices.Sort(owned)
	return owned, nil
}

func (d *Draft) errRequired(verb string, role RoleID) error {
	return sqlerr.New(sqlerr.DependentObjectsStillExist,
		"cannot %s objects owned by role %s because they are required by the database system", verb, d.Name(role))
}

// dependencies says what keeps a role from being dropped. describe names a relation.
func (p *Policy) dependencies(role RoleID, describe func(id uint64) string) (lines []string) {
	for object, permissions := range p.objects {
		name := string(object.Class) + " " + object.Name
		switch object.Class {
		case RelationClass, SecretClass:
			name = describe(object.ID)
		case DefaultsClass:
			name = "default privileges on new relations belonging to role " + p.Name(permissions.Owner)
		case SchemaDefaultsClass:
			name = "default privileges on new relations belonging to role " + p.Name(permissions.Owner) + " in schema public"
		}
		if permissions.Owner == role {
			lines = append(lines, "owner of "+name)
		} else if permissions.mentions(role) {
			lines = append(lines, "privileges for "+name)
		}
	}
	slices.Sort(lines)
	return lines
}
