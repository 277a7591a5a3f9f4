package vfs

import (
	"errors"
	"io/fs"
	"syscall"
)

// Sync leaves out the file's times, which would cost a second write. On other systems it is that
// of os.File, which on macOS also empties the drive's cache.
func (f osFile) Sync() error {
	for {
		err := syscall.Fdatasync(int(f.Fd()))
		if err == nil {
			return nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return &fs.PathError{Op: "sync", Path: f.Name(), Err: err}
		}
	}
}
