package commitlog

import (
	"crypto/rand"
	"sync"
	"sync/atomic"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/base/vfs"
)

const reserveName = "RESERVE"

// diskReserve is a ballast file that holds back disk space, because freeing space takes some.
//
// When the disk fills, half of the reserve is released, so that queries can store their results for the commits that
// got in. The other half is released only for work that deletes files. No rows are accepted until the reserve is whole
// again. Its lock comes last in the lock order.
type diskReserve struct {
	files *files
	step  int64
	full  atomic.Bool

	mu           sync.Mutex
	wanted, held int64
	borrowers    int
}

var errStillFull = sqlerr.New(sqlerr.DiskFull, "the disk is full").WithHint("Check free disk space.")

// growFor makes the reserve large enough for a manifest of the given size and one extension of the journal.
func (r *diskReserve) growFor(manifestSize int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.wanted = (2*int64(manifestSize)/r.step + 3) * r.step
	if r.held < r.wanted && !r.full.Load() {
		r.full.Store(sqlerr.Is(r.resize(r.wanted), sqlerr.DiskFull)) // after another error the next checkpoint tries again
	}
}

// noteFull releases half of the reserve if err says that the disk is full. It returns err.
func (r *diskReserve) noteFull(err error) error {
	if isFull(err) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.full.Store(true)
		_ = r.resize(min(r.held, r.wanted/2)) // the write's own error says more
	}
	return err
}

func isFull(err error) bool { return err != nil && sqlerr.Is(err, sqlerr.DiskFull) }

// refill restores the reserve, and fails if the disk is still full. It asks for more space than was released, or it
// would always succeed.
func (r *diskReserve) refill() error {
	if !r.full.Load() {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case !r.full.Load():
		return nil
	case r.borrowers > 0:
		return errStillFull
	}
	if err := r.resize(r.wanted + r.step); err != nil {
		return err
	}
	r.full.Store(false)
	return r.resize(r.wanted)
}

// WithDiskReserve runs work that leads to the deletion of files. If the disk is too full for it, it releases the whole
// reserve and runs it once more.
func (l *Log) WithDiskReserve(work func() error) error {
	if err := work(); !isFull(err) {
		return err
	}
	l.reserve.addBorrowers(+1)
	defer l.reserve.addBorrowers(-1)
	return work()
}

func (r *diskReserve) addBorrowers(delta int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.full.Store(true)
	size := r.wanted / 2
	if r.borrowers += delta; r.borrowers > 0 {
		size = 0
	}
	_ = r.resize(size) // the work, or the next commit, meets the same error
}

// resize sets the size of the file, and leaves it unchanged if it cannot grow. The caller holds r.mu.
func (r *diskReserve) resize(size int64) error {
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
