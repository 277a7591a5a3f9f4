package vfs

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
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

// Identity adds the time of the file's creation, which no tool can copy, if the file system keeps that.
func (f osFile) Identity() (string, error) {
	var info unix.Statx_t
	if unix.Statx(int(f.Fd()), "", unix.AT_EMPTY_PATH, unix.STATX_INO|unix.STATX_BTIME, &info) != nil || info.Mask&unix.STATX_BTIME == 0 {
		return f.inode()
	}
	return fmt.Sprintf("%d@%d.%09d", info.Ino, info.Btime.Sec, info.Btime.Nsec), nil
}
