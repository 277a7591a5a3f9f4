package access

import (
	"cmp"
	"slices"

	"aurora-sql/internal/base/sqlerr"
)

// Adopt gives a new object its owner. A relation starts with the owner's default privileges, including those
// for its schema.
func (d *Draft) Adopt(object Object, owner RoleID, schema uint64) {
	permissions := &Permissions{Object: object, Owner: owner}
	if object.Class != RelationClass && object.Class != SequenceClass {
		permissions.add(Grant{Grantee: owner, Grantor: owner, Privileges: object.Class.All()})
		d.put(permissions)
		return
	}
	for _, defaults := range []Object{defaultsOf(object.Class, owner, 0), defaultsOf(object.Class, owner, schema)} {
		for _, grant := range d.Permissions(defaults).Grants {
			permissions.add(grant)
		}
	}
	d.put(permissions)
}

// Forget drops the permissions of an object that has been dropped, and for a schema the default privileges in it.
func (d *Draft) Forget(object Object) {
	if d.objects.set(object, nil); object.Class != SchemaClass {
		return
	}
	for defaults := range d.objects.others {
		if defaults.Schema == object.ID {
			d.objects.set(defaults, nil)
		}
	}
}

// Container gives what holds the object of an id, and the privilege on it that creating the object takes.
type Container func(id uint64) (Target, Privileges)

// Transfer gives an object another owner.
func (d *Draft) Transfer(target Target, heir RoleID, container Container) error {
	if err := d.CheckOwner(d.author.Current, target); err != nil {
		return err
	}
	return d.transfer(d.Permissions(target.Object), heir, container)
}

func (d *Draft) transfer(old *Permissions, heir RoleID, container Container) error {
	if old.Owner == heir {
		return nil
	}
	if !d.IsSuperuser(d.author.Current) {
		creator := heir
		if old.Object.Class == SchemaClass { // as in CREATE SCHEMA … AUTHORIZATION
			creator = d.author.Current
		}
		holder, needed := container(old.Object.ID)
		if err := cmp.Or(d.checkMember(heir), d.Check(creator, holder, needed)); err != nil {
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

// Reassign gives all the objects of a role to another.
func (d *Draft) Reassign(role, heir RoleID, container Container) error {
	if !d.HasRightsOf(d.author.Current, role) || !d.HasRightsOf(d.author.Current, heir) {
		return denied("permission denied to reassign objects")
	}
	if role < firstUserRole {
		return d.errRequired("reassign ownership of", role)
	}
	for _, schemas := range []bool{true, false} { // the heir of a schema may own what is in it
		for object, permissions := range d.objects.all() {
			if object.Class.isCreated() && permissions.Owner == role && (object.Class == SchemaClass) == schemas {
				if err := d.transfer(permissions, heir, container); err != nil {
					return err
				}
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
	for object, permissions := range d.objects.all() {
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
	for object, permissions := range p.objects.all() {
		name := string(object.Class) + " " + object.Name
		switch kinds := "relations"; {
		case object.Class.isCreated():
			name = describe(object.ID)
		case object.Name == "":
			if object.Class.IsOfSequences() {
				kinds = "sequences"
			}
			if name = "default privileges on new " + kinds + " belonging to role " + p.Name(permissions.Owner); object.Schema != 0 {
				name += " in " + describe(object.Schema)
			}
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
