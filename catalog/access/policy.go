// Package access says who may do what: roles, their passwords and memberships, owners and privileges.
// The rules, SQLSTATEs and messages are those of PostgreSQL 15.
//
// A Policy is all of that at one moment, and is never changed. A Draft makes the next one, and refuses
// what its author has no right to do. The package knows objects only by their ids.
package access

import (
	"cmp"
	"maps"
	"slices"

	"aurora-sql/internal/base/sqlerr"
)

// RoleID is a role's OID. None is used twice.
type RoleID uint32

// The roles that every server has. Those that PostgreSQL has too are under its OIDs.
const (
	Public             RoleID = 0 // stands for everybody
	BootstrapSuperuser RoleID = 10
	ReadAllStats       RoleID = 3375
	SignalBackend      RoleID = 4200
	ReadServerFiles    RoleID = 4569
	WriteServerFiles   RoleID = 4570
	Checkpoint         RoleID = 4571
	ReadAllData        RoleID = 6181
	WriteAllData       RoleID = 6182
	ConnectOut         RoleID = 9000 // in the range that PostgreSQL leaves to others

	firstUserRole RoleID = 16384
)

// BootstrapSuperuserName is the name of the first superuser.
const BootstrapSuperuserName = "aurora"

// NoLimit is the ConnectionLimit of a role that has none.
const NoLimit = -1

// Role is a user or a group.
type Role struct {
	ID              RoleID       `json:"id"`
	Name            string       `json:"name"`
	Superuser       bool         `json:"superuser,omitempty"`
	CreateRole      bool         `json:"create_role,omitempty"`
	Login           bool         `json:"login,omitempty"`
	Inherit         bool         `json:"inherit,omitempty"`
	ConnectionLimit int          `json:"connection_limit"`
	Password        *Verifier    `json:"password,omitempty"`
	ValidUntil      *int64       `json:"valid_until,omitempty"` // a timestamp, after which the password is refused
	MemberOf        []Membership `json:"member_of,omitempty"`
	Settings        []Setting    `json:"settings,omitempty"`
}

// Membership makes a role a member of another.
type Membership struct {
	Group   RoleID `json:"group"`
	Grantor RoleID `json:"grantor"`
	Admin   bool   `json:"admin,omitempty"`
}

// Setting is the value that a run-time parameter takes at login.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Policy is the roles and privileges at one moment. Nothing that it returns may be changed.
type Policy struct {
	roles   map[RoleID]*Role
	objects objects
	common  *common
}

// common is the part of a policy that belongs to no role or object.
type common struct {
	NextRole RoleID    `json:"next_role"`
	Settings []Setting `json:"settings,omitempty"`
	Secret   []byte    `json:"secret,omitempty"` // salts the decoys of Challenge
}

// Initial is the policy of a new server.
var Initial = func() *Policy {
	p := &Policy{roles: map[RoleID]*Role{}, common: &common{NextRole: firstUserRole}}
	for id, name := range map[RoleID]string{
		BootstrapSuperuser: BootstrapSuperuserName, ReadAllStats: "pg_read_all_stats", SignalBackend: "pg_signal_backend",
		Checkpoint: "pg_checkpoint", ReadAllData: "pg_read_all_data", WriteAllData: "pg_write_all_data",
		ReadServerFiles: "pg_read_server_files", WriteServerFiles: "pg_write_server_files", ConnectOut: connectOutName,
	} {
		first := id == BootstrapSuperuser
		p.roles[id] = &Role{ID: id, Name: name, Superuser: first, CreateRole: first, Login: first, Inherit: true, ConnectionLimit: NoLimit}
	}
	return p
}()

// Role finds a role, or gives nil.
func (p *Policy) Role(id RoleID) *Role { return p.roles[id] }

// Roles lists the roles, oldest first.
func (p *Policy) Roles() []*Role {
	return slices.SortedFunc(maps.Values(p.roles), func(a, b *Role) int { return cmp.Compare(a.ID, b.ID) })
}

// Lookup finds a role by name.
func (p *Policy) Lookup(name string) (*Role, error) {
	for _, role := range p.roles {
		if role.Name == name {
			return role, nil
		}
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, `role "%s" does not exist`, name)
}

// Name is a role's name, or empty if it has been dropped.
func (p *Policy) Name(id RoleID) string {
	if role := p.roles[id]; role != nil {
		return role.Name
	}
	return ""
}

// Settings lists the settings of a role, or for Public those of every role.
func (p *Policy) Settings(id RoleID) []Setting {
	if id == Public {
		return p.common.Settings
	}
	return p.roles[id].Settings
}

// IsSuperuser reports whether a role passes every check.
func (p *Policy) IsSuperuser(id RoleID) bool {
	role := p.roles[id]
	return role != nil && role.Superuser
}

// IsMember reports whether a role may become another by SET ROLE.
func (p *Policy) IsMember(id, group RoleID) bool {
	return p.IsSuperuser(id) || slices.Contains(p.groups(id, false), group)
}

// HasRightsOf reports whether a role has the privileges of another without SET ROLE.
func (p *Policy) HasRightsOf(id, group RoleID) bool {
	return p.IsSuperuser(id) || slices.Contains(p.groups(id, true), group)
}

// IsAdmin reports whether a role may choose the members of another.
func (p *Policy) IsAdmin(id, group RoleID) bool {
	return p.IsSuperuser(id) || slices.ContainsFunc(p.groups(id, false), func(member RoleID) bool {
		return slices.ContainsFunc(p.roles[member].MemberOf, func(m Membership) bool { return m.Group == group && m.Admin })
	})
}

// groups lists a role and those that it is a member of, nearest first.
func (p *Policy) groups(id RoleID, inheritedOnly bool) []RoleID {
	if p.roles[id] == nil {
		return nil
	}
	found := []RoleID{id}
	for i := 0; i < len(found); i++ {
		role := p.roles[found[i]]
		for _, m := range role.MemberOf {
			if (role.Inherit || !inheritedOnly) && !slices.Contains(found, m.Group) {
				found = append(found, m.Group)
			}
		}
	}
	return found
}

// Identity is who a session is.
type Identity struct {
	Login   RoleID // who authenticated
	Session RoleID // session_user
	Current RoleID // current_user, whose privileges count
}

// As is the identity of a role that has just logged in.
func As(role RoleID) Identity { return Identity{role, role, role} }

// CheckIdentity checks that a session is still entitled to its identity. PostgreSQL checks that only at SET ROLE, but a session
// here may stay in one query for months.
func (p *Policy) CheckIdentity(who Identity) error {
	switch {
	case p.roles[who.Login] == nil || p.roles[who.Session] == nil || p.roles[who.Current] == nil:
		return denied("permission denied: the role of this session has been dropped")
	case who.Session != who.Login && !p.IsSuperuser(who.Login):
		return denied(`permission denied to act as role "%s"`, p.Name(who.Session)).WithHint("Run RESET SESSION AUTHORIZATION.")
	case who.Current != who.Session && !p.IsMember(who.Session, who.Current):
		return denied(`permission denied to act as role "%s"`, p.Name(who.Current)).WithHint("Run RESET ROLE.")
	}
	return nil
}

func denied(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InsufficientPrivilege, format, args...)
}

// Draft is a policy that one statement is changing. After an error it is good only for throwing away.
type Draft struct {
	*Policy
	author   Identity
	notify   func(*sqlerr.Error) // takes notices and warnings
	ownRoles bool                // the map of roles is no longer shared
}

// Edit starts a change.
func (p *Policy) Edit(author Identity, notify func(*sqlerr.Error)) *Draft {
	return &Draft{Policy: &Policy{p.roles, p.objects.fork(), p.common}, author: author, notify: notify}
}

// editRoles gives the map of roles, to be changed.
func (d *Draft) editRoles() map[RoleID]*Role {
	if !d.ownRoles {
		d.roles, d.ownRoles = maps.Clone(d.roles), true
	}
	return d.roles
}

// editRole replaces a role by a copy that may be changed.
func (d *Draft) editRole(id RoleID) *Role {
	role := *d.roles[id]
	role.MemberOf, role.Settings = slices.Clone(role.MemberOf), slices.Clone(role.Settings)
	d.editRoles()[id] = &role
	return &role
}

func (d *Draft) editCommon() *common {
	changed := *d.common
	changed.Settings = slices.Clone(changed.Settings)
	d.common = &changed
	return d.common
}
