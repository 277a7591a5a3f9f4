package login

import (
	"aurora-sql/internal/access"
	"aurora-sql/internal/datetime"
	"aurora-sql/internal/sqlerr"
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
	pass := Pass{Role: trustedRole(policy, user)}
	if !d.trusts(policy) {
		pass.Role, pass.verifier = policy.Challenge(user, datetime.FromTime(d.Clock.Now()))
		if !pass.verifier.Matches(password) {
			return Pass{}, sqlerr.New(sqlerr.InvalidPassword, `password authentication failed for user "%s"`, user)
		}
	}
	return pass, policy.CheckLogin(pass.Role)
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

// trustedRole takes any unknown name for the first superuser's.
func trustedRole(policy *access.Policy, user string) access.RoleID {
	if role, err := policy.Lookup(user); err == nil {
		return role.ID
	}
	return access.Founder
}
