package vfs

import (
	"cmp"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
)

// Memory is a file system for tests, which can fail any call and can show what a loss of power
// would leave. Its zero value is empty and ready for use.
type Memory struct {
	// OpenFiles is what MaxOpenFiles gives, unless it is 0.
	OpenFiles int

	mu      sync.Mutex
	names   map[string]*inode
	durable map[string]*inode // the names as of each directory's last sync
	changes []nameChange      // what has happened to them since
	locked  map[string]bool
	fault   func(op, path string) error
	limit   int // of all files together, if it is not 0
}

// nameChange atomically removes one name and sets another. Either may be empty.
type nameChange struct {
	dir, removed, added string
	node                *inode
}

func (c nameChange) apply(names map[string]*inode) {
	delete(names, c.removed)
	if c.added != "" {
		names[c.added] = c.node
	}
}

// Inject has every later call ask fault whether to fail; nil ends that. The operations are mkdir,
// lock, list, syncdir, create, open, rename, remove, read, write, size, truncate and sync. Calls of
// fault do not overlap.
func (m *Memory) Inject(fault func(op, path string) error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fault = fault
}

// LeaveRoom has writes fail once they would take the files more than so many bytes past their present size.
func (m *Memory) LeaveRoom(bytes int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.limit = m.used() + bytes
}

func (m *Memory) used() (bytes int) {
	for _, node := range m.names {
		bytes += len(node.data)
	}
	return bytes
}

// FailCalls makes count calls fail with err, beginning with the nth from now.
func (m *Memory) FailCalls(n, count int, err error) {
	m.Inject(func(string, string) error {
		if n--; n <= 0 && -n < count {
			return err
		}
		return nil
	})
}

// Crash returns what a loss of power might leave: all that was synced, and a random part of the
// other changes to names and to sectors. With no source of randomness it keeps none of those.
func (m *Memory) Crash(random *rand.Rand) *Memory {
	m.mu.Lock()
	defer m.mu.Unlock()
	odds := 0
	if random != nil {
		odds = random.IntN(5)
	}
	survives := func() bool { return odds > 0 && random.IntN(4) < odds }
	names := map[string]*inode{}
	maps.Copy(names, m.durable)
	for _, change := range m.changes {
		if survives() {
			change.apply(names)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		names[name] = names[name].crash(survives)
	}
	return &Memory{names: names, durable: maps.Clone(names), locked: map[string]bool{}}
}

// call runs one operation under the lock, unless it is to fail.
func (m *Memory) call(op, path string, do func() error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.names == nil {
		m.names, m.durable, m.locked = map[string]*inode{}, map[string]*inode{}, map[string]bool{}
	}
	var err error
	if m.fault != nil {
		err = m.fault(op, path)
	}
	if err == nil {
		err = do()
	}
	if err != nil {
		return &fs.PathError{Op: op, Path: path, Err: err}
	}
	return nil
}

// callOn is call for an operation on a file that must exist.
func (m *Memory) callOn(op, path string, do func(*inode)) error {
	return m.call(op, path, func() error {
		if m.names[path] == nil {
			return fs.ErrNotExist
		}
		do(m.names[path])
		return nil
	})
}

func (m *Memory) change(c nameChange) {
	c.apply(m.names)
	m.changes = append(m.changes, c)
}

// MkdirAll implements FS. Every directory is taken to exist.
func (m *Memory) MkdirAll(dir string) error { return m.call("mkdir", dir, func() error { return nil }) }

// Lock implements FS.
func (m *Memory) Lock(dir string) (io.Closer, error) {
	return memoryLock{m, dir}, m.call("lock", dir, func() error {
		if m.locked[dir] {
			return inUse(dir)
		}
		m.locked[dir] = true
		return nil
	})
}

type memoryLock struct {
	fs  *Memory
	dir string
}

func (l memoryLock) Close() error {
	l.fs.mu.Lock()
	defer l.fs.mu.Unlock()
	delete(l.fs.locked, l.dir)
	return nil
}

// List implements FS.
func (m *Memory) List(dir string) (names []string, err error) {
	err = m.call("list", dir, func() error {
		for path := range m.names {
			if filepath.Dir(path) == filepath.Clean(dir) {
				names = append(names, filepath.Base(path))
			}
		}
		return nil
	})
	slices.Sort(names)
	return names, err
}

// SyncDir implements FS.
func (m *Memory) SyncDir(dir string) error {
	return m.call("syncdir", dir, func() error {
		var others []nameChange
		for _, change := range m.changes {
			if change.dir == filepath.Clean(dir) {
				change.apply(m.durable)
			} else {
				others = append(others, change)
			}
		}
		m.changes = others
		return nil
	})
}

// Space implements FS. The disk has a terabyte, unless LeaveRoom has been called.
func (m *Memory) Space(string) (free, size int64, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	size = cmp.Or(int64(m.limit), 1<<40)
	return max(size-int64(m.used()), 0), size, nil
}

// MaxOpenFiles implements FS.
func (m *Memory) MaxOpenFiles() int { return cmp.Or(m.OpenFiles, 1<<20) }

// Create implements FS.
func (m *Memory) Create(path string) (file File, err error) {
	err = m.call("create", path, func() error {
		if m.names[path] == nil {
			m.change(nameChange{dir: filepath.Dir(path), added: path, node: &inode{number: lastInode.Add(1)}})
		}
		m.names[path].change(edit{truncate: true})
		file = memoryFile{m, path, m.names[path]}
		return nil
	})
	return file, err
}

// Open implements FS.
func (m *Memory) Open(path string) (file File, err error) {
	err = m.callOn("open", path, func(node *inode) { file = memoryFile{m, path, node} })
	return file, err
}

// OpenDirect implements FS.
func (m *Memory) OpenDirect(path string) (File, error) { return m.Open(path) }

// Rename implements FS.
func (m *Memory) Rename(from, to string) error {
	return m.callOn("rename", from, func(node *inode) { m.change(nameChange{filepath.Dir(to), from, to, node}) })
}

// Remove implements FS.
func (m *Memory) Remove(path string) error {
	return m.callOn("remove", path, func(*inode) { m.change(nameChange{dir: filepath.Dir(path), removed: path}) })
}
