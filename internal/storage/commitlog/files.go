package commitlog

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"path/filepath"
	"sync"

	"aurora-sql/internal/base/vfs"
)

const (
	segmentSuffix = ".seg"
	bulkSuffix    = ".bulk"
)

// MaxOpenFiles is how many segments and bulk files a log keeps open. Only files with I/O in progress can exceed it.
func MaxOpenFiles(fs vfs.FS) int { return min(2048, fs.MaxOpenFiles()/4) }

// fileID names a segment, by its offset in its stream, or a bulk file, by its number.
type fileID struct {
	stream   uint64
	number   int64
	bulk     bool
	revision int64 // of a segment that has been rewritten
}

func (id fileID) name() string {
	suffix := segmentSuffix
	if id.bulk {
		suffix = bulkSuffix
	} else if id.revision != 0 {
		suffix = fmt.Sprintf("-%d%s", id.revision, segmentSuffix)
	}
	return fmt.Sprintf("%d-%d%s", id.stream, id.number, suffix)
}

// files caches the open segments and bulk files. A handle is held only during a call, so an idle stream or reader needs
// no descriptor, and the space of a removed file is freed at once.
type files struct {
	fs     vfs.FS
	dir    string
	cache  *pageCache
	logger *slog.Logger
	// format is that of the directory. Only Txn.Upgrade changes it, before the log is shared.
	format int
	// recovering tells create to keep the contents of an existing file, which may hold the only copy of a commit.
	recovering bool
	undeleted  sync.Map // the keys are the names of the files that could not be deleted

	mu             sync.Mutex
	open           map[fileID]*handle
	closed         bool
	pins           int      // the number of backups in progress
	pendingRemoval []fileID // files to remove when no backup is in progress
}

type handle struct {
	vfs.File
	users int // the calls under way, and one more while it is in files.open
}

func (h *handle) release() {
	if h.users--; h.users == 0 {
		h.Close()
	}
}

func (f *files) join(name string) string { return filepath.Join(f.dir, name) }

func (f *files) path(id fileID) string { return f.join(id.name()) }

// create makes a file with nothing but its header.
func (f *files) create(id fileID) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return errClosed
	}
	f.evictHandle(id)
	f.undeleted.Delete(id.name())
	var file vfs.File
	err := fs.ErrNotExist
	if f.recovering {
		file, err = f.fs.Open(f.path(id))
	}
	if errors.Is(err, fs.ErrNotExist) {
		file, err = f.fs.Create(f.path(id))
	}
	if err != nil {
		return err
	}
	if _, err := file.WriteAt(fileHeader(f.format), 0); err != nil {
		file.Close()
		if !f.recovering {
			f.delete(id.name())
		}
		return err
	}
	f.cacheHandle(id, file)
	return nil
}

func (f *files) read(id fileID, dst []byte, offset int64) error {
	return f.with(id, func(file vfs.File) error {
		n, err := file.ReadAt(dst, offset)
		if errors.Is(err, io.EOF) {
			return damaged(f.path(id), offset+int64(n))
		}
		return err
	})
}

func (f *files) write(id fileID, data []byte, offset int64) error {
	return f.with(id, func(file vfs.File) error {
		_, err := file.WriteAt(data, offset)
		return err
	})
}

func (f *files) with(id fileID, use func(vfs.File) error) error {
	h, err := f.acquire(id)
	if err != nil {
		return err
	}
	err = use(h.File)
	f.mu.Lock()
	defer f.mu.Unlock()
	h.release()
	return err
}

func (f *files) acquire(id fileID) (*handle, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil, errClosed
	}
	h := f.open[id]
	if h == nil {
		file, err := f.openChecked(f.path(id))
		if err != nil {
			return nil, err
		}
		h = f.cacheHandle(id, file)
	}
	h.users++
	return h, nil
}

func (f *files) openChecked(path string) (vfs.File, error) {
	file, err := f.fs.Open(path)
	if err != nil {
		return nil, err
	}
	header := make([]byte, fileHeaderSize)
	n, err := file.ReadAt(header, 0)
	if err == nil || errors.Is(err, io.EOF) {
		err = checkFileHeader(path, header[:n])
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// cacheHandle adds an open file to the cache. If that is full it evicts at random, which unlike LRU still does well
// when slightly too many files are used in turn.
func (f *files) cacheHandle(id fileID, file vfs.File) *handle {
	limit := MaxOpenFiles(f.fs)
	for other := range f.open {
		if len(f.open) < limit {
			break
		}
		f.evictHandle(other)
	}
	f.open[id] = &handle{File: file, users: 1}
	return f.open[id]
}

func (f *files) evictHandle(id fileID) {
	if h := f.open[id]; h != nil {
		delete(f.open, id)
		h.release()
	}
}

// removeUnpinned removes files as soon as no backup is in progress.
func (f *files) removeUnpinned(ids ...fileID) {
	f.mu.Lock()
	if f.pendingRemoval, ids = append(f.pendingRemoval, ids...), nil; f.pins == 0 {
		f.pendingRemoval, ids = nil, f.pendingRemoval
	}
	f.mu.Unlock()
	f.remove(ids...)
}

func (f *files) pin() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pins++
}

func (f *files) unpin() {
	f.mu.Lock()
	f.pins--
	f.mu.Unlock()
	f.removeUnpinned()
}

// remove deletes files that nothing refers to. Any that it fails to delete are removed at the next start.
func (f *files) remove(ids ...fileID) {
	for _, id := range ids {
		f.mu.Lock()
		closed := f.closed
		f.mu.Unlock()
		if closed {
			return
		}
		f.delete(id.name())
		f.cache.evict(id)
		f.mu.Lock()
		f.evictHandle(id)
		f.mu.Unlock()
	}
}

// delete removes one file. A failure is only logged, since it merely wastes space until the next start or Purge.
func (f *files) delete(name string) {
	if err := f.fs.Remove(f.join(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.undeleted.Store(name, nil)
		f.logger.Warn("cannot delete a file that is no longer needed", "error", err)
	}
}

func (f *files) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	for id := range f.open {
		f.evictHandle(id)
	}
}
