package commitlog

import (
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/datetime"
)

// Stamp is a place in the log.
type Stamp struct {
	Position int64 `json:"position"` // of the commit, from 1
	Time     int64 `json:"time"`     // of the commit, as a timestamp; it never goes back
	Seq      int   `json:"seq"`      // orders the trains of one commit, across streams
}

// limits are sizes in bytes. None is part of the format; tests shrink them.
type limits struct {
	inline  int   // a transaction with this much for a stream writes a bulk file
	write   int   // this much is gathered for one write to a file
	page    int   // a bulk file is written, and cached, in parts of this size
	backlog int   // with this much unsynced, every commit waits
	journal int64 // a journal file this long is left for the other
	segment int64 // a segment this long, with its bulk files, is left for a new one
}

var defaultLimits = limits{inline: 1 << 20, write: 256 << 10, page: 1 << 20, backlog: 2 << 20, journal: 8 << 20, segment: 32 << 20}

// Log is an open data directory. Its locks are taken in the order checkpointing, mu, Stream.mu.
type Log struct {
	clock  clock.Clock
	logger *slog.Logger
	limits limits
	files  *files
	lock   io.Closer

	head         atomic.Pointer[Stamp]
	acknowledged atomic.Int64 // the newest position whose Commit did not wait for the disk
	lastBulk     atomic.Int64
	streams      sync.Map // of *Stream by id; changed under mu
	background   sync.WaitGroup
	reserve      reserve
	gaps         []gap                           // only recovery changes them
	holds        atomic.Pointer[retention.Holds] // changed under mu

	checkpointFailures atomic.Int64

	checkpointing sync.Mutex
	garbage       []fileID // trimmed, but still in the manifest

	mu                sync.Mutex
	flushed           sync.Cond
	metadata          map[string][]byte
	journal           journal
	staged            []*commit // those in the frame that the journal is gathering
	last              Stamp     // the newest commit, durable or not
	lastChange        int64     // the position of the newest that defines or drops a stream
	next              *Txn      // the transaction that has reserved the next position, or nil
	checkpointed      int64     // the manifest's position
	flushing          bool
	flusherRuns       bool
	checkpointerRuns  bool
	checkpointerFails bool // its last try did, and has been logged
	closed            bool
	failure           error // once set, nothing more is made durable
}

// Head is the stamp of the newest durable commit.
func (l *Log) Head() Stamp { return *l.head.Load() }

// Barrier is Head, once that covers every commit that has been acknowledged.
func (l *Log) Barrier() (Stamp, error) {
	if position := l.acknowledged.Load(); position > l.Head().Position {
		l.mu.Lock()
		defer l.mu.Unlock()
		if err := l.await(position); err != nil {
			return Stamp{}, err
		}
	}
	return l.Head(), nil
}

// Health says why the log takes no writes, if it does not: it has stopped for good, or the disk is still full.
func (l *Log) Health() error {
	l.mu.Lock()
	err := l.failure
	l.mu.Unlock()
	if err != nil {
		return err
	}
	return l.reserve.regain() // nobody may be writing to a server that is known to be full
}

// Stream finds a stream whose definition has been committed, or returns nil.
func (l *Log) Stream(id uint64) *Stream {
	found, _ := l.streams.Load(id)
	s, _ := found.(*Stream)
	return s
}

// Close finishes the commits under way and makes a checkpoint, so that the next Open has nothing
// to redo. Closing again does nothing.
func (l *Log) Close() error {
	l.mu.Lock()
	if l.closed {
		l.mu.Unlock()
		return nil
	}
	l.closed = true
	err := l.await(l.last.Position)
	l.mu.Unlock()
	l.background.Wait()

	l.checkpointing.Lock()
	defer l.checkpointing.Unlock()
	if err == nil {
		err = l.checkpoint()
	}
	if err == nil {
		err = vfs.Explain(l.journal.empty())
	}
	l.mu.Lock()
	l.failure = errClosed
	l.mu.Unlock()
	return errors.Join(err, l.release())
}

func (l *Log) release() error {
	l.journal.close()
	l.files.close()
	return l.lock.Close()
}

func (l *Log) now() int64 { return datetime.FromTime(l.clock.Now()) }

// fail stops the log for good. After a failed sync the system may have dropped the data and would
// report the next sync as a success, so only recovery can tell what is on disk. The caller holds
// l.mu.
func (l *Log) fail(err error) {
	if l.failure == nil {
		l.failure = sqlerr.From(vfs.Explain(err)).
			WithHint("No more writes are taken until the server is restarted. Check the disk first.")
		l.logger.Error("the log takes no more writes until the server is restarted", "error", err)
	}
}

// synced takes the result of a sync that must not be tried again.
func (l *Log) synced(err error) error {
	if err == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fail(err)
	return l.failure
}

func (l *Log) syncDir() error { return l.synced(l.files.fs.SyncDir(l.files.dir)) }
