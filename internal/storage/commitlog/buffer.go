package commitlog

import "sync"

// maxPooledBuffer keeps one giant row from pinning its memory.
const maxPooledBuffer = 4 << 20

// buffer holds encoded data on its way to a file. Buffers are pooled, so that an idle writer holds none.
type buffer struct{ data []byte }

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func newBuffer() *buffer { return buffers.Get().(*buffer) }

func (b *buffer) release() {
	if cap(b.data) <= maxPooledBuffer {
		b.data = b.data[:0]
		buffers.Put(b)
	}
}
