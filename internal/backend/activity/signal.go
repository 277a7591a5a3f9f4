package activity

import (
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
)

// signal is a way for one session to stop another, with the words for its errors.
type signal struct {
	send             func(client)
	verb, noun, done string
}

// Cancel implements pg_cancel_backend for a role. It reports whether the session exists.
func (r *Registry) Cancel(policy *access.Policy, by access.RoleID, pid int32) (bool, error) {
	return r.signal(signal{func(c client) { c.cancel(errCanceled) }, "cancel", "query", "canceled"}, policy, by, pid)
}

// Terminate implements pg_terminate_backend for a role. It reports whether the session exists, and does not wait for it to end.
func (r *Registry) Terminate(policy *access.Policy, by access.RoleID, pid int32) (bool, error) {
	return r.signal(signal{func(c client) { c.terminate(errTerminated) }, "terminate", "process", "terminated"}, policy, by, pid)
}

func (r *Registry) signal(sig signal, policy *access.Policy, by access.RoleID, pid int32) (bool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	session := r.sessions[pid]
	target, registered := r.clients[pid]
	switch {
	case session == nil || !registered:
		return false, nil
	case policy.IsSuperuser(session.backend.Role) && !policy.IsSuperuser(by):
		return false, sqlerr.New(sqlerr.InsufficientPrivilege, "must be a superuser to %s superuser %s", sig.verb, sig.noun)
	case !policy.HasRightsOf(by, session.backend.Role) && !policy.HasRightsOf(by, access.SignalBackend):
		return false, sqlerr.New(sqlerr.InsufficientPrivilege,
			"must be a member of the role whose %s is being %s or member of pg_signal_backend", sig.noun, sig.done)
	}
	sig.send(target)
	return true, nil
}
