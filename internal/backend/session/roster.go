package session

import (
	"sync"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/base/sqlerr"
)

// reservedConnections is how many sessions beyond the limit superusers may have.
const reservedConnections = 5

// Roster knows as whom each session has logged in, and what it is doing.
type Roster struct {
	Limit int // on the number of sessions

	statistics statistics

	mu      sync.Mutex
	logins  map[int32]*activity // by PID
	refused int64
}

// join adds a session, if its role may have another.
func (r *Roster) join(session *activity, role *access.Role) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.logins) >= r.Limit && (!role.Superuser || len(r.logins) >= r.Limit+reservedConnections) {
		r.refused++
		return sqlerr.New(sqlerr.TooManyConnections, "sorry, too many clients already").
			WithHint("Close some connections, or raise --max-connections.")
	}
	if role.ConnectionLimit != access.NoLimit && !role.Superuser {
		others := 0
		for _, login := range r.logins {
			if login.Role == role.ID {
				others++
			}
		}
		if others >= role.ConnectionLimit {
			r.refused++
			return sqlerr.New(sqlerr.TooManyConnections, `too many connections for role "%s"`, role.Name)
		}
	}
	if r.logins == nil {
		r.logins = map[int32]*activity{}
	}
	r.logins[session.PID] = session
	r.statistics.sessions.Add(1)
	return nil
}

// Count gives the number of sessions, and of the logins that have been refused as too many.
func (r *Roster) Count() (sessions int, refused int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.logins), r.refused
}

func (r *Roster) leave(pid int32) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.logins, pid)
}

func (r *Roster) login(pid int32) (role access.RoleID, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if session := r.logins[pid]; session != nil {
		return session.Role, true
	}
	return 0, false
}

func (r *Roster) backends() (list []pgcatalog.Backend) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, session := range r.logins {
		list = append(list, session.read())
	}
	return list
}

// signal is a way to stop another session, with the words of its refusals.
type signal struct {
	send             func(Backends, int32) bool
	verb, noun, done string
}

var (
	cancelSignal    = signal{Backends.Cancel, "cancel", "query", "canceled"}
	terminateSignal = signal{Backends.Terminate, "terminate", "process", "terminated"}
)

// signal reports whether there was such a session.
func (s *Session) signal(sig signal, pid int32) (bool, error) {
	policy, role := s.policy(), s.settings.identity.Current
	switch other, ok := s.Roster.login(pid); {
	case !ok:
		return false, nil
	case policy.IsSuperuser(other) && !policy.IsSuperuser(role):
		return false, sqlerr.New(sqlerr.InsufficientPrivilege, "must be a superuser to %s superuser %s", sig.verb, sig.noun)
	case !policy.HasRightsOf(role, other) && !policy.HasRightsOf(role, access.SignalBackend):
		return false, sqlerr.New(sqlerr.InsufficientPrivilege,
			"must be a member of the role whose %s is being %s or member of pg_signal_backend", sig.noun, sig.done)
	}
	return sig.send(s.Backends, pid), nil
}
