package vfs

import (
	"errors"
	"syscall"

	"golang.org/x/sys/unix"
)

// OpenDirect implements FS.
func (o OS) OpenDirect(path string) (File, error) {
	file, err := openFile(path, syscall.O_DIRECT)
	if errors.Is(err, syscall.EINVAL) { // the file system has no such mode
		return o.Open(path)
	}
	if err != nil {
		return nil, err
	}
	return directFile{file.(osFile)}, nil
}

// directFile goes back to the system's cache if a transfer is refused, as one is by a device that
// wants a coarser alignment, or when a limit on the file's size cuts it short.
type directFile struct{ osFile }

func (f directFile) ReadAt(p []byte, offset int64) (int, error) {
	return f.transfer(f.osFile.ReadAt, p, offset)
}

func (f directFile) WriteAt(p []byte, offset int64) (int, error) {
	return f.transfer(f.osFile.WriteAt, p, offset)
}

func (f directFile) transfer(call func([]byte, int64) (int, error), p []byte, offset int64) (int, error) {
	n, err := call(p, offset)
	if !errors.Is(err, syscall.EINVAL) {
		return n, err
	}
	if _, err := unix.FcntlInt(f.Fd(), unix.F_SETFL, 0); err != nil {
		return n, err
	}
	return call(p, offset)
}

// preferHugePages makes a large transfer a few pieces of physical memory, and not one for each 4 KiB.
func preferHugePages(memory []byte) {
	const hugePage = 2 << 20
	if len(memory) >= 2*hugePage {
		_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // it is only advice
	}
}
