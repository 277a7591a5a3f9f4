package rowformat

import (
	"errors"
	"io"

	"aurora-sql/internal/base/sqlerr"
)

const (
	// bufferSize leaves room in the processor's cache for the train that is being filled.
	bufferSize = 128 << 10
	// maxLineSize bounds a line, or a row of the binary format.
	maxLineSize = 64 << 20
)

var errLineTooLong = sqlerr.New(sqlerr.ProgramLimitExceeded, "COPY line is longer than %d MB", maxLineSize>>20).
	WithHint("Check the data for a quote that is not closed.")

// input is a window on the source, in which a line is always contiguous.
type input struct {
	// buffer[start:end] is yet to be decoded. A block of padding follows, so that whole words and
	// blocks can be read at the end. It begins with a NUL, which serves as a last stop.
	buffer     []byte
	start, end int
	stops      []uint64 // a bit for each byte of the buffer, if the format has stops
	isASCII    bool     // no byte of it needs its encoding checked
	atEOF      bool
}

func (in *input) pending() []byte { return in.buffer[in.start:in.end] }

func (in *input) room() int { return len(in.buffer) - blockSize }

func (in *input) resize(size int) {
	buffer := make([]byte, size+blockSize)
	copy(buffer, in.buffer[:in.end])
	in.buffer = buffer
	in.stops = append(in.stops, make([]uint64, len(buffer)/blockSize-len(in.stops))...)
}

// fill reads once more, and marks the stops of the set if there is one.
func (in *input) fill(source io.Reader, set *stopSet) error {
	unmarked := in.end
	if in.start > 0 {
		in.start, in.end, unmarked = 0, copy(in.buffer, in.pending()), 0
	}
	if in.end == in.room() {
		if in.end >= maxLineSize {
			return errLineTooLong
		}
		in.resize(2 * in.end)
	}
	n, err := source.Read(in.buffer[in.end:min(in.end+bufferSize, in.room())])
	in.end += n
	in.buffer[in.end] = 0
	if set != nil {
		first := unmarked / blockSize
		in.isASCII = markStops(in.stops[first:in.end/blockSize+1], in.buffer[first*blockSize:], set) && (first == 0 || in.isASCII)
	}
	if in.atEOF = errors.Is(err, io.EOF); in.atEOF {
		return nil
	}
	return err
}
