// Package login decides who has to give a password, over SQL and over HTTP.
package login

import (
	"net/http"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/pgwire"
)

// BasicChallenge asks a client of HTTP for a name and a password.
const BasicChallenge = `Basic realm="aurora-sql", charset="UTF-8"`

// Door lets clients in.
type Door struct {
	Policy func() *access.Policy
	Clock  clock.Clock
	// Exposed says that the server listens beyond loopback. It then trusts nobody, even if the first
	// superuser's password is removed.
	Exposed bool
}

func (d *Door) trusts(policy *access.Policy) bool {
	return !d.Exposed && policy.Role(access.Founder).Password == nil
}

// Challenge says what a SQL client has to prove, and who it then is.
func (d *Door) Challenge(user string) pgwire.Challenge {
	policy := d.Policy()
	if !d.trusts(policy) {
		role, verifier := policy.Challenge(user, datetime.FromTime(d.Clock.Now()))
		return pgwire.Challenge{Role: uint32(role), Credentials: verifier.Credentials()}
	}
	role, err := trustedRole(policy, user)
	return pgwire.Challenge{Role: uint32(role), Refusal: err}
}

// Protect keeps an HTTP route for the roles that have the rights of a group, such as
// access.ReadAllStats. They give their names and passwords by basic authentication.
func (d *Door) Protect(group access.RoleID, route http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		policy := d.Policy()
		if d.trusts(policy) {
			route.ServeHTTP(w, r)
			return
		}
		user, password, given := r.BasicAuth()
		switch pass, err := d.Admit(user, password); {
		case !given || sqlerr.Is(err, sqlerr.InvalidPassword):
			w.Header().Set("WWW-Authenticate", BasicChallenge)
			http.Error(w, "password authentication failed", http.StatusUnauthorized)
		case err != nil || !policy.HasRightsOf(pass.Role, group):
			http.Error(w, "permission denied: the role must be able to log in, and be a member of "+policy.Name(group), http.StatusForbidden)
		default:
			route.ServeHTTP(w, r)
		}
	})
}
