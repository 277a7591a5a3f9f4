package environment

import (
	"context"
	"net/netip"
	"time"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/function/builtin"
)

// functions implements builtin.Session, for SQL functions such as current_user and set_config.
type functions struct{ env *Env }

func (functions) Version() string  { return "PostgreSQL " + settings.ServerVersion + " (aurora-sql)" }
func (functions) Database() string { return access.Database.Name }

func (f functions) BackendPID() int32 { return f.env.PID() }
func (f functions) Clock() int64      { return f.env.Now() }

func (f functions) Catalog() builtin.Catalog {
	if f.QuotesAll() {
		return quotingCatalog{f.env.SystemCatalog()}
	}
	return f.env.SystemCatalog()
}

func (f functions) QuotesAll() bool { return f.env.session.Settings.Current().QuotesAll }

func (f functions) ExportSnapshot() (string, error) {
	return f.env.session.Transactions.ExportSnapshot()
}

func (f functions) Addresses() (client, server netip.AddrPort) {
	return f.env.session.ClientAddress, f.env.session.ServerAddress
}

func (f functions) RowIDs() builtin.RowIDs {
	return f.env.session.Transactions.Current().RowIDs(f.env.session.Memory)
}

func (f functions) identity() access.Identity { return f.env.session.Settings.Current().Identity }
func (f functions) policy() *access.Policy    { return f.env.session.Transactions.Policy() }

func (f functions) User() string        { return f.policy().Name(f.identity().Current) }
func (f functions) SessionUser() string { return f.policy().Name(f.identity().Session) }

func (f functions) Setting(name string) (string, bool) { return f.env.Setting(name) }

func (f functions) SetConfig(name, value string, local bool) (string, error) {
	err := f.env.Set(name, value, local)
	value, _ = f.env.Setting(name)
	return value, err
}

func (f functions) CancelBackend(pid int32) (bool, error) {
	return f.env.session.Registry.Cancel(f.policy(), f.identity().Current, pid)
}

func (f functions) TerminateBackend(pid int32) (bool, error) {
	return f.env.session.Registry.Terminate(f.policy(), f.identity().Current, pid)
}

func (f functions) Sleep(d time.Duration) error {
	if err := f.env.session.Client.Flush(); err != nil || d <= 0 {
		return err
	}
	passed := make(chan struct{})
	defer f.env.session.Clock.AfterFunc(d, func() { close(passed) })()
	select {
	case <-passed:
		return nil
	case <-f.env.ctx.Done():
		return context.Cause(f.env.ctx)
	}
}

// supervisor implements builtin.Supervisor, for the expressions that run outside any box.
type supervisor struct{ env *Env }

func (s supervisor) Poll() error { return context.Cause(s.env.ctx) }

func (s supervisor) Grow(bytes int) error {
	return s.env.session.Memory.Take(bytes, "the value of an expression")
}
