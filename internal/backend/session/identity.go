package session

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/pgwire"
)

// These settings say who the session is. RESET ALL leaves them alone.
const (
	roleSetting          = "role"
	sessionAuthorization = "session_authorization"
	isSuperuser          = "is_superuser"
	noRole               = "none"
)

// logIn gives the settings with which an authenticated client starts: those of every role, then those
// of its own, then those that it asks for.
func logIn(policy *access.Policy, startup pgwire.Startup, warn func(*sqlerr.Error)) (settings, error) {
	role := access.RoleID(startup.Role)
	if err := policy.CheckLogin(role); err != nil {
		return settings{}, err
	}
	if !startup.Trusted {
		if err := database.CheckName(cmp.Or(startup.Parameters["database"], startup.Parameters["user"])); err != nil {
			return settings{}, err
		}
	}
	initial := initialSettings.as(access.As(role), noRole, policy)
	for _, setting := range slices.Concat(policy.Settings(access.Public), policy.Settings(role)) {
		if changed, err := initial.assign(setting.Name, setting.Value, policy); err != nil {
			warn(sqlerr.From(err)) // it was valid when it was stored
		} else {
			initial = changed
		}
	}
	return startupSettings(initial, startup.Parameters, policy)
}

// CallerFor is the identity, search path and time zone with which a role's sessions start.
func CallerFor(policy *access.Policy, role access.RoleID) (database.Caller, error) {
	initial, err := logIn(policy, pgwire.Startup{Role: uint32(role), Trusted: true}, func(*sqlerr.Error) {})
	return initial.caller(), err
}

func (s settings) caller() database.Caller {
	return database.Caller{Identity: s.identity, Path: s.path, Zone: s.zone, Style: s.style, LockTimeout: s.lockTimeout}
}

// assign is with, and also takes the settings that depend on the roles.
func (s settings) assign(name, value string, policy *access.Policy) (settings, error) {
	who, key := s.identity, strings.ToLower(name)
	if key != roleSetting && key != sessionAuthorization {
		return s.with(name, value)
	}
	if key == roleSetting && value == noRole {
		who.Current = who.Session
		return s.as(who, noRole, policy), nil
	}
	role, err := policy.Lookup(value)
	switch {
	case err != nil:
		return s, sqlerr.New(sqlerr.InvalidParameterValue, "%w", err)
	case key == roleSetting && !policy.IsMember(who.Session, role.ID):
		return s, sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied to set role "%s"`, value)
	case key == roleSetting:
		who.Current = role.ID
		return s.as(who, value, policy), nil
	case role.ID != who.Login && !policy.IsSuperuser(who.Login):
		return s, sqlerr.New(sqlerr.InsufficientPrivilege, `permission denied to set session authorization "%s"`, value)
	}
	who.Session, who.Current = role.ID, role.ID
	return s.as(who, noRole, policy), nil
}

// as returns the settings with another identity. role is how SHOW gives its SET ROLE.
func (s settings) as(who access.Identity, role string, policy *access.Policy) settings {
	changed := map[string]string{}
	maps.Copy(changed, s.changed)
	changed[roleSetting], changed[sessionAuthorization] = role, policy.Name(who.Session)
	changed[isSuperuser] = onOff(policy.IsSuperuser(who.Current))
	s.identity, s.changed = who, changed
	return s
}

// resetValue is what RESET gives a setting.
func (s *Session) resetValue(name string) string {
	if strings.EqualFold(name, sessionAuthorization) {
		return s.policy().Name(s.settings.identity.Login) // it may have been renamed
	}
	return s.defaults.get(name)
}

func (s *Session) resetAll() {
	reset := func(old settings) settings {
		return s.defaults.as(old.identity, old.get(roleSetting), s.policy())
	}
	s.restoreSettings(reset(s.settings), reset(s.lasting))
}

// roleSetting checks the SET or RESET of an ALTER ROLE. It gives what to store, which for RESET is nil.
func (s settings) roleSetting(set *pg.VariableSetStmt, policy *access.Policy) (_ *access.Setting, err error) {
	setting := &access.Setting{Name: set.Name}
	if p := findParameter(set.Name); p != nil {
		setting.Name = p.name
	}
	switch set.Kind {
	case pg.VariableSetKind_VAR_SET_VALUE:
		if setting.Value, err = settingText(set); err != nil {
			return nil, err
		}
	case pg.VariableSetKind_VAR_SET_CURRENT:
		setting.Value = s.get(set.Name)
	case pg.VariableSetKind_VAR_SET_MULTI:
		return nil, sqlerr.Unsupported("this form of SET")
	default:
		return nil, nil
	}
	_, err = s.assign(setting.Name, setting.Value, policy)
	return setting, err
}
