package charset

import (
	"cmp"
	"io"
)

// maxExpansion is the most bytes of UTF-8 that one byte of another set becomes.
const maxExpansion = 3

// NewReader converts a stream to UTF-8. It reads no more than its caller has room for, so that the
// source can still say whether more is ready.
func (c *Charset) NewReader(source io.Reader) io.Reader {
	if !c.Converts() {
		return source
	}
	return &reader{charset: c, source: source}
}

type reader struct {
	charset *Charset
	source  io.Reader
	decoded []byte
	taken   int   // how much of that has been returned
	err     error // what follows it
}

func (r *reader) Read(p []byte) (int, error) {
	if r.taken == len(r.decoded) && r.err == nil && len(p) > 0 {
		n, readErr := r.source.Read(p[:max(1, len(p)/maxExpansion)])
		r.decoded, r.err = r.charset.AppendDecoded(r.decoded[:0], p[:n])
		r.taken, r.err = 0, cmp.Or(r.err, readErr)
	}
	if r.taken == len(r.decoded) {
		return 0, r.err
	}
	n := copy(p, r.decoded[r.taken:])
	r.taken += n
	return n, nil
}
