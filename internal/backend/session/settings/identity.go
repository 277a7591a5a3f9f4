package settings

import (
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
)

// These parameters say which role the session acts as. RESET ALL leaves them alone.
const (
	roleSetting          = "role"
	sessionAuthorization = "session_authorization"
	isSuperuser          = "is_superuser"
)

// noRole is the value of role while no SET ROLE is in force.
const noRole = "none"

// assignIdentity carries out SET ROLE or SET SESSION AUTHORIZATION.
func (v *Values) assignIdentity(key, value string, policy *access.Policy) (*Values, error) {
	who := v.Identity
	if key == roleSetting && value == noRole {
		who.Current = who.Session
		return v.as(who, noRole, policy), nil
	}
	role, err := policy.Lookup(value)
	switch {
	case err != nil:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "%w", err)
	case key == roleSetting && !policy.IsMember(who.Session, role.ID):
		return nil, sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied to set role "%s"`, value)
	case key == roleSetting:
		who.Current = role.ID
		return v.as(who, value, policy), nil
	case role.ID != who.Login && !policy.IsSuperuser(who.Login):
		return nil, sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied to set session authorization "%s"`, value)
	}
	who.Session, who.Current = role.ID, role.ID
	return v.as(who, noRole, policy), nil
}

// as returns the values with another identity. role is what SHOW role is to print.
func (v *Values) as(who access.Identity, role string, policy *access.Policy) *Values {
	next := v.clone()
	next.Identity = who
	next.changed[roleSetting], next.changed[sessionAuthorization] = role, policy.Name(who.Session)
	next.changed[isSuperuser] = onOff(policy.IsSuperuser(who.Current))
	return next
}
