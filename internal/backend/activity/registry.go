// Package activity keeps track of all the server's clients, whichever protocol they speak.
//
// The Registry gives each client a process ID and a cancel key, enforces the limits on connections, and
// delivers cancellation, termination and shutdown. It also holds what pg_stat_activity and the other
// statistics views show.
package activity

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/binary"
	"math"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
)

var (
	errCanceled   = sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to user request")
	errTerminated = sqlerr.New(sqlerr.AdminShutdown, "terminating connection due to administrator command")
)

// Registry is the clients of one server. A client is registered when it connects, and counts as a session
// from when it logs in. It is safe for concurrent use.
type Registry struct {
	maxSessions int
	statistics  Statistics
	registered  sync.WaitGroup

	mu           sync.Mutex
	clients      map[int32]client
	sessions     map[int32]*Status
	lastPID      int32
	refused      int64
	shuttingDown bool
}

// client is the means to stop a registered client.
type client struct {
	secret            int32
	cancel, terminate func(cause error)
}

// NewRegistry returns a registry that allows maxSessions sessions. committed returns the current catalog,
// from which the statistics learn that a table has been dropped.
func NewRegistry(maxSessions int, committed func() *catalog.Snapshot) *Registry {
	return &Registry{
		maxSessions: maxSessions, statistics: Statistics{committed: committed},
		clients: map[int32]client{}, sessions: map[int32]*Status{},
	}
}

// Statistics returns the counters of all sessions.
func (r *Registry) Statistics() *Statistics { return &r.statistics }

// Register adds a client, and returns its process ID and cancel key. It fails once Shutdown has begun.
//
// cancel interrupts the client's statement, and terminate ends its session. They are called from other
// goroutines, with the error for the client, and must neither block nor call the registry.
func (r *Registry) Register(cancel, terminate func(cause error)) (pid, secret int32, err error) {
	var random [4]byte
	_, _ = rand.Read(random[:]) // never fails
	secret = int32(binary.BigEndian.Uint32(random[:]))

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shuttingDown {
		return 0, 0, errTerminated
	}
	for taken := true; taken; _, taken = r.clients[r.lastPID] {
		r.lastPID = r.lastPID%math.MaxInt32 + 1
	}
	r.clients[r.lastPID] = client{secret, cancel, terminate}
	r.registered.Add(1)
	return r.lastPID, secret, nil
}

// Unregister removes a client whose session, if it had one, has closed.
func (r *Registry) Unregister(pid int32) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.clients, pid)
	r.registered.Done()
}

// Run registers a client that lives for one piece of work, such as an HTTP request. Cancellation,
// termination and shutdown all end the work's context, whose cause is the error for the client.
func (r *Registry) Run(ctx context.Context, work func(ctx context.Context, pid int32) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	pid, _, err := r.Register(stop, stop)
	if err != nil {
		return err
	}
	defer r.Unregister(pid)
	return work(ctx, pid)
}

// CancelRequest cancels a client's statement if secret is that client's cancel key.
func (r *Registry) CancelRequest(pid, secret int32) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c, ok := r.clients[pid]; ok && subtle.ConstantTimeEq(c.secret, secret) == 1 {
		c.cancel(errCanceled)
	}
}

// Shutdown refuses new clients, terminates the others, and waits until they are unregistered or the context ends.
func (r *Registry) Shutdown(ctx context.Context) error {
	r.mu.Lock()
	r.shuttingDown = true
	for _, c := range r.clients {
		c.terminate(errTerminated)
	}
	r.mu.Unlock()

	done := make(chan struct{})
	go func() {
		r.registered.Wait()
		close(done)
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
