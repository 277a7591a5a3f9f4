package session

import (
	"cmp"
	"net/netip"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/activity"
	"aurora-sql/internal/backend/ddl/roles"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/dump"
	"aurora-sql/internal/backend/session/frontend"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
)

// Login describes a client that has authenticated.
type Login struct {
	PID           int32          // from the registry
	Address       netip.AddrPort // the zero value if it is unknown
	ServerAddress netip.AddrPort // likewise
	Role          access.RoleID
	Trusted       bool              // it was asked for no password, and may name any database
	Parameters    map[string]string // user, database, options, and run-time parameters
}

// Open starts a client's session. It reports the parameters that clients track before it returns.
func Open(config Config, client frontend.Client, login Login) (*Session, error) {
	policy := config.Database.Policy()
	initial, err := initialSettings(policy, login, func(warning *sqlerr.Error) { client.Notify(frontend.Warning, warning) })
	if err != nil {
		return nil, err
	}
	status := activity.NewStatus(login.PID, login.Role, login.Address, datetime.FromTime(config.Clock.Now()))
	if err := config.Registry.LogIn(status, policy.Role(login.Role)); err != nil {
		return nil, err
	}
	if initial.Get(settings.ApplicationName) == dump.PgDumpApplication {
		for _, warning := range dump.PgDumpWarnings(config.Database.Catalog(), login.Role) {
			client.Notify(frontend.Warning, warning)
		}
	}
	return newSession(config, client, login, status, initial), nil
}

// OpenInternal starts a session for the server itself, as the first superuser. No attribute or setting of
// that role applies, so the session can repair any of them. It is not listed in pg_stat_activity.
func OpenInternal(config Config, client frontend.Client) *Session {
	return newSession(config, client, Login{}, &activity.Status{}, settings.Builtin(config.Database.Policy(), access.BootstrapSuperuser))
}

// CallerFor returns the identity, search path and time zone with which a role's sessions start.
func CallerFor(policy *access.Policy, role access.RoleID) (staging.Caller, error) {
	initial, err := initialSettings(policy, Login{Role: role, Trusted: true}, func(*sqlerr.Error) {})
	if err != nil {
		return staging.Caller{}, err
	}
	return transaction.CallerWith(initial), nil
}

func initialSettings(policy *access.Policy, login Login, warn func(*sqlerr.Error)) (*settings.Values, error) {
	if err := policy.CheckLogin(login.Role); err != nil {
		return nil, err
	}
	if !login.Trusted {
		if err := roles.CheckDatabaseName(cmp.Or(login.Parameters["database"], login.Parameters["user"])); err != nil {
			return nil, err
		}
	}
	return settings.ForRole(policy, login.Role, login.Parameters, warn)
}
