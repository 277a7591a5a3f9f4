package activity

import (
	"cmp"
	"slices"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/base/sqlerr"
)

// reservedConnections is how many sessions beyond the limit superusers may have.
const reservedConnections = 5

// LogIn counts a client as a session of a role, unless the server or the role has too many.
func (r *Registry) LogIn(session *Status, role *access.Role) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.checkLimits(role); err != nil {
		r.refused++
		return err
	}
	r.sessions[session.backend.PID] = session
	r.statistics.sessions.Add(1)
	return nil
}

func (r *Registry) checkLimits(role *access.Role) error {
	if open := len(r.sessions); open >= r.maxSessions && (!role.Superuser || open >= r.maxSessions+reservedConnections) {
		return sqlerr.New(sqlerr.TooManyConnections, "sorry, too many clients already").
			WithHint("Close some connections, or raise --max-connections.")
	}
	if role.ConnectionLimit == access.NoLimit || role.Superuser {
		return nil
	}
	others := 0
	for _, session := range r.sessions {
		if session.backend.Role == role.ID {
			others++
		}
	}
	if others >= role.ConnectionLimit {
		return sqlerr.New(sqlerr.TooManyConnections, `too many connections for role "%s"`, role.Name)
	}
	return nil
}

// LogOut ends a session. Its client stays registered.
func (r *Registry) LogOut(session *Status) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.sessions, session.backend.PID)
}

// MaxSessions returns the limit on sessions.
func (r *Registry) MaxSessions() int { return r.maxSessions }

// Count returns the number of sessions, and of the logins that a limit has refused.
func (r *Registry) Count() (sessions int, refused int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.sessions), r.refused
}

// Backends returns the rows of pg_stat_activity, in order of process ID.
func (r *Registry) Backends() (list []pgcatalog.Backend) {
	r.mu.Lock()
	for _, session := range r.sessions {
		list = append(list, session.read())
	}
	r.mu.Unlock()
	slices.SortFunc(list, func(a, b pgcatalog.Backend) int { return cmp.Compare(a.PID, b.PID) })
	return list
}
