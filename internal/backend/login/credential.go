package login

import (
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
)

// ErrEnded says that a client has to log in again.
var ErrEnded = sqlerr.New(sqlerr.InvalidAuthorization, "the session has ended").WithHint("Log in again.")

// Credential shows that an HTTP client has logged in. It is valid for as long as the same login would succeed.
type Credential struct {
	Role     access.RoleID
	verifier *access.Verifier // that its password matched, or nil if it was asked for none
}

// Trusted says that the client was asked for no password.
func (c Credential) Trusted() bool { return c.verifier == nil }

// Anonymous logs in a client that gives no name. Only a server without passwords allows that.
func (a *Authenticator) Anonymous() (Credential, error) {
	if !a.trusts(a.Policy()) {
		return Credential{}, sqlerr.New(sqlerr.InvalidAuthorization, "not logged in").WithHint("Log in, or use basic authentication.")
	}
	return a.Authenticate(access.BootstrapSuperuserName, "")
}

// Authenticate checks a name and a plain password.
func (a *Authenticator) Authenticate(user, password string) (Credential, error) {
	policy := a.Policy()
	if a.trusts(policy) {
		role, err := trustedRole(policy, user)
		if err != nil {
			return Credential{}, err
		}
		return Credential{Role: role}, policy.CheckLogin(role)
	}
	role, verifier := policy.Challenge(user, datetime.FromTime(a.Clock.Now()))
	if !verifier.Matches(password) {
		return Credential{}, sqlerr.New(sqlerr.InvalidPassword, `password authentication failed for user "%s"`, user)
	}
	return Credential{role, verifier}, policy.CheckLogin(role)
}

// Accepts reports whether a credential is still valid.
func (a *Authenticator) Accepts(credential Credential) bool {
	policy := a.Policy()
	if policy.CheckLogin(credential.Role) != nil {
		return false
	}
	if credential.Trusted() {
		return a.trusts(policy)
	}
	role := policy.Role(credential.Role)
	return role.Password == credential.verifier && (role.ValidUntil == nil || *role.ValidUntil >= datetime.FromTime(a.Clock.Now()))
}

// trustedRole finds the role of a client that is asked for no password. On a new server any name stands
// for the first superuser, so that a bare psql connects. Once there are other roles, an unknown name may
// be a misspelled or dropped one of theirs, which must not gain every right.
func trustedRole(policy *access.Policy, user string) (access.RoleID, error) {
	if role, err := policy.Lookup(user); err == nil {
		return role.ID, nil
	}
	if policy.HasUserRoles() {
		return access.Public, sqlerr.New(sqlerr.InvalidAuthorization, `role "%s" does not exist`, user).
			WithHint(`Name a role that does, such as "%s".`, access.BootstrapSuperuserName)
	}
	return access.BootstrapSuperuser, nil
}
