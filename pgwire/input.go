package pgwire

import (
	"cmp"
	"encoding/binary"
	"net"
	"slices"
	"strings"
	"syscall"

	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
)

const (
	headerSize     = 5 // a type and a length
	maxMessageSize = 64 << 20
	minInputSize   = 8 << 10
	// maxIdleSize is the largest buffer that a connection keeps once it has no need of it.
	maxIdleSize = 256 << 10
)

// The types of a client's messages.
const (
	msgQuery        = 'Q'
	msgParse        = 'P'
	msgBind         = 'B'
	msgDescribe     = 'D'
	msgExecute      = 'E'
	msgClose        = 'C'
	msgFlush        = 'H'
	msgSync         = 'S'
	msgFunctionCall = 'F'
	msgTerminate    = 'X'
	msgCopyData     = 'd'
	msgCopyDone     = 'c'
	msgCopyFail     = 'f'

	messageTypes = "QPBDECHSFXdcf"
)

// input frames a client's messages. A read that is interrupted loses nothing, and can be repeated.
type input struct {
	socket  net.Conn
	account *memory.Account // for a large message, while it is handled
	buffer  []byte          // what has arrived, of which the first taken bytes are done with
	taken   int
	// copyLeft is how much of a CopyData message is still to be taken. These are never held whole.
	copyLeft int
}

func (in *input) buffered() []byte { return in.buffer[in.taken:] }

func (in *input) add(arrived []byte) {
	if len(arrived) > 0 {
		in.buffer, in.taken = append(in.buffered(), arrived...), 0
	}
}

// room returns free space to read into. The buffer grows only when what has arrived fills it,
// whatever length a header claims.
func (in *input) room() []byte {
	switch pending := in.buffered(); {
	case cap(in.buffer) > maxIdleSize && len(pending) < minInputSize:
		in.resize(minInputSize)
	case len(pending) == cap(in.buffer):
		in.resize(min(max(2*len(pending), minInputSize), len(pending)+maxMessageSize/4))
	case in.taken > 0:
		in.buffer, in.taken = in.buffer[:copy(in.buffer, pending)], 0
	}
	return in.buffer[len(in.buffer):cap(in.buffer)]
}

func (in *input) resize(size int) {
	in.buffer, in.taken = append(make([]byte, 0, size), in.buffered()...), 0
}

// widen makes the buffer as large as it may stay, for a COPY.
func (in *input) widen() {
	if cap(in.buffer) < maxIdleSize {
		in.resize(maxIdleSize)
	}
}

// need waits until n bytes are buffered.
func (in *input) need(n int) error {
	for len(in.buffered()) < n {
		read, err := in.socket.Read(in.room())
		in.buffer = in.buffer[:len(in.buffer)+read]
		if read == 0 && err != nil {
			return errClientLeft
		}
	}
	return nil
}

// poll buffers what has already arrived, if anything has, without waiting.
func (in *input) poll() bool {
	read := readArrived(in.socket, in.room())
	in.buffer = in.buffer[:len(in.buffer)+read]
	return read > 0
}

// readArrived reads without waiting. A failure here will be met again by the next real read.
func readArrived(socket net.Conn, p []byte) (read int) {
	switch socket := socket.(type) {
	case *secureSocket:
		return socket.readArrived(p)
	case syscall.Conn:
		if raw, err := socket.SyscallConn(); err == nil {
			_ = raw.Read(func(fd uintptr) bool {
				read, _ = syscall.Read(int(fd), p)
				return true
			})
		}
	}
	return max(read, 0)
}

// header checks the buffered header of the next message, and returns its type and its body's size.
func (in *input) header() (kind byte, size int, err error) {
	header := in.buffered()
	kind, size = header[0], int(int32(binary.BigEndian.Uint32(header[1:])))-4
	switch {
	case strings.IndexByte(messageTypes, kind) < 0:
		err = sqlerr.New(sqlerr.ProtocolViolation, "invalid frontend message type %d", kind)
	case size < 0, size > 0 && slices.Contains([]byte{msgFlush, msgSync, msgTerminate, msgCopyDone}, kind):
		err = sqlerr.New(sqlerr.ProtocolViolation, "invalid message length")
	case size > maxMessageSize && kind != msgCopyData:
		err = sqlerr.New(sqlerr.ProgramLimitExceeded, "message of %d bytes is larger than the limit of %d MiB", size, maxMessageSize>>20).
			WithHint("Send it in parts, or load the rows with COPY.")
	}
	return kind, size, err
}

// ready reports whether next can return without reading.
func (in *input) ready() bool {
	if in.copyLeft > 0 || len(in.buffered()) < headerSize {
		return false
	}
	kind, size, err := in.header()
	return err != nil || kind == msgCopyData || len(in.buffered()) >= headerSize+size
}

// next returns the next message, whose body is valid until the next read. The body of CopyData is
// left for readCopy, and what that has not taken is dropped here.
func (in *input) next() (kind byte, body []byte, err error) {
	if err := in.drop(); err != nil {
		return 0, nil, err
	}
	if err := in.need(headerSize); err != nil {
		return 0, nil, err
	}
	kind, size, err := in.header()
	if err != nil {
		return 0, nil, err
	}
	if kind == msgCopyData {
		in.copyLeft, size = size, 0
	}
	// It will be in the buffer, and decoded.
	if size > maxIdleSize && !in.account.Hold(2*int64(size)) {
		in.taken, in.copyLeft = in.taken+headerSize, size
		return kind, nil, cmp.Or(in.drop(), error(droppedMessage(size)))
	}
	if err := in.need(headerSize + size); err != nil {
		return 0, nil, err
	}
	body = in.buffered()[headerSize : headerSize+size]
	in.taken += headerSize + size
	return kind, body, nil
}

// droppedMessage is the size of a message that next has dropped for want of memory.
type droppedMessage int

func (droppedMessage) Error() string { return "out of memory for a message" }

// drop passes over the rest of a message that is not held whole.
func (in *input) drop() error {
	for in.copyLeft > 0 {
		if err := in.need(1); err != nil {
			return err
		}
		dropped := min(in.copyLeft, len(in.buffered()))
		in.taken += dropped
		in.copyLeft -= dropped
	}
	return nil
}

// readCopy reads from the body of a CopyData message, of which some must be left. Large reads
// bypass the buffer.
func (in *input) readCopy(p []byte) (n int, err error) {
	p = p[:min(len(p), in.copyLeft)]
	if len(in.buffered()) == 0 && len(p) >= maxIdleSize/8 {
		if n, _ = in.socket.Read(p); n == 0 {
			return 0, errClientLeft
		}
	} else {
		err = in.need(1)
		n = copy(p, in.buffered())
		in.taken += n
	}
	in.copyLeft -= n
	return n, err
}
