package pgwire

import (
	"cmp"
	"container/list"
	"context"
	"crypto/tls"
	"log/slog"
	"math"
	"net"
	"sync"

	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
)

var (
	errCrowdedOut = sqlerr.New(sqlerr.TooManyConnections, "too many clients are connecting at once")
	errClientLeft = sqlerr.New(sqlerr.ConnectionFailure, "connection to client lost")
)

// Registry gives each connection its process ID and cancel key, and is how anything else stops it.
type Registry interface {
	// Register adds a connection. From then on any goroutine may call cancel to interrupt its statement, or
	// terminate to end it, with the error for the client. Register fails if the server is shutting down.
	Register(cancel, terminate func(cause error)) (pid, secret int32, err error)
	Unregister(pid int32)
	// CancelRequest cancels a connection's statement if the secret is that connection's.
	CancelRequest(pid, secret int32)
}

// Config is what a Server needs.
type Config struct {
	Open     Opener
	Registry Registry
	// Challenge says what a client has to prove to log in under a name.
	Challenge   func(user string) Challenge
	Certificate *tls.Certificate // nil for no TLS
	Logger      *slog.Logger     // nil for none
	Memory      *memory.Budget   // nil for no limit
	// MaxNewcomers bounds the connections that have no session yet, unless it is 0. The oldest is closed
	// to make room for a new one, so that silent sockets cannot lock clients out.
	MaxNewcomers int
}

// Server serves connections, each on a goroutine of its own.
type Server struct {
	open         Opener
	registry     Registry
	challenge    func(user string) Challenge
	encryption   *encryption // nil for none
	logger       *slog.Logger
	memory       *memory.Budget
	maxNewcomers int

	closing context.Context // ends at Close
	close   context.CancelFunc

	mu        sync.Mutex
	newcomers list.List // of *conn, oldest first
}

// NewServer returns a server that has yet to be given a listener.
func NewServer(config Config) *Server {
	s := &Server{
		open: config.Open, challenge: config.Challenge, encryption: newEncryption(config.Certificate),
		registry: config.Registry, logger: config.Logger,
		memory: cmp.Or(config.Memory, memory.NewBudget(0)), maxNewcomers: cmp.Or(config.MaxNewcomers, math.MaxInt),
	}
	if s.logger == nil {
		s.logger = slog.New(slog.DiscardHandler)
	}
	s.closing, s.close = context.WithCancel(context.Background())
	return s
}

// Serve accepts connections until Close, or until the listener is closed, and then returns nil.
func (s *Server) Serve(listener net.Listener) error {
	greeter, err := s.newGreeter()
	if err != nil {
		return err
	}
	defer greeter.Close()
	defer context.AfterFunc(s.closing, func() { listener.Close() })()
	return greeter.Serve(&gate{Listener: listener, server: s})
}

// Close stops accepting connections. Those that are open go on until the Registry terminates them.
func (s *Server) Close() { s.close() }

// admit registers a new connection, and reports whether the Registry took it.
func (s *Server) admit(c *conn) bool {
	var err error
	if c.pid, c.secret, err = s.registry.Register(c.cancel, c.end); err != nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.newcomers.Len() >= s.maxNewcomers {
		s.newcomers.Remove(s.newcomers.Front()).(*conn).end(errCrowdedOut)
	}
	c.arrival = s.newcomers.PushBack(c)
	return true
}

// endStartup takes a connection off the list of those that have no session yet.
func (s *Server) endStartup(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.newcomers.Remove(c.arrival)
}

// release unregisters a connection that has closed. It may be called more than once.
func (s *Server) release(c *conn) {
	c.released.Do(func() {
		s.endStartup(c)
		s.registry.Unregister(c.pid)
	})
}
