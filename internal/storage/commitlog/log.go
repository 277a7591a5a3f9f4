package commitlog

import (
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/tidwall/btree"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/datetime"
)

// Stamp identifies a train in the log: its commit, and its order within that commit.
type Stamp struct {
	Position int64 `json:"position"` // of the commit, from 1
	Time     int64 `json:"time"`     // of the commit, as a timestamp; it never goes back
	Seq      int   `json:"seq"`      // orders the trains of one commit, across streams
}

// limits are sizes in bytes. None is part of the format; tests shrink them.
type limits struct {
	inline  int   // a transaction with this much for one stream writes a bulk file
	write   int   // this much is gathered for one write to a file
	page    int   // a bulk file is written, and cached, in parts of this size
	backlog int   // with this much unsynced, every commit waits
	journal int64 // at this size the journal switches to its other file
	segment int64 // at this size, bulk files included, a stream starts a new segment
}

var defaultLimits = limits{inline: 1 << 20, write: 256 << 10, page: 1 << 20, backlog: 2 << 20, journal: 8 << 20, segment: 32 << 20}

// Log is an open data directory. Its locks are taken in the order rewriting, checkpointing, mu, Stream.mu.
type Log struct {
	clock  clock.Clock
	logger *slog.Logger
	limits limits
	files  *files
	lock   io.Closer

	head         atomic.Pointer[Stamp]
	acknowledged atomic.Int64 // the position of the newest asynchronous commit
	lastBulk     atomic.Int64
	streams      sync.Map // of *Stream by id; changed under mu
	background   sync.WaitGroup
	reserve      diskReserve
	gaps         []gap                           // between timelines; only recovery changes them
	holds        atomic.Pointer[retention.Holds] // changed under mu

	checkpointFailures atomic.Int64

	rewriting     sync.Mutex // held by Stream.Rewrite and Purge
	checkpointing sync.Mutex
	garbage       []fileID // files that are trimmed or rewritten, but still in the manifest

	mu                  sync.Mutex
	flushed             sync.Cond
	metadata            btree.Map[string, []byte]
	journal             journal
	staged              []*commit // the commits in the journal's pending frame
	last                Stamp     // the newest commit, durable or not
	lastChange          int64     // the position of the newest commit that defines or drops a stream
	reservedBy          *Txn      // the transaction that has reserved the next position, or nil
	checkpointed        int64     // the manifest's position
	flushing            bool
	flusherRunning      bool
	checkpointerRunning bool
	checkpointerFailing bool // the last background checkpoint failed, and that has been logged
	closed              bool
	failure             error // once set, nothing more is made durable
}

// Head is the stamp of the newest durable commit.
func (l *Log) Head() Stamp { return *l.head.Load() }

// Barrier waits until every acknowledged commit is durable, and returns Head.
func (l *Log) Barrier() (Stamp, error) {
	if position := l.acknowledged.Load(); position > l.Head().Position {
		l.mu.Lock()
		defer l.mu.Unlock()
		if err := l.awaitDurable(position); err != nil {
			return Stamp{}, err
		}
	}
	return l.Head(), nil
}

// Health returns an error if the log takes no writes: it has failed for good, or the disk is still full.
func (l *Log) Health() error {
	l.mu.Lock()
	err := l.failure
	l.mu.Unlock()
	if err != nil {
		return err
	}
	return l.reserve.refill() // no commit may come to retry this, since clients avoid a server that is full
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
	err := l.awaitDurable(l.last.Position)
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

// checkSync stops the log if a sync has failed, since a sync cannot safely be retried.
func (l *Log) checkSync(err error) error {
	if err == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fail(err)
	return l.failure
}

func (l *Log) syncDir() error { return l.checkSync(l.files.fs.SyncDir(l.files.dir)) }
