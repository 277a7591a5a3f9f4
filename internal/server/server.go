// Package server assembles a running server from its parts.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"aurora-sql/internal/clock"
	"aurora-sql/internal/database"
	"aurora-sql/internal/session"
	"aurora-sql/internal/vfs"
	"aurora-sql/pgwire"
)

// Config says where a server keeps its data and listens, and what it takes for the world outside.
type Config struct {
	DataDir string
	Listen  string // for SQL clients
	HTTP    string // for the health check; empty for none
	Init    Script
	FS      vfs.FS
	Clock   clock.Clock
	Logger  *slog.Logger
}

// Server is a running server.
type Server struct {
	db       *database.Database
	wire     *pgwire.Server
	listener net.Listener
	web      *web
	failed   chan error
}

// Start opens the data directory, runs the init script and begins to accept clients.
func Start(ctx context.Context, config Config) (*Server, error) {
	db, err := database.Open(config.FS, config.DataDir, config.Clock, config.Logger)
	if err != nil {
		return nil, err
	}
	s := &Server{db: db, failed: make(chan error, 2)}
	sessions := session.Config{Database: db, Clock: config.Clock}
	s.wire = pgwire.NewServer(pgwire.Config{
		Logger: config.Logger,
		Open: func(client pgwire.Client, startup pgwire.Startup) (pgwire.Session, error) {
			return session.Open(sessions, client, startup)
		},
	})
	sessions.Backends = s.wire
	if err := config.Init.run(ctx, sessions, config.Logger); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	if s.listener, err = listenOnLoopback(config.Listen); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	if config.HTTP != "" {
		if s.web, err = startWeb(config.HTTP, s.failed); err != nil {
			return nil, errors.Join(err, s.listener.Close(), db.Close())
		}
	}
	go func() { s.failed <- s.wire.Serve(s.listener) }()
	return s, nil
}

// listenOnLoopback refuses other addresses, because the server asks nobody for a password.
func listenOnLoopback(address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", address, err)
	}
	if !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("refusing to listen on %s: the server has no passwords, so it listens on loopback only", address)
	}
	return net.ListenTCP("tcp", resolved)
}

// Addr is where SQL clients connect.
func (s *Server) Addr() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// Failed receives if the server stops accepting clients by itself.
func (s *Server) Failed() <-chan error { return s.failed }

// Shutdown ends all sessions and closes the data directory.
func (s *Server) Shutdown(ctx context.Context) error {
	var webErr error
	if s.web != nil {
		webErr = s.web.Close()
	}
	if err := s.wire.Shutdown(ctx); err != nil {
		// A session still runs, so the log stays open. Nothing acknowledged depends on closing it.
		return errors.Join(webErr, err)
	}
	return errors.Join(webErr, s.db.Close())
}
