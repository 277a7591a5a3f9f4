package state

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"aurora-sql/internal/base/sqlerr"
)

// A file is a series of frames: a length, a checksum that is chained from the previous frame's, and the bytes. The
// first has the magic and the version, and the last is empty.
const (
	magic       = "AURORSTA"
	frameHeader = 8
	frameSize   = 256 << 10
)

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// frames moves bytes to or from a file. No byte is handed out before its frame has been checked.
type frames struct {
	out  io.Writer
	in   io.Reader
	name string
	size int64 // of the file that is read

	offset, next int64 // of the last frame read, and of the one after it
	sum          uint32
	buffer       []byte
	pending      []byte // when saving, the next frame so far; when loading, the unread part of the last
	scratch      []byte
	err          error
}

// Save writes what a function archives.
func Save(out io.Writer, visit func(*Archive)) error {
	a := &Archive{frames: frames{out: out, pending: make([]byte, frameHeader, 4096)}, version: Version}
	a.write(le.AppendUint32([]byte(magic), Version))
	a.flush()
	if visit(a); len(a.pending) > frameHeader {
		a.flush()
	}
	a.flush()
	return a.err
}

// Load restores what Save wrote, given the same function. The name is for messages.
func Load(in io.Reader, size int64, name string, visit func(*Archive)) error {
	a := Begin(in, size, name)
	if a.err == nil {
		visit(a)
	}
	return a.End()
}

// Begin starts to read a file, for a caller that cannot do it in one function.
func Begin(in io.Reader, size int64, name string) *Archive {
	a := &Archive{frames: frames{in: in, size: size, name: name}, loading: true}
	var header [len(magic) + 4]byte
	a.read(header[:])
	a.version = int(le.Uint32(header[len(magic):]))
	if a.Check(string(header[:len(magic)]) == magic) && a.version > Version {
		a.Fail(sqlerr.New(sqlerr.ObjectNotInPrerequisiteState,
			"file %q has format %d, which is newer than this server's format %d", name, a.version, Version).
			WithHint("Run the release that wrote it, or a later one."))
	}
	return a
}

// End makes sure that all of a file has been read, and gives the first failure.
func (a *Archive) End() error {
	if a.Check(len(a.pending) == 0) {
		a.fill()
		a.Check(len(a.pending) == 0 && a.next == a.size)
	}
	return a.err
}

// Verify checks all the frames of a file, whatever they hold.
func Verify(in io.Reader, size int64, name string) error {
	a := Begin(in, size, name)
	for a.err == nil {
		if a.fill(); len(a.pending) == 0 {
			break
		}
	}
	a.Check(a.next == size)
	return a.err
}

func (f *frames) damaged() error {
	return sqlerr.New(sqlerr.DataCorrupted, "file %q is damaged at offset %d", f.name, f.offset).
		WithHint("Restore the data directory from a backup.")
}

func (f *frames) write(data []byte) {
	for len(data) > 0 {
		n := min(len(data), frameSize)
		f.pending, data = append(f.pending, data[:n]...), data[n:]
		f.flushIfFull()
	}
}

func (f *frames) writeVarint(value int64) {
	f.pending = binary.AppendVarint(f.pending, value)
	f.flushIfFull()
}

func (f *frames) flushIfFull() {
	if len(f.pending) >= frameSize {
		f.flush()
	}
}

func (f *frames) flush() {
	le.PutUint32(f.pending, uint32(len(f.pending)-frameHeader))
	f.sum = crc32.Update(crc32.Update(f.sum, castagnoli, f.pending[:4]), castagnoli, f.pending[frameHeader:])
	le.PutUint32(f.pending[4:], f.sum)
	if f.err == nil {
		_, f.err = f.out.Write(f.pending)
	}
	f.pending = f.pending[:frameHeader]
}

func (f *frames) remaining() int64 { return f.size - f.next + int64(len(f.pending)) }

// fill reads the next frame.
func (f *frames) fill() {
	var header [frameHeader]byte
	f.offset = f.next
	_, err := io.ReadFull(f.in, header[:])
	length := int64(le.Uint32(header[:]))
	if f.next += frameHeader + length; err == nil && f.next <= f.size {
		f.buffer = slices.Grow(f.buffer[:0], int(length))[:length]
		_, err = io.ReadFull(f.in, f.buffer)
		f.sum = crc32.Update(crc32.Update(f.sum, castagnoli, header[:4]), castagnoli, f.buffer)
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		f.err = err
	case err != nil || f.next > f.size || f.sum != le.Uint32(header[4:]):
		f.err = f.damaged()
	default:
		f.pending = f.buffer
	}
}

// more makes sure that there are bytes to read, and reports whether there are. A file that ends here is damaged.
func (f *frames) more() bool {
	if f.err == nil && len(f.pending) == 0 {
		if f.fill(); f.err == nil && len(f.pending) == 0 {
			f.err = f.damaged()
		}
	}
	return f.err == nil
}

func (f *frames) read(dst []byte) {
	for len(dst) > 0 && f.more() {
		n := copy(dst, f.pending)
		dst, f.pending = dst[n:], f.pending[n:]
	}
	clear(dst)
}

// readVarint reads a number, which the writer never splits between frames.
func (f *frames) readVarint() int64 {
	if !f.more() {
		return 0
	}
	value, n := binary.Varint(f.pending)
	if n <= 0 {
		f.err = f.damaged()
		return 0
	}
	f.pending = f.pending[n:]
	return value
}
