package commitlog

import (
	"crypto/rand"
	"sync"
	"sync/atomic"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
)

const reserveName = "RESERVE"

// reserve is a file that holds back some space, because it takes space to free any.
//
// When the disk fills, half of it is let go, so that queries can store their results for the commits
// that got in. The other half is lent only to work that deletes files. No rows are taken until it is
// whole again. Its lock is taken last of all.
type reserve struct {
	files *files
	step  int64
	full  atomic.Bool

	mu           sync.Mutex
	wanted, held int64
	loans        int
}

var errStillFull = sqlerr.New(sqlerr.DiskFull, "the disk is full").WithHint("Check free disk space.")

// cover makes the reserve large enough for a manifest and a step of the journal.
func (r *reserve) cover(manifestSize int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.wanted = (2*int64(manifestSize)/r.step + 3) * r.step
	if r.held < r.wanted && !r.full.Load() {
		r.full.Store(sqlerr.Is(r.resize(r.wanted), sqlerr.DiskFull)) // after another error the next checkpoint tries again
	}
}

// noteFull takes the result of a write, which may have failed for want of space.
func (r *reserve) noteFull(err error) error {
	if isFull(err) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.full.Store(true)
		_ = r.resize(min(r.held, r.wanted/2)) // the write's own error says more
	}
	return err
}

func isFull(err error) bool { return err != nil && sqlerr.Is(err, sqlerr.DiskFull) }

// regain fails if the disk is still full. It asks for more than was let go, or it would always succeed.
func (r *reserve) regain() error {
	if !r.full.Load() {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case !r.full.Load():
		return nil
	case r.loans > 0:
		return errStillFull
	}
	if err := r.resize(r.wanted + r.step); err != nil {
		return err
	}
	r.full.Store(false)
	return r.resize(r.wanted)
}

// Freeing does some work that leads to the deletion of files. If the disk is too full for it, it is
// done once more, with all the space that has been held back.
func (l *Log) Freeing(work func() error) error {
	if err := work(); !isFull(err) {
		return err
	}
	l.reserve.lend(+1)
	defer l.reserve.lend(-1)
	return work()
}

func (r *reserve) lend(loans int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.full.Store(true)
	size := r.wanted / 2
	if r.loans += loans; r.loans > 0 {
		size = 0
	}
	_ = r.resize(size) // the work, or the next commit, meets the same error
}

// resize leaves the file as it was if it cannot grow. The caller holds mu.
func (r *reserve) resize(size int64) error {
	path := r.files.join(reserveName)
	file, err := r.files.fs.Open(path)
	if err != nil {
		file, err = r.files.fs.Create(path)
	}
	if err != nil {
		return vfs.Explain(err)
	}
	defer file.Close()
	if r.held, err = file.Size(); err == nil && size > r.held {
		noise := make([]byte, size-r.held)
		rand.Read(noise) // zeros take no space on a file system that compresses
		if _, err = file.WriteAt(noise, r.held); err != nil {
			_ = file.Truncate(r.held)
		}
	} else if err == nil {
		err = file.Truncate(size)
	}
	if err == nil {
		r.held = size
	}
	return vfs.Explain(err)
}
