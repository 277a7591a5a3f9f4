package avro

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"

	"aurora-sql/internal/base/sqlerr"
)

// decompressor undoes the codec of a file's blocks, in bounded memory.
type decompressor struct {
	codec string
	// open is nil for the codecs that are not streams.
	open  func(io.Reader) (io.Reader, error)
	plain bytes.Buffer
}

func newDecompressor(codec string) (d decompressor, err error) {
	switch d.codec = codec; codec {
	case "null", "snappy":
	case "deflate":
		stream := flate.NewReader(nil)
		d.open = func(in io.Reader) (io.Reader, error) { return stream, stream.(flate.Resetter).Reset(in, nil) }
	case "bzip2":
		d.open = func(in io.Reader) (io.Reader, error) { return bzip2.NewReader(in), nil }
	case "xz":
		var stream *xz.Reader
		stream, err = xz.NewReader(nil, maxBlockSize)
		d.open = func(in io.Reader) (io.Reader, error) { return stream, stream.Reset(in) }
	case "zstandard":
		var stream *zstd.Decoder // without concurrency it starts no goroutine, and so needs no closing
		stream, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(2*maxBlockSize))
		d.open = func(in io.Reader) (io.Reader, error) { return stream, stream.Reset(in) }
	default:
		err = sqlerr.Unsupported("the Avro codec %.40q", codec)
	}
	return d, err
}

// decompress gives a block, which is valid until the next call.
func (d *decompressor) decompress(stored []byte) (block []byte, err error) {
	switch d.plain.Reset(); d.codec {
	case "null":
		return stored, nil
	case "snappy":
		block, err = d.snappy(stored)
	default:
		block, err = d.stream(stored)
	}
	if err != nil && !errors.Is(err, errLargeBlock) {
		err = malformed("a block cannot be decompressed: %v", err)
	}
	return block, err
}

func (d *decompressor) stream(stored []byte) ([]byte, error) {
	stream, err := d.open(bytes.NewReader(stored))
	if err == nil {
		_, err = d.plain.ReadFrom(io.LimitReader(stream, maxBlockSize+1))
	}
	if d.plain.Len() > maxBlockSize {
		err = errLargeBlock
	}
	return d.plain.Bytes(), err
}

// snappy reads a block that is followed by the checksum of its contents.
func (d *decompressor) snappy(stored []byte) ([]byte, error) {
	end := max(len(stored)-crc32.Size, 0)
	size, err := snappy.DecodedLen(stored[:end])
	switch {
	case err != nil:
		return nil, err
	case size > maxBlockSize:
		return nil, errLargeBlock
	}
	d.plain.Grow(size)
	block, err := snappy.Decode(d.plain.AvailableBuffer()[:size], stored[:end])
	if err == nil && crc32.ChecksumIEEE(block) != binary.BigEndian.Uint32(stored[end:]) {
		err = errors.New("its checksum is wrong")
	}
	return block, err
}
