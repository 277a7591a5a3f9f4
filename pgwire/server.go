package pgwire

import (
	"cmp"
	"container/list"
	"context"
	"crypto/subtle"
	"crypto/tls"
	"log/slog"
	"math"
	"net"
	"sync"

	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
)

var (
	errCanceled   = sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to user request")
	errTerminated = sqlerr.New(sqlerr.AdminShutdown, "terminating connection due to administrator command")
	errCrowdedOut = sqlerr.New(sqlerr.TooManyConnections, "too many clients are connecting at once")
	errClientLeft = sqlerr.New(sqlerr.ConnectionFailure, "connection to client lost")
)

// Config is what a Server needs.
type Config struct {
	Open Opener
	// Challenge says what a client has to prove to log in under a name.
	Challenge   func(user string) Challenge
	Certificate *tls.Certificate // nil for no TLS
	Logger      *slog.Logger     // nil for none
	Memory      *memory.Budget   // nil for no limit
	// MaxNewcomers bounds the connections that have no session yet, unless it is 0. The oldest gives way
	// to a new one, so that sockets which stay silent keep nobody out.
	MaxNewcomers int
}

// Server serves connections, each on a goroutine of its own.
type Server struct {
	open         Opener
	challenge    func(user string) Challenge
	encryption   *encryption // nil for none
	logger       *slog.Logger
	memory       *memory.Budget
	maxNewcomers int

	closing   context.Context // ends at Shutdown
	close     context.CancelFunc
	connected sync.WaitGroup

	mu        sync.Mutex
	conns     map[int32]*conn
	guests    map[int32]context.CancelCauseFunc
	newcomers list.List // of *conn, oldest first
	lastPID   int32
}

// NewServer returns a server that has yet to be given a listener.
func NewServer(config Config) *Server {
	s := &Server{
		open: config.Open, challenge: config.Challenge, encryption: newEncryption(config.Certificate),
		logger: config.Logger, conns: map[int32]*conn{}, guests: map[int32]context.CancelCauseFunc{},
		memory: cmp.Or(config.Memory, memory.NewBudget(0)), maxNewcomers: cmp.Or(config.MaxNewcomers, math.MaxInt),
	}
	if s.logger == nil {
		s.logger = slog.New(slog.DiscardHandler)
	}
	s.closing, s.close = context.WithCancel(context.Background())
	return s
}

// Serve accepts connections until Shutdown, or until the listener is closed, and then returns nil.
func (s *Server) Serve(listener net.Listener) error {
	greeter, err := s.newGreeter()
	if err != nil {
		return err
	}
	defer greeter.Close()
	defer context.AfterFunc(s.closing, func() { listener.Close() })()
	return greeter.Serve(&gate{Listener: listener, server: s})
}

// Shutdown stops accepting, terminates every connection, and waits until their sessions have
// closed or the context ends.
func (s *Server) Shutdown(ctx context.Context) error {
	s.mu.Lock()
	s.close()
	for _, c := range s.conns {
		c.end(errTerminated)
	}
	s.mu.Unlock()

	done := make(chan struct{})
	go func() {
		s.connected.Wait()
		close(done)
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Cancel cancels what a connection is running, if anything. It reports whether there is such a
// connection.
func (s *Server) Cancel(pid int32) bool {
	c := s.lookup(pid)
	if c != nil {
		c.cancel()
	}
	return c != nil || s.stopGuest(pid, errCanceled)
}

// Terminate ends a connection, without waiting. It reports whether there was such a connection.
func (s *Server) Terminate(pid int32) bool {
	c := s.lookup(pid)
	if c != nil {
		c.end(errTerminated)
	}
	return c != nil || s.stopGuest(pid, errTerminated)
}

func (s *Server) cancelRequest(_ context.Context, pid, secret int32) error {
	if c := s.lookup(pid); c != nil && subtle.ConstantTimeEq(c.secret, secret) == 1 {
		c.cancel()
	}
	return nil
}

func (s *Server) lookup(pid int32) *conn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conns[pid]
}

// admit gives a connection its PID, unless the server is shutting down.
func (s *Server) admit(c *conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing.Err() != nil {
		return false
	}
	c.pid = s.freePID()
	if s.newcomers.Len() >= s.maxNewcomers {
		s.newcomers.Remove(s.newcomers.Front()).(*conn).end(errCrowdedOut)
	}
	s.conns[c.pid], c.arrival = c, s.newcomers.PushBack(c)
	s.connected.Add(1)
	return true
}

// welcome is told of a connection whose session has opened.
func (s *Server) welcome(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.newcomers.Remove(c.arrival)
}

func (s *Server) release(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conns[c.pid] == c {
		delete(s.conns, c.pid)
		s.newcomers.Remove(c.arrival)
		s.connected.Done()
	}
}
