package vfs

import (
	"io"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
)

// sectorSize is the grain at which a crash tears writes. It is finer than any disk's, so that
// small writes tear too.
const sectorSize = 64

// lastInode numbers the files of all disks, so that a copy on another disk is another file.
var lastInode atomic.Int64

type inode struct {
	number  int64
	data    []byte
	durable []byte
	edits   []edit // what has happened to durable since the last sync
}

// edit writes data at an offset, or truncates there.
type edit struct {
	offset   int
	data     []byte
	truncate bool
}

func (e edit) apply(to []byte) []byte {
	if grown := e.offset + len(e.data) - len(to); grown > 0 {
		to = append(to, make([]byte, grown)...)
	}
	if e.truncate {
		return to[:e.offset]
	}
	copy(to[e.offset:], e.data)
	return to
}

func (n *inode) change(e edit) {
	n.data = e.apply(n.data)
	n.edits = append(n.edits, e)
}

func (n *inode) crash(survives func() bool) *inode {
	data := slices.Clone(n.durable)
	for _, e := range n.edits {
		if e.truncate && survives() {
			data = e.apply(data)
		}
		for len(e.data) > 0 {
			size := min(len(e.data), sectorSize-e.offset%sectorSize)
			if survives() {
				data = edit{offset: e.offset, data: e.data[:size]}.apply(data)
			}
			e.offset, e.data = e.offset+size, e.data[size:]
		}
	}
	return &inode{number: n.number, data: data, durable: slices.Clone(data)}
}

type memoryFile struct {
	fs   *Memory
	path string
	node *inode
}

func (f memoryFile) call(op string, do func()) error {
	return f.fs.call(op, f.path, func() error { do(); return nil })
}

func (f memoryFile) ReadAt(p []byte, offset int64) (n int, err error) {
	err = f.call("read", func() { n = copy(p, f.node.data[min(int(offset), len(f.node.data)):]) })
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

func (f memoryFile) WriteAt(p []byte, offset int64) (n int, err error) {
	err = f.fs.call("write", f.path, func() error {
		if growth := int(offset) + len(p) - len(f.node.data); f.fs.limit > 0 && growth > 0 && f.fs.used()+growth > f.fs.limit {
			return syscall.ENOSPC
		}
		f.node.change(edit{offset: int(offset), data: slices.Clone(p)})
		n = len(p)
		return nil
	})
	return n, err
}

func (f memoryFile) Size() (size int64, err error) {
	err = f.call("size", func() { size = int64(len(f.node.data)) })
	return size, err
}

func (f memoryFile) Identity() (string, error) { return strconv.FormatInt(f.node.number, 10), nil }

func (f memoryFile) Truncate(size int64) error {
	return f.call("truncate", func() { f.node.change(edit{offset: int(size), truncate: true}) })
}

// Sync behaves as Linux does: when it fails, the writes can still be read but never reach the disk.
func (f memoryFile) Sync() error {
	err := f.call("sync", func() {
		for _, e := range f.node.edits {
			f.node.durable = e.apply(f.node.durable)
		}
		f.node.edits = nil
	})
	if err != nil {
		f.fs.mu.Lock()
		defer f.fs.mu.Unlock()
		f.node.edits = slices.DeleteFunc(f.node.edits, func(e edit) bool { return !e.truncate })
	}
	return err
}

func (memoryFile) Close() error { return nil }
