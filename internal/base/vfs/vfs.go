// Package vfs is the server's only way to the disk, so that tests can replace it with one that
// fails and crashes.
//
// It promises no more than POSIX does: a file's contents are durable once the file is synced, and
// its name, or the loss of its name, once its directory is.
package vfs

import (
	"io"
	"unsafe"
)

// FS is a file system. A missing file is reported as [io/fs.ErrNotExist], a full disk as
// [syscall.ENOSPC].
type FS interface {
	// MkdirAll durably makes a directory and any parents that it lacks.
	MkdirAll(dir string) error
	// Lock claims a directory until the result is closed or the process ends.
	Lock(dir string) (io.Closer, error)
	// List gives the names in a directory, sorted.
	List(dir string) ([]string, error)
	SyncDir(dir string) error
	// Space gives the bytes that can still be written to a directory's disk, and the size of that disk.
	Space(dir string) (free, size int64, err error)
	// MaxOpenFiles is how many files and sockets the process may have open at once.
	MaxOpenFiles() int

	// Create makes a file, or empties the one that is there.
	Create(path string) (File, error)
	// Open opens a file that exists, for reading and writing.
	Open(path string) (File, error)
	// OpenDirect is Open for a file whose reads and writes go round the system's cache, if they can.
	// For that, their offsets, lengths and memory must be multiples of Alignment.
	OpenDirect(path string) (File, error)
	// Rename moves a file within its directory, atomically replacing any file of the new name.
	Rename(from, to string) error
	Remove(path string) error
}

// LockName is the empty file that Lock leaves in a directory.
const LockName = "LOCK"

// File is an open file, safe for concurrent use.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Size() (int64, error)
	// Identity distinguishes the file from its copies. Writing to the file or renaming it does not change its identity.
	Identity() (string, error)
	Truncate(size int64) error
	// Sync makes the contents and the size durable. If it fails, what had been written may be lost
	// even though it can still be read and a later Sync succeeds.
	Sync() error
}

// Alignment is the grain of direct reads and writes.
const Alignment = 4096

// Aligned returns memory that is fit for direct reads and writes.
func Aligned(size int) []byte {
	room := make([]byte, size+Alignment)
	skip := -uintptr(unsafe.Pointer(&room[0])) % Alignment
	room = room[skip:][:size:size]
	preferHugePages(room)
	return room
}

// ReadFile returns the whole of a file.
func ReadFile(fs FS, path string) ([]byte, error) {
	file, err := fs.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Size()
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err = io.ReadFull(io.NewSectionReader(file, 0, size), data)
	return data, err
}

// WriteFile makes a file with the given contents and syncs it, but not its directory.
func WriteFile(fs FS, path string, data []byte) error {
	file, err := fs.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.WriteAt(data, 0); err != nil {
		return err
	}
	return file.Sync()
}
