package commitlog

import (
	"slices"

	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/base/vfs"
)

// bulkWriter fills a bulk file. Full pages are written in the background while the next is filled. They stay in memory
// until the write has succeeded, so a failure loses no rows that a rollback to a savepoint should keep.
type bulkWriter struct {
	files *files
	id    fileID

	full    []*page // not yet known to be written
	writing int     // how many of the full pages are being written
	outcome chan error
	tail    *page
	lost    error // why the tail could not be read back after a rewind
}

func newBulkWriter(files *files, id fileID) (*bulkWriter, error) {
	if err := files.create(id); err != nil {
		return nil, err
	}
	w := &bulkWriter{files: files, id: id, outcome: make(chan error, 1), tail: files.cache.newPage(id, 0)}
	w.append(fileHeader(Format))
	return w, nil
}

func (w *bulkWriter) append(data []byte) {
	for size := w.files.cache.pageSize; len(data) > 0; {
		if len(w.tail.data) == size {
			w.full, w.tail = append(w.full, w.tail), w.files.cache.newPage(w.id, w.tail.offset+int64(size))
		}
		n := min(len(data), size-len(w.tail.data))
		w.tail.data, data = append(w.tail.data, data[:n]...), data[n:]
	}
}

// writeBehind waits for the previous background write, and starts one for the pages that have filled since.
func (w *bulkWriter) writeBehind() error {
	if len(w.full) == w.writing {
		return w.lost
	}
	if err := w.wait(); err != nil {
		return err
	}
	pages := slices.Clone(w.full)
	w.writing = len(pages)
	go func() { w.outcome <- guard.Run(nil, "writing a bulk file", func() error { return w.write(pages...) }) }()
	return nil
}

func (w *bulkWriter) wait() error {
	if w.writing == 0 {
		return w.lost
	}
	count := w.writing
	w.writing = 0
	if err := <-w.outcome; err != nil {
		return err
	}
	w.moveToCache(count)
	return nil
}

// moveToCache hands the first count full pages, which have been written, to the page cache.
func (w *bulkWriter) moveToCache(count int) {
	for _, p := range w.full[:count] {
		w.files.cache.add(p)
		w.files.cache.release(p)
	}
	w.full = slices.Delete(w.full, 0, count)
}

// write writes pages with direct I/O, padding a short one with zeros.
func (w *bulkWriter) write(pages ...*page) error {
	return w.files.direct(w.id, func(file vfs.File) error {
		for _, p := range pages {
			padded := p.data[:min((len(p.data)+vfs.Alignment-1)&^(vfs.Alignment-1), w.files.cache.pageSize)]
			clear(padded[len(p.data):])
			if _, err := file.WriteAt(padded, p.offset); err != nil {
				return err
			}
		}
		return nil
	})
}

// flush writes out all that has been appended, so that it can be read.
func (w *bulkWriter) flush() error {
	if err := w.wait(); err != nil {
		return err
	}
	if err := w.write(append(slices.Clip(w.full), w.tail)...); err != nil {
		return err
	}
	w.moveToCache(len(w.full))
	return nil
}

// finish makes the file durable. Nothing may be appended after it.
func (w *bulkWriter) finish() error {
	if err := w.flush(); err != nil {
		return err
	}
	w.files.cache.add(w.tail)
	return w.files.with(w.id, func(file vfs.File) error {
		if err := file.Truncate(w.tail.offset + int64(len(w.tail.data))); err != nil {
			return err
		}
		return file.Sync()
	})
}

// rewind truncates the file to an earlier size.
func (w *bulkWriter) rewind(size int64) {
	_ = w.wait() // pages whose write failed are still in w.full
	cache := w.files.cache
	for last := len(w.full) - 1; last >= 0 && w.tail.offset > size; last-- {
		cache.release(w.tail)
		w.tail, w.full = w.full[last], w.full[:last]
	}
	if w.tail.offset > size || w.lost != nil {
		cache.evict(w.id)
		w.tail.offset = size - size%int64(cache.pageSize)
		w.lost = w.files.read(w.id, w.tail.data[:size-w.tail.offset], w.tail.offset)
	}
	w.tail.data = w.tail.data[:size-w.tail.offset]
	// Free the space at once: the rollback may be due to a full disk, which should not stay full until the transaction
	// ends.
	_ = w.files.with(w.id, func(file vfs.File) error { return file.Truncate(size) })
}

func (w *bulkWriter) close() {
	_ = w.wait() // only an abandoned file still has a write in progress
	w.files.cache.release(append(w.full, w.tail)...)
	w.full, w.tail = nil, nil
}
