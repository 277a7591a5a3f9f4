package api

import (
	"context"
	"maps"
	"net"
	"net/netip"

	"aurora-sql/internal/backend/login"
	"aurora-sql/internal/backend/session"
	"aurora-sql/pgwire"
)

// applicationName is how pg_stat_activity shows a session of the API, unless it says otherwise.
const applicationName = "aurora-sql api"

// work is done in a session. Its context ends if the client leaves, is stopped by another session or
// by a shutdown, or is no longer logged in.
type work func(ctx context.Context, opened *session.Session, pid int32) error

func (s *service) inSession(ctx context.Context, r *request, client pgwire.Client, settings map[string]string, do work) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if r.ticket != nil {
		defer context.AfterFunc(r.ticket.Life, func() { stop(login.ErrEnded) })()
	}
	defer s.watch(stop, func() error {
		if !s.Door.Honours(r.pass) {
			return login.ErrEnded
		}
		return nil
	})()

	startup := pgwire.Startup{Role: uint32(r.pass.Role), Trusted: true, Parameters: map[string]string{"application_name": applicationName}}
	maps.Copy(startup.Parameters, settings)
	if address, err := netip.ParseAddrPort(r.RemoteAddr); err == nil {
		startup.Address = net.TCPAddrFromAddrPort(address)
	}
	return s.Wire.Host(ctx, func(ctx context.Context, pid int32) error {
		startup.PID = pid
		opened, err := session.Open(s.Sessions, client, startup)
		if err != nil {
			return err
		}
		defer opened.Close()
		return do(ctx, opened, pid)
	})
}

// watch stops something once a check fails, now or after any DDL.
func (s *service) watch(stop context.CancelCauseFunc, check func() error) (unwatch func()) {
	verify := func() {
		if err := check(); err != nil {
			stop(err)
		}
	}
	defer verify()
	return s.db.Watch(verify)
}
