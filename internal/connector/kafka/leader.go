package kafka

import (
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"aurora-sql/internal/connector/driver"
)

// Fetch has transactions from version 4, and the ids of topics from version 13.
const leastFetchVersion, greatestFetchVersion = 4, 13

var errProtocol = errors.New("the answer is not in Kafka's protocol")

// leader is a connection to one broker, for fetching. The library's own connections allocate a new buffer for each answer,
// which costs about as much as to decode the JSON in it.
type leader struct {
	conn         net.Conn
	release      func() bool
	largest      int // answer
	fetchVersion int16
	correlation  int32
	out          []byte
}

// dialLeader connects and logs in. The connection is closed when the context ends, if not before.
func (c *client) dialLeader(ctx context.Context, address string, largest int) (_ *leader, err error) {
	l, dialer := &leader{largest: largest}, &net.Dialer{Timeout: driver.ConnectTimeout}
	if c.tls != nil {
		l.conn, err = (&tls.Dialer{NetDialer: dialer, Config: c.tls}).DialContext(ctx, "tcp", address)
	} else {
		l.conn, err = dialer.DialContext(ctx, "tcp", address)
	}
	if err != nil {
		return nil, err
	}
	l.release = context.AfterFunc(ctx, func() { l.conn.Close() })
	if err = l.chooseVersion(); err == nil && c.mechanism != nil {
		err = c.logIn(ctx, l, address)
	}
	if err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *leader) close() {
	l.release()
	l.conn.Close()
}

func (l *leader) chooseVersion() error {
	var versions kmsg.ApiVersionsResponse
	if err := l.exchange(&kmsg.ApiVersionsRequest{}, &versions, new([]byte)); err != nil {
		return err
	}
	for _, key := range versions.ApiKeys {
		if key.ApiKey == kmsg.Fetch.Int16() && key.MaxVersion >= leastFetchVersion {
			l.fetchVersion = max(min(key.MaxVersion, greatestFetchVersion), key.MinVersion)
			return nil
		}
	}
	return kerr.UnsupportedVersion
}

func (c *client) logIn(ctx context.Context, l *leader, address string) error {
	var handshake kmsg.SASLHandshakeResponse
	if err := l.exchange(&kmsg.SASLHandshakeRequest{Version: 1, Mechanism: c.mechanism.Name()}, &handshake, new([]byte)); err != nil {
		return err
	}
	if err := kerr.ErrorForCode(handshake.ErrorCode); err != nil {
		return err
	}
	session, message, err := c.mechanism.Authenticate(ctx, address)
	for done := false; err == nil && !done; {
		var answer kmsg.SASLAuthenticateResponse
		if err = l.exchange(&kmsg.SASLAuthenticateRequest{SASLAuthBytes: message}, &answer, new([]byte)); err == nil {
			err = kerr.ErrorForCode(answer.ErrorCode)
		}
		if err == nil {
			done, message, err = session.Challenge(answer.SASLAuthBytes)
		}
	}
	return err
}

var formatter = kmsg.NewRequestFormatter(kmsg.FormatterClientID(clientID))

// exchange sends a request, and reads its response, which refers to the buffer.
func (l *leader) exchange(request kmsg.Request, response kmsg.Response, buffer *[]byte) error {
	if err := l.conn.SetDeadline(time.Now().Add(driver.ConnectTimeout + fetchWait)); err != nil {
		return err
	}
	l.correlation++
	l.out = formatter.AppendRequest(l.out[:0], request, l.correlation)
	if _, err := l.conn.Write(l.out); err != nil {
		return err
	}
	var length [4]byte
	if _, err := io.ReadFull(l.conn, length[:]); err != nil {
		return err
	}
	size := int(binary.BigEndian.Uint32(length[:]))
	if size > l.largest {
		return fmt.Errorf("the answer has %d bytes, which is more than max_message_size allows", size)
	}
	if err := l.conn.SetDeadline(time.Now().Add(driver.ConnectTimeout + time.Duration(size)*time.Second/slowestRate)); err != nil {
		return err
	}
	*buffer = slices.Grow((*buffer)[:0], size)[:size]
	if _, err := io.ReadFull(l.conn, *buffer); err != nil {
		return err
	}
	body := kbin.Reader{Src: *buffer}
	if body.Int32() != l.correlation {
		return errProtocol
	}
	if request.IsFlexible() {
		kmsg.SkipTags(&body)
	}
	if response.SetVersion(request.GetVersion()); !body.Ok() || response.ReadFrom(body.Src) != nil {
		return errProtocol
	}
	return nil
}

// slowestRate is the bytes a second below which a connection counts as broken.
const slowestRate = 64 << 10
