// Package compression has the ways in which a whole file may be compressed.
package compression

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// Codec is one way to compress a file. Its readers and writers start no goroutines, so they may be abandoned.
type Codec struct {
	Name string
	// Extensions end the names of such files. The first is the usual one.
	Extensions []string
	// NewReader fails if it meets a damaged header, which may instead be left to its first Read.
	NewReader func(io.Reader) (io.Reader, error)
	NewWriter func(io.Writer) (io.WriteCloser, error)

	magic string
}

// MagicLength is how many bytes Detect needs.
const MagicLength = 4

// maxWindow bounds the memory that a file can ask of a reader. The command zstd has the same default.
const maxWindow = 128 << 20

var codecs = []*Codec{
	{
		Name: "gzip", Extensions: []string{".gz", ".gzip"}, magic: "\x1f\x8b",
		NewReader: func(in io.Reader) (io.Reader, error) { return gzip.NewReader(in) },
		NewWriter: func(out io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(out), nil },
	},
	{
		Name: "zstd", Extensions: []string{".zst", ".zstd"}, magic: "\x28\xb5\x2f\xfd",
		NewReader: func(in io.Reader) (io.Reader, error) {
			return zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		},
		NewWriter: func(out io.Writer) (io.WriteCloser, error) {
			return zstd.NewWriter(out, zstd.WithEncoderConcurrency(1))
		},
	},
}

// Named finds a codec by its name, or gives nil.
func Named(name string) *Codec { return find(func(c *Codec) bool { return c.Name == name }) }

// OfFile finds a codec by the extension of a file's name, or gives nil.
func OfFile(name string) *Codec {
	return find(func(c *Codec) bool { return slices.Contains(c.Extensions, strings.ToLower(path.Ext(name))) })
}

// Detect finds a codec by the first bytes of a file, or gives nil.
func Detect(start []byte) *Codec {
	return find(func(c *Codec) bool { return bytes.HasPrefix(start, []byte(c.magic)) })
}

func find(matches func(*Codec) bool) *Codec {
	if i := slices.IndexFunc(codecs, matches); i >= 0 {
		return codecs[i]
	}
	return nil
}
