package format

import (
	"bytes"
	"io"

	"aurora-sql/internal/base/bytesize"
	"aurora-sql/internal/base/sqlerr"
)

// Reader reads a file, or the body of a request, as a series of messages. Its Decoder takes what its Splitter gives.
type Reader struct {
	*Splitter
	Decoder
}

// LineEncoder writes a file that a Reader can read. It belongs to one goroutine.
type LineEncoder interface {
	// AppendHeader appends what a file begins with, if anything.
	AppendHeader(dst []byte) []byte
	// AppendLine appends one row, and a line ending.
	AppendLine(dst []byte, rows *Rows, row int) ([]byte, error)
}

// Padding is how many zero bytes follow the data that a Cutter is given, within its capacity.
const Padding = 128

// A Cutter finds the message that some data begins with, and says how many bytes it has used. It gives no message if it has
// only passed over something, and uses no bytes if it needs more of them. The message begins where the data does. With
// an error, the bytes used are those before the fault.
type Cutter func(data []byte, atEOF bool) (message []byte, used int, err error)

// Splitter cuts a stream of text into messages, in memory that is bounded by the largest.
type Splitter struct {
	source io.Reader
	cut    Cutter
	limit  int

	buffer     []byte // of which buffer[start:end] is yet to be cut
	start, end int
	sourceErr  error
	err        error
	// After a message that was too long, tooLong is how much to pass over. It is toLineEnd if only its line is known to end it.
	tooLong int

	counted int   // the place in the buffer of the last message, or fault
	line    int64 // of that place
	dropped int64 // how many bytes came before the buffer
}

const (
	windowSize = 64 << 10
	toLineEnd  = -1
)

// ByteOrderMark is what some editors begin a file with. It is no part of the text.
const ByteOrderMark = "\xef\xbb\xbf"

// WithoutByteOrderMark drops one from the start of a message.
func WithoutByteOrderMark(message []byte) []byte {
	if len(message) >= len(ByteOrderMark) && string(message[:len(ByteOrderMark)]) == ByteOrderMark {
		return message[len(ByteOrderMark):]
	}
	return message
}

var errUTF16 = sqlerr.New(sqlerr.CharacterNotInRepertoire, "the text is encoded in UTF-16").WithHint("Convert it to UTF-8.")

// NewSplitter reads messages of up to limit bytes.
func NewSplitter(source io.Reader, limit int, cut Cutter) *Splitter {
	return &Splitter{source: source, cut: cut, limit: limit, line: 1}
}

// Next gives the next message, which is valid until the next call, or io.EOF. A message may be malformed, which is for its
// decoder to find. After an error, which may be the source's own, there are no more.
func (s *Splitter) Next() ([]byte, error) {
	if s.buffer == nil {
		s.begin()
	}
	if s.err == nil && s.tooLong != 0 {
		s.passTooLong()
	}
	for s.err == nil {
		atEOF := s.sourceErr == io.EOF //nolint:errorlint // a reader gives it unwrapped, and a failure that wraps it is no end
		message, used, err := s.cut(s.buffer[s.start:s.end], atEOF)
		switch {
		case err != nil:
			s.fail(s.start+used, err)
		case len(message) > s.limit, used == 0 && s.end-s.start > s.limit+windowSize:
			s.fail(s.start, sqlerr.New(sqlerr.ProgramLimitExceeded, "a row is longer than %s", bytesize.Format(int64(s.limit))).
				WithHint("Check for a quote that is not closed."))
			if s.tooLong = used; used == 0 && !bytes.ContainsAny(s.buffer[s.start:][:s.limit], "\r\n") {
				s.tooLong = toLineEnd
			}
		case message != nil:
			s.countTo(s.start)
			s.start += used
			return message, nil
		case used > 0:
			s.start += used
		case s.sourceErr != nil:
			s.fail(s.start, s.sourceErr)
		default:
			s.fill()
		}
	}
	return nil, s.err
}

// SkipTooLong lets Next go on after it has failed for a message that is too long, and reports whether it can. It cannot if
// the message has several lines and its end is not in sight, since one of those lines might be taken for a message.
func (s *Splitter) SkipTooLong() bool {
	if s.tooLong != 0 {
		s.err = nil
	}
	return s.tooLong != 0
}

func (s *Splitter) passTooLong() {
	for s.tooLong == toLineEnd {
		if end := bytes.IndexByte(s.buffer[s.start:s.end], '\n'); end >= 0 {
			s.tooLong = end + 1
		} else if s.start = s.end; s.sourceErr != nil {
			s.tooLong = 0
		} else {
			s.fill()
		}
	}
	s.start, s.tooLong = s.start+s.tooLong, 0
}

// Line is the line on which the last message began, or on which Next failed. The first is 1.
func (s *Splitter) Line() int64 { return s.line }

// Offset is how many bytes of the stream come before the last message.
func (s *Splitter) Offset() int64 { return s.dropped + int64(s.counted) }

// LineOf is the line of a fault that a decoder has found in the last message.
func (s *Splitter) LineOf(fault error) int64 {
	before := s.buffer[s.counted:min(s.counted+max(sqlerr.From(fault).Offset-1, 0), s.start)]
	return s.line + int64(bytes.Count(before, []byte("\n")))
}

func (s *Splitter) begin() {
	s.buffer = make([]byte, windowSize+Padding)
	s.fill()
	switch {
	case bytes.HasPrefix(s.buffer, []byte(ByteOrderMark)):
		s.start = len(ByteOrderMark)
	case string(s.buffer[:2]) == "\xff\xfe", string(s.buffer[:2]) == "\xfe\xff":
		s.err = errUTF16
	}
}

func (s *Splitter) fail(at int, err error) {
	s.countTo(at)
	s.err = err
}

func (s *Splitter) countTo(at int) {
	s.line += int64(bytes.Count(s.buffer[s.counted:at], []byte("\n")))
	s.counted = at
}

// fill reads until the buffer is full. An unfinished message is cut again from its start, so the buffer doubles to keep
// that work in proportion.
func (s *Splitter) fill() {
	s.countTo(s.start)
	pending := s.buffer[s.start:s.end]
	if size := min(2*len(pending), s.limit+2*windowSize) + Padding; size > len(s.buffer) {
		s.buffer = make([]byte, size)
	}
	s.dropped += int64(s.start)
	s.counted, s.start, s.end = 0, 0, copy(s.buffer, pending)
	for room := len(s.buffer) - Padding; s.end < room && s.sourceErr == nil; {
		var n int
		n, s.sourceErr = s.source.Read(s.buffer[s.end:room])
		s.end += n
	}
	clear(s.buffer[s.end:][:Padding])
}
