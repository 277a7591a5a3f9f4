package commitlog

import "sync"

const (
	windowSize    = 64 << 10 // also bounds a header, which for the widest stream is about half of it
	shortReadSize = 1 << 10
)

var windowBuffers = sync.Pool{New: func() any { return new([windowSize]byte) }}

// fileWindow reads the part of a file that will not change through a buffer, so that many small blocks take one system
// call. The columns of large blocks bypass the buffer.
type fileWindow struct {
	files *files
	file  fileID
	end   int64 // nothing from here on may be read
	// tailing says that the reader was opened before the file was written. See files.readBulk.
	tailing bool
	// uncached forces a bulk file to be read from the disk, even if its pages are in memory.
	uncached bool

	base   int64 // where data starts
	data   []byte
	buffer *[windowSize]byte
}

// memoryWindow reads blocks that are in memory and have no file yet.
func memoryWindow(files *files, data []byte) fileWindow {
	return fileWindow{files: files, end: int64(len(data)), data: data}
}

// setFile points the window at a file, or extends it over more of the same file.
func (w *fileWindow) setFile(file fileID, end int64) {
	if file != w.file {
		w.file, w.data = file, nil
	}
	w.end = end
}

func (w *fileWindow) release() {
	if w.buffer != nil {
		windowBuffers.Put(w.buffer)
		w.buffer, w.data = nil, nil
	}
}

func (w *fileWindow) damaged(offset int64) error { return damaged(w.files.path(w.file), offset) }

func (w *fileWindow) holds(offset int64, size int) bool {
	return offset >= w.base && offset+int64(size) <= w.base+int64(len(w.data))
}

// fetch fills dst from an offset, and verifies its checksum.
func (w *fileWindow) fetch(dst []byte, offset int64, sum uint32) error {
	if w.holds(offset, len(dst)) {
		copy(dst, w.data[offset-w.base:])
	} else if fresh, err := w.read(dst, offset); err != nil || fresh {
		return err
	}
	if checksum(dst) != sum {
		return w.damaged(offset)
	}
	return nil
}

func (w *fileWindow) read(dst []byte, offset int64) (fresh bool, err error) {
	if w.file.bulk && !w.uncached {
		return w.files.readBulk(w.file, dst, offset, w.tailing)
	}
	return false, w.files.read(w.file, dst, offset)
}

// peek returns size bytes of the buffer, valid until the next read. After a long seek it reads little ahead, since
// another seek is likely.
func (w *fileWindow) peek(offset int64, size int) ([]byte, error) {
	if !w.holds(offset, size) {
		if size > windowSize || offset+int64(size) > w.end {
			return nil, w.damaged(offset)
		}
		ahead := windowSize
		if len(w.data) > 0 && offset-w.base-int64(len(w.data)) > 4*shortReadSize {
			ahead = max(size, shortReadSize)
		}
		if w.buffer == nil {
			w.buffer = windowBuffers.Get().(*[windowSize]byte)
		}
		w.base, w.data = offset, w.buffer[:min(int64(ahead), w.end-offset)]
		if _, err := w.read(w.data, offset); err != nil {
			w.data = nil
			return nil, err
		}
	}
	return w.data[offset-w.base:][:size], nil
}

// header returns the verified fields of an entry's or a block's header, valid until the next read, and where they end.
func (w *fileWindow) header(offset int64) (data []byte, end int64, err error) {
	if data, err = w.peek(offset, prefixSize); err != nil {
		return nil, 0, err
	}
	if data, err = w.peek(offset, prefixSize+int(le.Uint32(data[4:]))); err != nil {
		return nil, 0, err
	}
	if checksum(data[4:]) != le.Uint32(data) {
		return nil, 0, w.damaged(offset)
	}
	return data[prefixSize:], offset + int64(len(data)), nil
}
