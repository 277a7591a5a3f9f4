package session

import (
	"context"
	"time"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/function/builtin"
)

// functions is the session as SQL functions see it. It implements builtin.Session.
type functions struct{ session *Session }

func (functions) Version() string  { return "PostgreSQL " + serverVersion + " (aurora-sql)" }
func (functions) Database() string { return access.Database.Name }

func (f functions) Catalog() builtin.Catalog { return f.session.catalog() }

func (f functions) User() string {
	return f.session.policy().Name(f.session.settings.identity.Current)
}

func (f functions) SessionUser() string {
	return f.session.policy().Name(f.session.settings.identity.Session)
}

func (f functions) BackendPID() int32 { return f.session.pid }
func (f functions) Clock() int64      { return f.session.now() }

func (f functions) Setting(name string) (string, bool) { return f.session.setting(name) }

func (f functions) SetConfig(name, value string, local bool) (string, error) {
	err := f.session.set(name, value, local)
	value, _ = f.session.setting(name)
	return value, err
}

func (f functions) CancelBackend(pid int32) (bool, error) { return f.session.signal(cancelSignal, pid) }

func (f functions) TerminateBackend(pid int32) (bool, error) {
	return f.session.signal(terminateSignal, pid)
}

func (f functions) Sleep(d time.Duration) error {
	if err := f.session.client.Flush(); err != nil {
		return err
	}
	passed, stop := f.session.after(d)
	defer stop()
	select {
	case <-passed:
		return nil
	case <-f.session.statementCtx.Done():
		return context.Cause(f.session.statementCtx)
	}
}
