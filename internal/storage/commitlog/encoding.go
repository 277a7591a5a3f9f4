package commitlog

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"unsafe"

	"aurora-sql/internal/base/sqlerr"
)

// Format is the version of the storage format that this release writes. It covers the meaning of the metadata too.
const Format = 2

const (
	fileMagic      = "AURORLOG"
	fileHeaderSize = 16 // the magic, the version and their checksum
	prefixSize     = 8  // before the fields of an entry or a block: their checksum and length
)

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

func fileHeader(format int) []byte {
	header := le.AppendUint32([]byte(fileMagic), uint32(format))
	return le.AppendUint32(header, checksum(header))
}

func formatOf(header []byte) int { return int(le.Uint32(header[len(fileMagic):])) }

// checkFileHeader checks that data starts with a valid file header, of a format that this release knows.
func checkFileHeader(path string, data []byte) error {
	if len(data) < fileHeaderSize || string(data[:8]) != fileMagic || le.Uint32(data[12:]) != checksum(data[:12]) {
		return damaged(path, 0)
	}
	if version := formatOf(data); version > Format {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState,
			"file %q has format %d, which is newer than this server's format %d", path, version, Format).
			WithHint("Run the release that wrote it, or a later one.")
	}
	return nil
}

// beginHeader leaves room for the prefix that endHeader fills in once the fields are appended.
func beginHeader(dst []byte) (extended []byte, start int) { return le.AppendUint64(dst, 0), len(dst) }

func endHeader(dst []byte, start int) []byte {
	le.PutUint32(dst[start+4:], uint32(len(dst)-start-prefixSize))
	le.PutUint32(dst[start:], checksum(dst[start+4:]))
	return dst
}

func appendInts(dst []byte, values ...int64) []byte {
	for _, value := range values {
		dst = binary.AppendVarint(dst, value)
	}
	return dst
}

func appendSized(dst, data []byte) []byte { return append(appendInts(dst, int64(len(data))), data...) }

// fieldDecoder takes values off the front of encoded data. After a malformed value, it returns only zeros.
type fieldDecoder struct {
	data      []byte
	malformed bool
}

func (f *fieldDecoder) fail() { f.data, f.malformed = nil, true }

func (f *fieldDecoder) int() int64 {
	if len(f.data) > 0 && f.data[0] < 0x80 {
		small := int64(f.data[0])
		f.data = f.data[1:]
		return small>>1 ^ -(small & 1)
	}
	value, size := binary.Varint(f.data)
	if size <= 0 {
		f.fail()
		return 0
	}
	f.data = f.data[size:]
	return value
}

// count reads an int, which must be from 0 to most.
func (f *fieldDecoder) count(most int64) int64 {
	value := f.int()
	if value < 0 || value > most {
		f.fail()
		return 0
	}
	return value
}

func (f *fieldDecoder) uint32() uint32 {
	if len(f.data) < 4 {
		f.fail()
		return 0
	}
	value := le.Uint32(f.data)
	f.data = f.data[4:]
	return value
}

// sized reads what appendSized wrote.
func (f *fieldDecoder) sized() []byte {
	size := f.int()
	if size < 0 || size > int64(len(f.data)) {
		f.fail()
		return nil
	}
	value := f.data[:size]
	f.data = f.data[size:]
	return value
}

// bytesOf is the memory of a slice of pointer-free values. On a little-endian machine, which Open
// insists on, that is also their stored form.
func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*sizeOf[T]())
}

func sizeOf[T any]() int {
	var value T
	return int(unsafe.Sizeof(value))
}

// resized returns a slice of n elements with unspecified values, reusing the memory of values.
func resized[S ~[]T, T any](values S, n int) S { return slices.Grow(values[:0], n)[:n] }

// refill replaces the contents of values with the elements stored in data.
func refill[S ~[]T, T any](values S, data []byte) S {
	values = resized(values, len(data)/sizeOf[T]())
	copy(bytesOf(values), data)
	return values
}
