// Package login decides who has to give a password, over SQL and over HTTP.
package login

import (
	"net/http"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
)

// BasicChallenge asks a client of HTTP for a name and a password.
const BasicChallenge = `Basic realm="aurora-sql", charset="UTF-8"`

// Authenticator decides who a client is.
type Authenticator struct {
	Policy func() *access.Policy
	Clock  clock.Clock
	// Exposed says that the server listens beyond loopback. It then trusts nobody, even if the first
	// superuser's password is removed.
	Exposed bool
}

func (a *Authenticator) trusts(policy *access.Policy) bool {
	return !a.Exposed && policy.Role(access.BootstrapSuperuser).Password == nil
}

// Challenge returns the role that a SQL client will have, and the verifier that its password must match.
// The verifier is nil if the client is trusted. An error means that it cannot log in at all.
func (a *Authenticator) Challenge(user string) (access.RoleID, *access.Verifier, error) {
	policy := a.Policy()
	if !a.trusts(policy) {
		role, verifier := policy.Challenge(user, datetime.FromTime(a.Clock.Now()))
		return role, verifier, nil
	}
	role, err := trustedRole(policy, user)
	return role, nil, err
}

// Protect restricts an HTTP route to the roles that have the rights of a group, such as
// access.ReadAllStats. They give their names and passwords by basic authentication.
func (a *Authenticator) Protect(group access.RoleID, route http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		policy := a.Policy()
		if a.trusts(policy) {
			route.ServeHTTP(w, r)
			return
		}
		user, password, given := r.BasicAuth()
		switch credential, err := a.Authenticate(user, password); {
		case !given || sqlerr.Is(err, sqlerr.InvalidPassword):
			w.Header().Set("WWW-Authenticate", BasicChallenge)
			http.Error(w, "password authentication failed", http.StatusUnauthorized)
		case err != nil || !policy.HasRightsOf(credential.Role, group):
			http.Error(w, "permission denied: the role must be able to log in, and be a member of "+policy.Name(group), http.StatusForbidden)
		default:
			route.ServeHTTP(w, r)
		}
	})
}
