package access

import (
	"cmp"
	"slices"

	"aurora-sql/internal/base/sqlerr"
)

// Request is a GRANT or a REVOKE of privileges.
type Request struct {
	Revoke     bool
	Privileges Privileges // 0 for ALL
	Grantees   []RoleID
	Option     bool // WITH GRANT OPTION, or GRANT OPTION FOR
	Cascade    bool
}

// Apply grants or revokes as much of a request as the author may, and warns of the rest.
func (d *Draft) Apply(request Request, target Target) error {
	wanted := request.Privileges
	if wanted == 0 {
		wanted = target.Class.All()
	}
	grantor, allowed := d.bestGrantor(target.Object, wanted)
	if held, options := d.Held(d.author.Current, target.Object); held|options == 0 {
		return target.Denied()
	}
	code, outcome := sqlerr.PrivilegeNotGranted, "were granted"
	if request.Revoke {
		code, outcome = sqlerr.PrivilegeNotRevoked, "could be revoked"
	}
	if allowed == 0 {
		d.notify(sqlerr.New(code, `no privileges %s for "%s"`, outcome, target.Label))
	} else if allowed != wanted && request.Privileges != 0 {
		d.notify(sqlerr.New(code, `not all privileges %s for "%s"`, outcome, target.Label))
	}
	return d.apply(request, target.Object, grantor, allowed)
}

// ApplyToDefaults changes the privileges with which a role's new relations or sequences start: those in one schema, or all if
// that is 0.
func (d *Draft) ApplyToDefaults(request Request, class Class, creator RoleID, schema uint64) error {
	if err := d.checkMember(creator); err != nil {
		return err
	}
	if request.Privileges == 0 {
		request.Privileges = class.All()
	}
	return d.apply(request, defaultsOf(class, creator, schema), creator, request.Privileges)
}

func defaultsOf(class Class, creator RoleID, schema uint64) Object {
	everywhere, inSchema := DefaultsClass, SchemaDefaultsClass
	if class == SequenceClass {
		everywhere, inSchema = SequenceDefaultsClass, SchemaSequenceDefaultsClass
	}
	if schema == 0 {
		return Object{Class: everywhere, ID: uint64(creator)}
	}
	return Object{Class: inSchema, ID: uint64(creator), Schema: schema}
}

// Defaults lists the default privileges that have been changed, by role and then by schema.
func (p *Policy) Defaults() (list []*Permissions) {
	for object, permissions := range p.objects.others {
		if object.Class != DatabaseClass && object.Class != SystemViewClass {
			list = append(list, permissions)
		}
	}
	slices.SortFunc(list, func(a, b *Permissions) int {
		return cmp.Or(cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Object.Schema, b.Object.Schema), cmp.Compare(a.Object.Class, b.Object.Class))
	})
	return list
}

func (d *Draft) apply(request Request, object Object, grantor RoleID, privileges Privileges) error {
	changed := d.Permissions(object).clone()
	for _, grantee := range request.Grantees {
		grant := Grant{Grantee: grantee, Grantor: grantor, Privileges: privileges, Options: privileges}
		var err error
		switch {
		case request.Revoke:
			if request.Option {
				grant.Privileges = 0
			}
			err = d.revoke(changed, grant, request.Cascade)
		case request.Option:
			err = d.checkOptionGrant(changed, grant)
			changed.add(grant)
		default:
			grant.Options = 0
			changed.add(grant)
		}
		if err != nil {
			return err
		}
	}
	d.put(changed)
	return nil
}

// bestGrantor picks, of the roles whose rights the author has, the one that may grant the most.
func (d *Draft) bestGrantor(object Object, wanted Privileges) (grantor RoleID, allowed Privileges) {
	permissions := d.Permissions(object)
	if grantor = d.author.Current; d.IsSuperuser(grantor) {
		return permissions.Owner, wanted
	}
	for _, role := range d.groups(grantor, true) {
		if _, options := permissions.heldBy(role); (options & wanted).count() > allowed.count() {
			grantor, allowed = role, options&wanted
		}
	}
	return grantor, allowed
}

// checkOptionGrant keeps grant options from forming a cycle, which no REVOKE would break.
func (d *Draft) checkOptionGrant(permissions *Permissions, grant Grant) error {
	if grant.Grantee == Public {
		return sqlerr.New(sqlerr.InvalidGrantOperation, "grant options can only be granted to roles")
	}
	without := permissions.clone()
	d.revokeAll(without, grant.Grantee)
	if _, options := without.heldBy(d.groups(grant.Grantor, true)...); grant.Options&^options != 0 {
		return sqlerr.New(sqlerr.InvalidGrantOperation, "grant options cannot be granted back to your own grantor")
	}
	return nil
}

// revoke removes a grant, and with cascade the grants that depend on it.
func (d *Draft) revoke(permissions *Permissions, taken Grant, cascade bool) error {
	i := permissions.find(taken)
	if i < 0 {
		return nil
	}
	grant := &permissions.Grants[i]
	lost := grant.Options & taken.Options
	grant.Privileges, grant.Options = grant.Privileges&^taken.Privileges, grant.Options&^lost
	if grant.Privileges == 0 {
		permissions.Grants = slices.Delete(permissions.Grants, i, i+1)
	}
	_, kept := permissions.heldBy(d.groups(taken.Grantee, true)...)
	lost &^= kept
	for {
		i := slices.IndexFunc(permissions.Grants, func(g Grant) bool { return g.Grantor == taken.Grantee && g.Privileges&lost != 0 })
		if i < 0 {
			return nil
		}
		if !cascade {
			return sqlerr.New(sqlerr.DependentObjectsStillExist, "dependent privileges exist").WithHint("Use CASCADE to revoke them too.")
		}
		if err := d.revoke(permissions, Grant{permissions.Grants[i].Grantee, taken.Grantee, lost, lost}, true); err != nil {
			return err
		}
	}
}

// revokeAll revokes everything that a role has been granted, by anyone.
func (d *Draft) revokeAll(permissions *Permissions, role RoleID) {
	for _, grant := range slices.Clone(permissions.Grants) {
		if grant.Grantee == role {
			_ = d.revoke(permissions, grant, true) // only a revoke without cascade fails
		}
	}
}

// put stores permissions, unless they are just what the object would have anyway.
func (d *Draft) put(permissions *Permissions) {
	if initial := initialPermissions(permissions.Object); permissions.Owner == initial.Owner && slices.Equal(permissions.Grants, initial.Grants) {
		d.objects.set(permissions.Object, nil)
	} else {
		d.objects.set(permissions.Object, permissions)
	}
}

func (p *Permissions) clone() *Permissions {
	return &Permissions{Object: p.Object, Owner: p.Owner, Grants: slices.Clone(p.Grants)}
}

// find gives the index of the grant between the same two roles, or -1.
func (p *Permissions) find(grant Grant) int {
	return slices.IndexFunc(p.Grants, func(g Grant) bool { return g.Grantee == grant.Grantee && g.Grantor == grant.Grantor })
}

func (p *Permissions) add(grant Grant) {
	if i := p.find(grant); i >= 0 {
		p.Grants[i].Privileges |= grant.Privileges
		p.Grants[i].Options |= grant.Options
	} else if grant.Privileges != 0 {
		p.Grants = append(p.Grants, grant)
	}
}

// mentions reports whether a role has given or been given anything.
func (p *Permissions) mentions(role RoleID) bool {
	return slices.ContainsFunc(p.Grants, func(g Grant) bool { return g.Grantee == role || g.Grantor == role })
}
