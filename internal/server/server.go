// Package server assembles a running server from its parts.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"

	"aurora-sql/internal/backend/activity"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/login"
	"aurora-sql/internal/backend/session"
	"aurora-sql/internal/backend/wire"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/editor/api"
	"aurora-sql/pgwire"
)

// DefaultMaxConnections is the usual limit on sessions.
const DefaultMaxConnections = 5000

// Config says where a server keeps its data and listens, and which file system and clock it uses.
type Config struct {
	DataDir        string
	Listen         string   // for SQL clients
	HTTP           string   // for the editor, the API, the health check and the metrics; empty for none
	HTTPHosts      []string // the names under which browsers reach that
	Init           Script
	Password       string           // for the first superuser; empty to leave it as it is
	Certificate    *tls.Certificate // nil for no TLS
	Memory         int64            // in bytes; 0 for no limit
	MaxConnections int              // 0 for DefaultMaxConnections
	Tuning         tuning.Options
	FS             vfs.FS
	Clock          clock.Clock
	Logger         *slog.Logger
}

// Server is a running server.
type Server struct {
	db       *database.Database
	registry *activity.Registry
	wire     *pgwire.Server
	listener net.Listener
	web      *webServer
	failed   chan error
}

// Start opens the data directory, runs the init script and begins to accept clients.
func Start(ctx context.Context, config Config) (*Server, error) {
	db, err := database.Open(config.FS, config.DataDir, memory.NewBudget(config.Memory), config.Clock, config.Logger, config.Tuning)
	if err != nil {
		return nil, err
	}
	s := &Server{db: db, failed: make(chan error, 2)}
	sockets := allotSockets(config)
	s.registry = activity.NewRegistry(sockets.sessions, db.Catalog)
	sessions := session.Config{Database: db, Registry: s.registry, Clock: config.Clock}
	auth := &login.Authenticator{Policy: db.Policy, Clock: config.Clock}
	s.wire = pgwire.NewServer(pgwire.Config{
		Open: wire.Opener(sessions), Challenge: wire.Challenger(auth), Registry: s.registry,
		Certificate: config.Certificate, Logger: config.Logger, Memory: db.Memory(), MaxNewcomers: sockets.newcomers,
	})
	if config.Password != "" {
		if err := db.SetPassword(config.Password); err != nil {
			return nil, errors.Join(err, db.Close())
		}
	}
	if err := config.Init.run(ctx, sessions, config.Logger); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	if s.listener, err = listen(config.Listen, db.Policy()); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	auth.Exposed = isExposed(s.listener)
	if config.HTTP != "" {
		if s.web, err = startWeb(config, api.Config{Sessions: sessions, Auth: auth}, sockets.http, s.failed); err != nil {
			return nil, errors.Join(err, s.listener.Close(), db.Close())
		}
	}
	go func() { s.failed <- s.wire.Serve(s.listener) }()
	return s, nil
}

// Addr is where SQL clients connect.
func (s *Server) Addr() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// HTTPAddr is where the HTTP routes are served, or nil.
func (s *Server) HTTPAddr() net.Addr {
	if s.web == nil {
		return nil
	}
	return s.web.address
}

// EditorURL is where a browser on this machine finds the editor, or empty.
func (s *Server) EditorURL() string {
	if s.web == nil {
		return ""
	}
	return s.web.url()
}

// Failed returns a channel that receives the error if the server stops accepting clients by itself.
func (s *Server) Failed() <-chan error { return s.failed }

// Shutdown ends all sessions and closes the data directory.
func (s *Server) Shutdown(ctx context.Context) error {
	s.wire.Close()
	err := s.registry.Shutdown(ctx) // before HTTP closes, so that the sessions of the API can say why they end
	var webErr error
	if s.web != nil {
		webErr = s.web.Close()
	}
	if err != nil {
		// A session still runs, so the log stays open. Nothing acknowledged depends on closing it.
		return errors.Join(webErr, err)
	}
	return errors.Join(webErr, s.db.Close())
}
