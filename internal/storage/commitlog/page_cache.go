package commitlog

import (
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"aurora-sql/internal/base/vfs"
)

const (
	// maxCachedPages is enough for a reader that is a few large commits behind its writer.
	maxCachedPages = 32
	// workingPages is how many pages the pool has beyond the cache's capacity: enough for one or two writers.
	workingPages = 4
)

// page is an aligned part of a bulk file, in memory. Once it is in the cache it does not change.
type page struct {
	file   fileID
	offset int64
	data   []byte
	fresh  bool // it came from the writer and not from the disk, so its checksums need no check
	users  atomic.Int32
	pooled bool
}

// pageCache holds the pages of bulk files that were last written or read. Bulk files bypass the operating system's
// cache, since filling that costs more than all the rest of a COPY, and most rows are read only once, soon after they
// are written.
type pageCache struct {
	pageSize int
	capacity int
	fill     sync.Once
	spare    chan *page // free pages from one contiguous allocation, which the disk takes in fewer requests
	extra    sync.Pool

	mu    sync.Mutex
	pages []*page // the oldest first
	// unread has, for each file that this process wrote, the offset from which no page has been read back.
	unread map[fileID]int64
}

func newPageCache(pageSize int) *pageCache {
	return &pageCache{
		pageSize: pageSize, capacity: maxCachedPages, unread: map[fileID]int64{},
		extra: sync.Pool{New: func() any { return &page{data: vfs.Aligned(pageSize)} }},
	}
}

// LimitCache lowers the size of the cache of new rows to about so many bytes. It never raises it. Call it before the
// log is used.
func (l *Log) LimitCache(bytes int64) {
	c := l.files.cache
	c.capacity = int(min(max(bytes/int64(c.pageSize), 1), maxCachedPages))
}

// newPage gives an empty page, which the caller must release.
func (c *pageCache) newPage(file fileID, offset int64) *page {
	c.fill.Do(func() {
		c.spare = make(chan *page, c.capacity+workingPages)
		for data := range slices.Chunk(vfs.Aligned(cap(c.spare)*c.pageSize), c.pageSize) {
			c.spare <- &page{data: data, pooled: true}
		}
	})
	var p *page
	select {
	case p = <-c.spare:
	default:
		p = c.extra.Get().(*page)
	}
	p.file, p.offset, p.data, p.fresh = file, offset, p.data[:0], true
	p.users.Store(1)
	return p
}

func (c *pageCache) release(pages ...*page) {
	for _, p := range pages {
		switch {
		case p.users.Add(-1) > 0:
		case p.pooled:
			c.spare <- p
		default:
			c.extra.Put(p)
		}
	}
}

func (c *pageCache) add(p *page) {
	p.users.Add(1)
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.pages) == c.capacity {
		c.release(c.pages[0])
		c.pages = slices.Delete(c.pages, 0, 1)
	}
	if c.pages = append(c.pages, p); p.fresh {
		c.unread[p.file] = 0
	}
}

// find gives a page, which the caller must release, or nil.
func (c *pageCache) find(file fileID, offset int64) *page {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, p := range c.pages {
		if p.offset == offset && p.file == file {
			p.users.Add(1)
			return p
		}
	}
	return nil
}

// claimFirstRead reports whether a page is being read back for the first time. A page that is wanted again is worth
// reading through the operating system's cache.
func (c *pageCache) claimFirstRead(file fileID, offset int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if from, known := c.unread[file]; !known || offset < from {
		return false
	}
	c.unread[file] = offset + int64(c.pageSize)
	return true
}

func (c *pageCache) evict(file fileID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.unread, file)
	c.pages = slices.DeleteFunc(c.pages, func(p *page) bool {
		if p.file != file {
			return false
		}
		c.release(p)
		return true
	})
}

// direct calls use with a bulk file opened for direct I/O.
func (f *files) direct(id fileID, use func(vfs.File) error) error {
	f.mu.Lock()
	closed := f.closed
	f.mu.Unlock()
	if closed {
		return errClosed
	}
	file, err := f.fs.OpenDirect(f.path(id))
	if err != nil {
		return err
	}
	return errors.Join(use(file), file.Close())
}

// loadPage reads a page, which is short if the file ends in it.
func (f *files) loadPage(id fileID, offset int64) (*page, error) {
	p := f.cache.newPage(id, offset)
	err := f.direct(id, func(file vfs.File) error {
		n, err := file.ReadAt(p.data[:f.cache.pageSize], offset)
		if p.data, p.fresh = p.data[:n], false; errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
	if err != nil {
		f.cache.release(p)
		return nil, err
	}
	return p, nil
}

// readBulk reads from a bulk file through the page cache, and reports whether all the bytes came from fresh pages. A
// tailing reader is one that was opened before the file was written, and will read on through it.
func (f *files) readBulk(id fileID, dst []byte, offset int64, tailing bool) (fresh bool, err error) {
	for fresh = true; len(dst) > 0; {
		within := offset % int64(f.cache.pageSize)
		p := f.cache.find(id, offset-within)
		if p == nil && tailing && f.cache.claimFirstRead(id, offset-within) {
			if p, err = f.loadPage(id, offset-within); err != nil {
				return false, err
			}
			f.cache.add(p)
		}
		n := 0
		if p != nil {
			n, fresh = copy(dst, p.data[min(int(within), len(p.data)):]), fresh && p.fresh
			f.cache.release(p)
		}
		if n == 0 {
			return false, f.read(id, dst, offset)
		}
		dst, offset = dst[n:], offset+int64(n)
	}
	return fresh, nil
}
