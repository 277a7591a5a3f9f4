package access

import (
	"math/bits"
	"slices"
	"strings"

	"aurora-sql/internal/base/sqlerr"
)

// Privileges is a set of privileges. The bits are stored, and are PostgreSQL's.
type Privileges uint16

// The privileges. Some permit what the server does not have, and are only recorded.
const (
	Insert Privileges = 1 << iota
	Select
	Update
	Delete
	Truncate
	References
	Trigger
	Execute
	Usage
	Create
	Temporary
	Connect
)

var privilegeNames = []string{
	"insert", "select", "update", "delete", "truncate", "references", "trigger", "execute", "usage", "create", "temporary", "connect",
}

func (p Privileges) count() int { return bits.OnesCount16(uint16(p)) }

// Class is a sort of object. The values are stored.
type Class string

// The classes.
const (
	DatabaseClass   Class = "database"
	SchemaClass     Class = "schema"
	RelationClass   Class = "relation"
	SequenceClass   Class = "sequence"
	SecretClass     Class = "secret"
	SystemViewClass Class = "system view"
	// These two hold the privileges that a role's new relations start with, which are the sum of both.
	DefaultsClass       Class = "defaults"
	SchemaDefaultsClass Class = "schema defaults"
	// These two do the same for sequences.
	SequenceDefaultsClass       Class = "sequence defaults"
	SchemaSequenceDefaultsClass Class = "schema sequence defaults"
)

// isCreated is true of the classes whose objects users create, own and drop.
func (c Class) isCreated() bool {
	return c == RelationClass || c == SequenceClass || c == SecretClass || c == SchemaClass
}

// IsOfSequences is true of sequences, and of the default privileges for them.
func (c Class) IsOfSequences() bool {
	return c == SequenceClass || c == SequenceDefaultsClass || c == SchemaSequenceDefaultsClass
}

// All is what ALL PRIVILEGES means for a class.
func (c Class) All() Privileges {
	switch c {
	case DatabaseClass:
		return Create | Temporary | Connect
	case SchemaClass:
		return Usage | Create
	case SecretClass:
		return Usage
	case SequenceClass, SequenceDefaultsClass, SchemaSequenceDefaultsClass:
		return Usage | Select | Update
	}
	return Insert | Select | Update | Delete | Truncate | References | Trigger
}

// Name is that of a single privilege, in lower case.
func (p Privileges) Name() string { return privilegeNames[bits.TrailingZeros16(uint16(p))] }

// PrivilegeNamed finds a privilege by its lower-case name, or gives none.
func PrivilegeNamed(name string) Privileges {
	if name == "temp" {
		return Temporary
	}
	if bit := slices.Index(privilegeNames, name); bit >= 0 {
		return 1 << bit
	}
	return 0
}

// Privilege finds a privilege of the class by its lower-case name.
func (c Class) Privilege(name string) (Privileges, error) {
	privilege := PrivilegeNamed(name)
	if privilege == 0 {
		return 0, sqlerr.New(sqlerr.SyntaxError, `unrecognized privilege type "%s"`, name)
	}
	if c.All()&privilege == 0 {
		return 0, sqlerr.New(sqlerr.InvalidGrantOperation, "invalid privilege type %s for %s", strings.ToUpper(privilege.Name()), c)
	}
	return privilege, nil
}

// Object is something that has an owner and privileges. It has an id or a name.
type Object struct {
	Class Class  `json:"class"`
	ID    uint64 `json:"id,omitempty"`
	Name  string `json:"name,omitempty"`
	// Schema is the id of the schema that default privileges are for, if they are not for all.
	Schema uint64 `json:"schema,omitempty"`
}

// Target is an object, with the words that messages use for it.
type Target struct {
	Object
	Noun, Label string
}

// Database is the only one.
var Database = Target{Object{Class: DatabaseClass, Name: "aurora"}, "database", "aurora"}

// PublicSchemaID is the id of the schema public that a server starts with. The OID that goes with it wraps around to
// PostgreSQL's 2200.
const PublicSchemaID = 1<<32 - 16384 + 2200

// BuiltInSchemas stands for pg_catalog and the like, which every role may use.
var BuiltInSchemas = Object{Class: SchemaClass}

// SystemView is a view that describes the server, by its qualified name.
func SystemView(name string) Target {
	return Target{Object{Class: SystemViewClass, Name: name}, "view", name}
}

// Denied is the error for a missing privilege.
func (t Target) Denied() *sqlerr.Error { return denied("permission denied for %s %s", t.Noun, t.Label) }

// Grant is what one role has given another: PostgreSQL's aclitem.
type Grant struct {
	Grantee    RoleID     `json:"grantee"`
	Grantor    RoleID     `json:"grantor"`
	Privileges Privileges `json:"privileges"`
	Options    Privileges `json:"options,omitempty"` // those that the grantee may pass on
}

// Permissions are an object's owner and grants.
type Permissions struct {
	Object Object  `json:"object"`
	Owner  RoleID  `json:"owner"`
	Grants []Grant `json:"grants"`
}

// Permissions gives those of an object.
func (p *Policy) Permissions(object Object) *Permissions {
	if changed := p.objects.get(object); changed != nil {
		return changed
	}
	return initialPermissions(object)
}

func initialPermissions(object Object) *Permissions {
	owner, public := BootstrapSuperuser, Privileges(0)
	switch object.Class {
	case DatabaseClass:
		public = Connect | Temporary
	case SchemaClass:
		if object.ID == PublicSchemaID || object == BuiltInSchemas {
			public = Usage
		}
	case SystemViewClass:
		public = Select
	case DefaultsClass, SequenceDefaultsClass:
		owner = RoleID(object.ID)
	case SchemaDefaultsClass, SchemaSequenceDefaultsClass:
		return &Permissions{Object: object, Owner: RoleID(object.ID)}
	}
	initial := &Permissions{Object: object, Owner: owner}
	initial.add(Grant{Grantee: owner, Grantor: owner, Privileges: object.Class.All()})
	initial.add(Grant{Grantee: Public, Grantor: owner, Privileges: public})
	return initial
}

// Held gives the privileges that a role has on an object, directly or by membership, and those that it may grant.
func (p *Policy) Held(role RoleID, object Object) (privileges, options Privileges) {
	all := object.Class.All()
	if p.IsSuperuser(role) {
		return all, all
	}
	groups := p.groups(role, true)
	privileges, options = p.Permissions(object).heldBy(groups...)
	if object.Class == SecretClass { // a secret is not data
		return privileges, options
	}
	if slices.Contains(groups, ReadAllData) {
		privileges |= Select | Usage
	}
	if slices.Contains(groups, WriteAllData) {
		privileges |= Insert | Update | Delete | Usage
	}
	return privileges & all, options
}

func (p *Permissions) heldBy(roles ...RoleID) (privileges, options Privileges) {
	if slices.Contains(roles, p.Owner) {
		options = p.Object.Class.All()
	}
	for _, grant := range p.Grants {
		if grant.Grantee == Public || slices.Contains(roles, grant.Grantee) {
			privileges, options = privileges|grant.Privileges, options|grant.Options
		}
	}
	return privileges, options
}

// Has reports whether a role has all of some privileges.
func (p *Policy) Has(role RoleID, object Object, wanted Privileges) bool {
	held, _ := p.Held(role, object)
	return held&wanted == wanted
}

// Check fails unless a role has all of some privileges.
func (p *Policy) Check(role RoleID, target Target, wanted Privileges) error {
	if !p.Has(role, target.Object, wanted) {
		return target.Denied()
	}
	return nil
}

// Owns reports whether a role has the rights of an object's owner.
func (p *Policy) Owns(role RoleID, object Object) bool {
	return p.HasRightsOf(role, p.Permissions(object).Owner)
}

// CheckOwner fails unless a role has the rights of an object's owner.
func (p *Policy) CheckOwner(role RoleID, target Target) error {
	if !p.Owns(role, target.Object) {
		return denied("must be owner of %s %s", target.Noun, target.Label)
	}
	return nil
}
