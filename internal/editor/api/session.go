package api

import (
	"context"
	"maps"
	"net/netip"

	"aurora-sql/internal/backend/login"
	"aurora-sql/internal/backend/session"
	"aurora-sql/internal/backend/session/frontend"
)

// applicationName is how pg_stat_activity shows a session of the API, unless it says otherwise.
const applicationName = "aurora-sql api"

// work is done in a session. Its context ends if the client leaves, is stopped by another session or
// by a shutdown, or is no longer logged in.
type work func(ctx context.Context, opened *session.Session, pid int32) error

func (s *service) inSession(ctx context.Context, r *request, client frontend.Client, settings map[string]string, do work) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if r.ticket != nil {
		defer context.AfterFunc(r.ticket.Life, func() { stop(login.ErrEnded) })()
	}
	defer s.watch(stop, func() error {
		if !s.Auth.Accepts(r.credential) {
			return login.ErrEnded
		}
		return nil
	})()

	as := session.Login{Role: r.credential.Role, Trusted: true, Parameters: map[string]string{"application_name": applicationName}}
	maps.Copy(as.Parameters, settings)
	as.Address, _ = netip.ParseAddrPort(r.RemoteAddr) // the zero value is shown as NULL
	return s.Sessions.Registry.Run(ctx, func(ctx context.Context, pid int32) error {
		as.PID = pid
		opened, err := session.Open(s.Sessions, client, as)
		if err != nil {
			return err
		}
		defer opened.Close()
		return do(ctx, opened, pid)
	})
}

// watch calls stop as soon as a check fails. It checks now, and after each commit of DDL.
func (s *service) watch(stop context.CancelCauseFunc, check func() error) (unwatch func()) {
	verify := func() {
		if err := check(); err != nil {
			stop(err)
		}
	}
	defer verify()
	return s.db.Watch(verify)
}
