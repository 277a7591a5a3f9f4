package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	meta "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"aurora-sql/internal/base/sqlerr"
)

var errPageSize = errors.New("it is not of the size that its header gives")

// blockCodecs decompress into a buffer of the right size. None can expand its input by more than its ratio, so a page that
// claims more is refused before that buffer is made.
var blockCodecs = map[meta.CompressionCodec]struct {
	ratio      int
	decompress func(dst, src []byte) (int, error)
}{
	meta.Snappy: {32, unsnappy},
	meta.Lz4Raw: {256, func(dst, src []byte) (int, error) { return lz4.UncompressBlock(src, dst) }},
	meta.Lz4:    {256, unlz4},
	meta.Zstd:   {1 << 15, unzstd},
}

// decompress gives the contents of a page, which have a known size. It may reuse the memory of dst.
func decompress(codec meta.CompressionCodec, dst, src []byte, size int) (_ []byte, err error) {
	var n int
	switch block, isBlock := blockCodecs[codec]; {
	case size == 0:
		return dst[:0], nil
	case isBlock && size > block.ratio*len(src):
	case isBlock:
		if cap(dst) < size {
			dst = make([]byte, size)
		}
		n, err = block.decompress(dst[:size:size], src)
	case codec == meta.Gzip, codec == meta.Brotli:
		dst, err = inflate(codec, dst, src, size)
		n = len(dst)
	default:
		return nil, sqlerr.Unsupported("Parquet's compression %s", codec)
	}
	if err == nil && n != size {
		err = errPageSize
	}
	if err != nil {
		return nil, damaged("a page cannot be decompressed: %v", err)
	}
	return dst[:size], nil
}

// inflate lets the result grow as it is decompressed, to just past the size that it should have.
func inflate(codec meta.CompressionCodec, dst, src []byte, size int) (_ []byte, err error) {
	var in io.Reader
	if codec == meta.Brotli {
		in = brotli.NewReader(bytes.NewReader(src))
	} else if in, err = gzip.NewReader(bytes.NewReader(src)); err != nil {
		return nil, err
	}
	out := bytes.NewBuffer(dst[:0])
	_, err = out.ReadFrom(io.LimitReader(in, int64(size)+1))
	return out.Bytes(), err
}

func unsnappy(dst, src []byte) (int, error) {
	if n, err := snappy.DecodedLen(src); err != nil || n != len(dst) {
		return 0, errPageSize
	}
	out, err := snappy.Decode(dst, src)
	return len(out), err
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)) })

func unzstd(dst, src []byte) (int, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return 0, err
	}
	out, err := decoder.DecodeAll(src, dst[:0])
	return copy(dst, out), err
}

// unlz4 reads the deprecated codec LZ4. Hadoop puts the two sizes of each block before it, while others write one bare block.
func unlz4(dst, src []byte) (int, error) {
	done, rest := 0, src
	for len(rest) >= 8 {
		size, length := int(binary.BigEndian.Uint32(rest)), int(binary.BigEndian.Uint32(rest[4:]))
		if length > len(rest)-8 {
			break
		}
		if n, err := lz4.UncompressBlock(rest[8:8+length], dst[done:]); err != nil || n != size {
			break
		}
		done, rest = done+size, rest[8+length:]
	}
	if len(rest) == 0 {
		return done, nil
	}
	return lz4.UncompressBlock(src, dst)
}
