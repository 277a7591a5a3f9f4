package access

import (
	"slices"
	"strings"

	"aurora-sql/internal/base/sqlerr"
)

// Attributes are the options of CREATE ROLE or ALTER ROLE. Those that are nil were not given.
type Attributes struct {
	Superuser, CreateRole, Login, Inherit *bool
	ConnectionLimit                       *int
	ValidUntil                            *int64
	Password                              *string // plain or a verifier; empty for none
}

func (d *Draft) managesRoles() bool {
	author := d.roles[d.author.Current]
	return author.Superuser || author.CreateRole
}

// checkManages makes sure that the author may manage roles and, if superuser is set, superusers. verb names the action
// in the error.
func (d *Draft) checkManages(superuser bool, verb string) error {
	switch {
	case superuser && !d.IsSuperuser(d.author.Current):
		return denied("must be superuser to %s superusers", verb)
	case !d.managesRoles():
		return denied("permission denied to %s role", verb)
	}
	return nil
}

func (d *Draft) checkNewName(name string) error {
	if err := checkNotReserved(name); err != nil {
		return err
	}
	if taken, _ := d.Lookup(name); taken != nil {
		return sqlerr.New(sqlerr.DuplicateObject, `role "%s" already exists`, name)
	}
	return nil
}

// CreateRole adds a role.
func (d *Draft) CreateRole(name string, attributes Attributes) (RoleID, error) {
	if err := d.checkManages(attributes.Superuser != nil && *attributes.Superuser, "create"); err != nil {
		return 0, err
	}
	if err := d.checkNewName(name); err != nil {
		return 0, err
	}
	role := &Role{ID: d.common.NextRole, Name: name, Inherit: true, ConnectionLimit: NoLimit}
	d.editCommon().NextRole++
	d.editRoles()[role.ID] = role
	return role.ID, d.setAttributes(role, attributes)
}

// AlterRole changes a role's attributes. Any role may change its own password.
func (d *Draft) AlterRole(id RoleID, attributes Attributes) error {
	ownPassword := id == d.author.Current && attributes == Attributes{Password: attributes.Password}
	switch err := d.checkNotPredefined(id); {
	case err != nil:
		return err
	case (d.IsSuperuser(id) || attributes.Superuser != nil) && !d.IsSuperuser(d.author.Current):
		return denied("must be superuser to alter superuser roles or change superuser attribute")
	case !d.managesRoles() && !ownPassword:
		return denied("permission denied")
	case id == BootstrapSuperuser && attributes.Superuser != nil && !*attributes.Superuser:
		return sqlerr.Unsupported("taking SUPERUSER from role %s", BootstrapSuperuserName)
	}
	return d.setAttributes(d.editRole(id), attributes)
}

func (d *Draft) setAttributes(role *Role, given Attributes) (err error) {
	assign(&role.Superuser, given.Superuser)
	assign(&role.CreateRole, given.CreateRole)
	assign(&role.Login, given.Login)
	assign(&role.Inherit, given.Inherit)
	if assign(&role.ConnectionLimit, given.ConnectionLimit); role.ConnectionLimit < NoLimit {
		return sqlerr.New(sqlerr.InvalidParameterValue, "invalid connection limit: %d", role.ConnectionLimit)
	}
	if given.ValidUntil != nil {
		role.ValidUntil = given.ValidUntil
	}
	if given.Password == nil {
		return nil
	}
	if d.common.Secret == nil {
		d.editCommon().Secret = randomBytes(secretSize)
	}
	role.Password, err = newVerifier(*given.Password)
	return err
}

func assign[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

// RenameRole gives a role another name.
func (d *Draft) RenameRole(id RoleID, name string) error {
	switch id {
	case d.author.Session:
		return sqlerr.New(sqlerr.FeatureNotSupported, "session user cannot be renamed")
	case d.author.Current:
		return sqlerr.New(sqlerr.FeatureNotSupported, "current user cannot be renamed")
	}
	for _, err := range []error{d.checkNotPredefined(id), d.checkNewName(name), d.checkManages(d.IsSuperuser(id), "rename")} {
		if err != nil {
			return err
		}
	}
	if id == BootstrapSuperuser {
		return sqlerr.Unsupported("renaming role %s", BootstrapSuperuserName)
	}
	d.editRole(id).Name = name
	d.nameConnectOut()
	return nil
}

// DropRole removes a role and its memberships. describe names a relation that stands in the way. release drops what the
// role has outside the policy, and lists the objects there that prevent the drop.
func (d *Draft) DropRole(name string, ifExists bool, describe func(id uint64) string, release func(RoleID) (obstacles []string)) error {
	if err := d.checkManages(false, "drop"); err != nil {
		return err
	}
	role, err := d.Lookup(name)
	switch {
	case err != nil && ifExists:
		d.notify(sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", err))
		return nil
	case err != nil:
		return err
	case role.ID == d.author.Current:
		return sqlerr.New(sqlerr.ObjectInUse, "current user cannot be dropped")
	case role.ID == d.author.Session || role.ID == d.author.Login:
		return sqlerr.New(sqlerr.ObjectInUse, "session user cannot be dropped")
	}
	if err := d.checkManages(role.Superuser, "drop"); err != nil {
		return err
	}
	if role.ID < firstUserRole {
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop role %s because it is required by the database system", name)
	}
	if lines := append(d.dependencies(role.ID, describe), slices.Sorted(slices.Values(release(role.ID)))...); len(lines) > 0 {
		return sqlerr.New(sqlerr.DependentObjectsStillExist, `role "%s" cannot be dropped because some objects depend on it`, name).
			WithDetail("%s", strings.Join(lines, "\n")).WithHint("Use REASSIGN OWNED and DROP OWNED first.")
	}
	delete(d.editRoles(), role.ID)
	for id, member := range d.roles {
		if i := member.membership(role.ID); i >= 0 {
			changed := d.editRole(id)
			changed.MemberOf = slices.Delete(changed.MemberOf, i, i+1)
		}
	}
	d.nameConnectOut()
	return nil
}

// membership gives the index of a role's direct membership of a group, or -1.
func (r *Role) membership(group RoleID) int {
	return slices.IndexFunc(r.MemberOf, func(m Membership) bool { return m.Group == group })
}

func (d *Draft) checkAdmin(group RoleID) error {
	switch {
	case d.IsSuperuser(group):
		return d.checkManages(true, "alter")
	case !d.managesRoles() && !d.IsAdmin(d.author.Current, group):
		return denied(`must have admin option on role "%s"`, d.Name(group))
	}
	return nil
}

// AddMember makes a role a member of a group.
func (d *Draft) AddMember(group, member RoleID, admin bool) error {
	if err := d.checkAdmin(group); err != nil {
		return err
	}
	if slices.Contains(d.groups(group, false), member) {
		return sqlerr.New(sqlerr.InvalidGrantOperation, `role "%s" is a member of role "%s"`, d.Name(group), d.Name(member))
	}
	role, granted := d.editRole(member), Membership{Group: group, Grantor: d.author.Current, Admin: admin}
	switch i := role.membership(group); {
	case i < 0:
		role.MemberOf = append(role.MemberOf, granted)
	case admin && !role.MemberOf[i].Admin:
		role.MemberOf[i] = granted
	default:
		d.notify(sqlerr.New(sqlerr.SuccessfulCompletion, `role "%s" is already a member of role "%s"`, role.Name, d.Name(group)))
	}
	return nil
}

// RemoveMember ends a membership, or only its admin option.
func (d *Draft) RemoveMember(group, member RoleID, adminOnly bool) error {
	if err := d.checkAdmin(group); err != nil {
		return err
	}
	role := d.editRole(member)
	switch i := role.membership(group); {
	case i < 0:
		d.notify(sqlerr.New(sqlerr.Warning, `role "%s" is not a member of role "%s"`, role.Name, d.Name(group)))
	case adminOnly:
		role.MemberOf[i].Admin = false
	default:
		role.MemberOf = slices.Delete(role.MemberOf, i, i+1)
	}
	return nil
}

// EditSettings gives the settings of a role, or for Public those of every role, to be changed.
func (d *Draft) EditSettings(id RoleID) (*[]Setting, error) {
	switch err, superuser := d.checkNotPredefined(id), d.IsSuperuser(d.author.Current); {
	case err != nil:
		return nil, err
	case id == Public && superuser:
		return &d.editCommon().Settings, nil
	case id == Public:
		return nil, denied("must be superuser to alter settings globally")
	case d.IsSuperuser(id) && !superuser:
		return nil, denied("must be superuser to alter superusers")
	case id != d.author.Current && !d.managesRoles():
		return nil, denied("permission denied")
	}
	return &d.editRole(id).Settings, nil
}
