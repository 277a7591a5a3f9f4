package vfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Lock implements FS. It takes two locks. NFS shares a lock between machines only if it is on a file that
// is open for writing. The lock on the directory itself also keeps out a server that knows of no such file,
// and still holds if somebody deletes it.
func (OS) Lock(dir string) (io.Closer, error) {
	directory, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if errors.Is(flock(directory), syscall.EWOULDBLOCK) { // any other failure means that only files can be locked
		directory.Close()
		return nil, inUse(dir)
	}
	file, err := os.OpenFile(filepath.Join(dir, LockName), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		directory.Close()
		return nil, err
	}
	lock := osLock{directory, file}
	if err = flock(file); err == nil {
		return lock, nil
	}
	lock.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, inUse(dir)
	}
	return nil, &fs.PathError{Op: "lock", Path: file.Name(), Err: err}
}

func flock(file *os.File) error {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

type osLock struct{ directory, file *os.File }

func (l osLock) Close() error { return errors.Join(l.file.Close(), l.directory.Close()) }

func inUse(dir string) error { return fmt.Errorf("directory %q is in use by another server", dir) }
