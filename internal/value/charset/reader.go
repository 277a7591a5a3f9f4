package charset

import (
	"bytes"
	"io"
	"unicode/utf8"
)

const (
	// maxExpansion is the most bytes of UTF-8 that one byte of another set becomes.
	maxExpansion = 3
	// marker comes before a byte that has no character. It is never part of valid UTF-8.
	marker = 0xff
)

// NewReader converts a stream to UTF-8. It reads no more than its caller has room for, so that the
// source can still say whether more is ready.
//
// A byte that has no character does not end the stream, since the caller may want to skip only its line. It
// becomes invalid UTF-8, of which Check gives the cause.
func (c *Charset) NewReader(source io.Reader) io.Reader {
	if !c.Converts() {
		return source
	}
	return &reader{charset: c, source: source}
}

// Check gives the error for the first byte that a reader could not convert in some of its text, or nil.
func (c *Charset) Check(text []byte) error {
	if !c.Converts() {
		return nil
	}
	if i := bytes.IndexByte(text, marker); i >= 0 && i+1 < len(text) {
		return untranslatable(text[i+1:i+2], c, UTF8)
	}
	return nil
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
		var n int
		n, r.err = r.source.Read(p[:max(1, len(p)/maxExpansion)])
		r.decode(p[:n])
	}
	if r.taken == len(r.decoded) {
		return 0, r.err
	}
	n := copy(p, r.decoded[r.taken:])
	r.taken += n
	return n, nil
}

func (r *reader) decode(raw []byte) {
	r.decoded, r.taken = r.decoded[:0], 0
	for _, b := range raw {
		if character := r.charset.table.DecodeByte(b); character == utf8.RuneError {
			r.decoded = append(r.decoded, marker, b)
		} else {
			r.decoded = utf8.AppendRune(r.decoded, character)
		}
	}
}
