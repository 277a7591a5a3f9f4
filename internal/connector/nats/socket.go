package nats

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net"
	"strconv"
	"time"

	"aurora-sql/internal/connector/driver"
)

const (
	// maxLine bounds a line of the protocol. The longest is the greeting, which lists the cluster's servers.
	maxLine = 64 << 10
	// maxFrame bounds a message. A server is not to be set up for any over 64 MB.
	maxFrame = 65 << 20
)

var (
	errNotNATS   = errors.New("it does not greet as a NATS server")
	errMalformed = errors.New("the server sent a malformed or oversized message")
)

// socket is a connection that checks the length of each message on its way to the library. That allocates whatever a
// length asks for, on a goroutine of its own, where a failure would end the server.
type socket struct {
	net.Conn
	reader *bufio.Reader
	// line is what remains to be passed on of the present line, and payload counts the bytes that follow it.
	line    []byte
	payload int
	// afterPayload says that the next line must be empty.
	afterPayload bool
}

// dial connects, and begins TLS after the server's greeting, as the protocol has it.
func dial(ctx context.Context, endpoint *driver.Endpoint) (*socket, error) {
	conn, err := endpoint.DialTCP(ctx)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(driver.ConnectTimeout)) // the read reports the same error
	s := &socket{reader: bufio.NewReaderSize(conn, maxLine)}
	if err = s.readLine(); err == nil {
		err = checkGreeting(s.line, endpoint.TLS != nil)
	}
	if err != nil {
		conn.Close()
		return nil, endpoint.Unreachable(err)
	}
	if s.Conn, err = endpoint.Secure(ctx, conn); err != nil {
		return nil, err
	}
	s.line = bytes.Clone(s.line)
	s.reader.Reset(s.Conn)
	return s, nil
}

func checkGreeting(line []byte, useTLS bool) error {
	var info struct {
		TLSRequired  bool `json:"tls_required"`
		TLSAvailable bool `json:"tls_available"`
	}
	switch text, isInfo := bytes.CutPrefix(line, []byte("INFO ")); {
	case !isInfo || json.Unmarshal(text, &info) != nil:
		return errNotNATS
	case info.TLSRequired && !useTLS:
		return errors.New("the server requires TLS, so the URL must begin with tls://")
	case useTLS && !info.TLSRequired && !info.TLSAvailable:
		return errors.New("the server does not offer TLS")
	}
	return nil
}

// Read passes on as much as has arrived.
func (s *socket) Read(into []byte) (total int, err error) {
	for err == nil && total < len(into) && (total == 0 || s.reader.Buffered() > 0 || len(s.line) > 0) {
		n := 0
		switch rest := into[total:]; {
		case len(s.line) > 0:
			n = copy(rest, s.line)
			s.line = s.line[n:]
		case s.payload > 0:
			n, err = s.reader.Read(rest[:min(len(rest), s.payload)])
			s.payload -= n
		default:
			err = s.readLine()
		}
		total += n
	}
	if err != nil {
		s.reader.Reset(failedReader{err}) // the library drops an error that comes with data
	}
	return total, err
}

func (s *socket) readLine() error {
	line, err := s.reader.ReadSlice('\n')
	if err != nil {
		return err
	}
	text := bytes.TrimSpace(line)
	if s.afterPayload != (len(text) == 0) {
		return errMalformed
	}
	// Only MSG and HMSG begin so, in either case. They end with the length.
	if s.afterPayload = bytes.IndexByte([]byte("MmHh"), line[0]) >= 0; s.afterPayload {
		length, err := strconv.ParseUint(string(text[bytes.LastIndexAny(text, " \t")+1:]), 10, 64)
		if err != nil || length > maxFrame {
			return errMalformed
		}
		s.payload = int(length)
	}
	s.line = line
	return nil
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }

// Dial implements natsgo.CustomDialer, by which the library takes the connection over.
func (s *socket) Dial(_, _ string) (net.Conn, error) { return s, nil }

// SkipTLSHandshake tells the library that any handshake has been made.
func (s *socket) SkipTLSHandshake() bool { return true }
