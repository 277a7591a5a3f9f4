package commitlog

import "sync"

const (
	windowSize = 64 << 10 // also bounds a header, which for the widest stream is about half of it
	glanceSize = 1 << 10
)

var windowBuffers = sync.Pool{New: func() any { return new([windowSize]byte) }}

// window reads the settled part of a file through a buffer, so that many small blocks take one
// system call. The columns of large blocks bypass it.
type window struct {
	files *files
	file  fileID
	end   int64 // nothing from here on may be read
	// follows says that the reader was there before the file.
	follows bool
	// uncached has a bulk file read from the disk even if its pages are in memory.
	uncached bool

	base   int64 // where data starts
	data   []byte
	buffer *[windowSize]byte
}

// memoryWindow serves blocks that have yet to be given a file.
func memoryWindow(files *files, data []byte) window {
	return window{files: files, end: int64(len(data)), data: data}
}

// show turns the window to a file, or lets it see more of the same one.
func (w *window) show(file fileID, end int64) {
	if file != w.file {
		w.file, w.data = file, nil
	}
	w.end = end
}

func (w *window) release() {
	if w.buffer != nil {
		windowBuffers.Put(w.buffer)
		w.buffer, w.data = nil, nil
	}
}

func (w *window) damaged(offset int64) error { return damaged(w.files.path(w.file), offset) }

func (w *window) holds(offset int64, size int) bool {
	return offset >= w.base && offset+int64(size) <= w.base+int64(len(w.data))
}

// fetch fills dst and checks it.
func (w *window) fetch(dst []byte, offset int64, sum uint32) error {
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

func (w *window) read(dst []byte, offset int64) (fresh bool, err error) {
	if w.file.bulk && !w.uncached {
		return w.files.readBulk(w.file, dst, offset, w.follows)
	}
	return false, w.files.read(w.file, dst, offset)
}

// view lends some bytes. After a long jump it reads little ahead, since another is likely.
func (w *window) view(offset int64, size int) ([]byte, error) {
	if !w.holds(offset, size) {
		if size > windowSize || offset+int64(size) > w.end {
			return nil, w.damaged(offset)
		}
		ahead := windowSize
		if len(w.data) > 0 && offset-w.base-int64(len(w.data)) > 4*glanceSize {
			ahead = max(size, glanceSize)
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

// header lends the checked fields of an entry or a block, and says where they end.
func (w *window) header(offset int64) (data []byte, end int64, err error) {
	if data, err = w.view(offset, prefixSize); err != nil {
		return nil, 0, err
	}
	if data, err = w.view(offset, prefixSize+int(le.Uint32(data[4:]))); err != nil {
		return nil, 0, err
	}
	if checksum(data[4:]) != le.Uint32(data) {
		return nil, 0, w.damaged(offset)
	}
	return data[prefixSize:], offset + int64(len(data)), nil
}
