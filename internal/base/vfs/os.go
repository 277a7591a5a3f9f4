package vfs

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"syscall"
)

// OS is the machine's file system. What it creates is private to the user.
type OS struct{}

// MkdirAll implements FS.
func (OS) MkdirAll(dir string) error { return MkdirAll(dir, 0o700) }

// MkdirAll durably makes a directory of the machine's, and any parents that it lacks.
func MkdirAll(dir string, mode fs.FileMode) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(filepath.Clean(dir))
	if err := MkdirAll(parent, mode); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, mode); err != nil {
		return err
	}
	return OS{}.SyncDir(parent)
}

// Space implements FS.
func (OS) Space(dir string) (free, size int64, err error) {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(dir, &disk); err != nil {
		return 0, 0, &fs.PathError{Op: "statfs", Path: dir, Err: err}
	}
	return int64(disk.Bavail * uint64(disk.Bsize)), int64(disk.Blocks * uint64(disk.Bsize)), nil
}

// MaxOpenFiles implements FS. Go has already raised the soft limit as far as it can.
func (OS) MaxOpenFiles() int {
	const usual = 1024
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return usual
	}
	return int(min(limit.Cur, math.MaxInt32))
}

// List implements FS.
func (OS) List(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

// SyncDir implements FS.
func (OS) SyncDir(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}

// Create implements FS.
func (OS) Create(path string) (File, error) { return openFile(path, os.O_CREATE|os.O_TRUNC) }

// Open implements FS.
func (OS) Open(path string) (File, error) { return openFile(path, 0) }

// Rename implements FS.
func (OS) Rename(from, to string) error { return os.Rename(from, to) }

// Remove implements FS.
func (OS) Remove(path string) error { return os.Remove(path) }

// Identity is File.Identity for a file that has been opened in another way.
func Identity(file *os.File) (string, error) { return osFile{file}.Identity() }

type osFile struct{ *os.File }

func openFile(path string, flags int) (File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|flags, 0o600)
	if err != nil {
		return nil, err
	}
	return osFile{file}, nil
}

func (f osFile) Size() (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// inode is the fallback for Identity. It is weaker, since a new file may reuse the number of a deleted one.
func (f osFile) inode() (string, error) {
	info, err := f.Stat()
	if err != nil {
		return "", err
	}
	return fmt.Sprint(info.Sys().(*syscall.Stat_t).Ino), nil
}
