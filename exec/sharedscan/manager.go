// Package sharedscan reads a stream once for the many queries that follow it.
//
// A Scan is a task of the scheduler. In each turn it decodes a batch of trains, and dispatches that to the
// subscribers that it concerns: those with a row of their Key in it, or with a Mark that it reaches. The others
// sleep, and cost nothing. A query's results, and their positions, are the same whether or not it subscribes.
//
// A Scan waits for no subscriber. One that falls behind is detached, reads the log by itself, and subscribes
// again when it has caught up.
//
// Locks are taken in the order Scan.reading, Scan.mu, Subscriber.mu. A query may hold its own lock while it takes
// any of them. The Scan never takes a query's lock: it only calls the methods of Consumer that do not block.
package sharedscan

import (
	"log/slog"
	"sync"
	"sync/atomic"

	"aurora-sql/exec/backpressure"
	"aurora-sql/exec/schedule"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/storage/commitlog"
)

const (
	// minFollowers is how many live scans a stream has before they share. For fewer, the extra turn would
	// cost more delay than it saves work.
	minFollowers = 8
	// maxBatchBytes is large so that, when the subscribers cannot keep up, each has several commits to work on
	// while its boxes are in the processor's cache.
	maxBatchBytes = 16 << 20
	// batchesBehind is how many full batches a subscriber may have yet to read, and batchesInAll how many all scans may hold.
	batchesBehind, batchesInAll = 3, 8
)

// Config is what the shared scans of a database need.
type Config struct {
	Log          *commitlog.Log
	Scheduler    *schedule.Scheduler
	Backpressure *backpressure.Controller
	Logger       *slog.Logger
	Mode         tuning.Mode
	MemoryLimit  int64 // all batches together take at most a sixteenth of it
}

// Manager has one Scan for each stream that some query follows. Any goroutine may use it.
type Manager struct {
	config     Config
	batchBytes int64        // the most that a scan reads in a turn
	heldBytes  atomic.Int64 // the size of the batches that subscribers hold

	mu    sync.Mutex
	scans map[*stream.Stream]*Scan
}

// NewManager makes a manager with no scans.
func NewManager(config Config) *Manager {
	return &Manager{config: config, batchBytes: min(maxBatchBytes, config.MemoryLimit/16/batchesInAll), scans: map[*stream.Stream]*Scan{}}
}

// Follow counts one more live scan of a stream, until Unfollow, and gives the shared scan to which it may subscribe.
func (m *Manager) Follow(s *stream.Stream) *Scan {
	m.mu.Lock()
	defer m.mu.Unlock()
	scan := m.scans[s]
	if scan == nil {
		scan = &Scan{manager: m, stream: s}
		scan.task.Run = scan.turn
		scan.throttle = m.config.Backpressure.NewThrottle(stream.Inputs{{Stream: s}}.UpstreamIDs, scan.turns.Subscribe)
		m.scans[s] = scan
	}
	scan.followers.Add(1)
	return scan
}

// Unfollow undoes one Follow. The follower must have ended its subscription.
func (s *Scan) Unfollow() {
	s.manager.mu.Lock()
	defer s.manager.mu.Unlock()
	if s.followers.Add(-1) == 0 {
		delete(s.manager.scans, s.stream)
	}
}

// IsWorthSharing reports whether the stream's followers should subscribe.
func (s *Scan) IsWorthSharing() bool {
	mode := s.manager.config.Mode
	return mode == tuning.Always || mode == tuning.WhenItPays && s.followers.Load() >= minFollowers
}
