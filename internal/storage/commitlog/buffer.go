package commitlog

import "sync"

// maxPooledBuffer keeps one giant row from pinning its memory.
const maxPooledBuffer = 4 << 20

// buffer is encoded data on its way to a file. Whoever is idle gives theirs back.
type buffer struct{ data []byte }

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func newBuffer() *buffer { return buffers.Get().(*buffer) }

func (b *buffer) release() {
	if cap(b.data) <= maxPooledBuffer {
		b.data = b.data[:0]
		buffers.Put(b)
	}
}
