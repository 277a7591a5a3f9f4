package login

import (
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
)

// ErrEnded says that a client has to log in again.
var ErrEnded = sqlerr.New(sqlerr.InvalidAuthorization, "the session has ended").WithHint("Log in again.")

// Pass is what a client of HTTP has for having logged in. It is good for as long as the same log-in would succeed.
type Pass struct {
	Role     access.RoleID
	verifier *access.Verifier // that its password matched, or nil if it was asked for none
}

// Trusted says that the client was asked for no password.
func (p Pass) Trusted() bool { return p.verifier == nil }

// Anonymous is the pass of a client that gives no name, which only a server without passwords has.
func (d *Door) Anonymous() (Pass, error) {
	if !d.trusts(d.Policy()) {
		return Pass{}, sqlerr.New(sqlerr.InvalidAuthorization, "not logged in").WithHint("Log in, or use basic authentication.")
	}
	return d.Admit(access.FounderName, "")
}

// Admit checks a name and a plain password.
func (d *Door) Admit(user, password string) (Pass, error) {
	policy := d.Policy()
	if d.trusts(policy) {
		role, err := trustedRole(policy, user)
		if err != nil {
			return Pass{}, err
		}
		return Pass{Role: role}, policy.CheckLogin(role)
	}
	role, verifier := policy.Challenge(user, datetime.FromTime(d.Clock.Now()))
	if !verifier.Matches(password) {
		return Pass{}, sqlerr.New(sqlerr.InvalidPassword, `password authentication failed for user "%s"`, user)
	}
	return Pass{role, verifier}, policy.CheckLogin(role)
}

// Honours reports whether a pass is still good.
func (d *Door) Honours(pass Pass) bool {
	policy := d.Policy()
	if policy.CheckLogin(pass.Role) != nil {
		return false
	}
	if pass.Trusted() {
		return d.trusts(policy)
	}
	role := policy.Role(pass.Role)
	return role.Password == pass.verifier && (role.ValidUntil == nil || *role.ValidUntil >= datetime.FromTime(d.Clock.Now()))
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
			WithHint(`Name a role that does, such as "%s".`, access.FounderName)
	}
	return access.Founder, nil
}
