package mqtt

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/eclipse/paho.golang/packets"

	"aurora-sql/internal/connector/driver"
)

const (
	// keepAlive is the seconds of silence after which either end gives the other up, unless the broker asks for fewer.
	keepAlive   = 30
	bufferBytes = 64 << 10
)

// client is one connection to a broker. One goroutine may receive, and any may send.
type client struct {
	*settings
	*driver.Group
	// accepted is the broker's answer to CONNECT.
	accepted *packets.Connack

	release func() // the client ID
	socket  *socket
	reader  *bufio.Reader

	mu     sync.Mutex
	writer *bufio.Writer
	pings  int64 // sent so far
}

// temporary asks for a session that begins and ends with its connection.
func temporary() *packets.Connect {
	return &packets.Connect{CleanStart: true, Properties: &packets.Properties{}}
}

// connect opens a connection, which must be closed.
func connect(ctx context.Context, s *settings, logger *slog.Logger, request *packets.Connect) (_ *client, err error) {
	c := &client{settings: s, Group: driver.NewGroup(ctx, logger)}
	defer func() {
		if err != nil {
			c.Close()
		}
	}()
	if c.release, err = s.claim(ctx); err != nil {
		return nil, err
	}
	if c.socket, err = dial(c.Context, s); err != nil {
		return nil, err
	}
	c.reader, c.writer = bufio.NewReaderSize(c.socket, bufferBytes), bufio.NewWriterSize(c.socket, bufferBytes)
	if c.accepted, err = c.greet(request); err != nil {
		return nil, err
	}
	c.socket.patience = keepAlive * time.Second
	interval := c.socket.patience
	if asked := c.accepted.Properties.ServerKeepAlive; asked != nil && *asked > 0 {
		interval = min(interval, time.Duration(*asked)*time.Second)
	}
	c.Go("an MQTT keep-alive", func() error { return c.keepAlive(interval / 3) })
	return c, nil
}

func (c *client) greet(request *packets.Connect) (*packets.Connack, error) {
	request.ProtocolName, request.ProtocolVersion, request.KeepAlive = "MQTT", 5, keepAlive
	request.ClientID = c.clientID
	request.Username, request.UsernameFlag = c.user, c.user != ""
	request.Password, request.PasswordFlag = []byte(c.password), c.password != ""
	if err := c.send(request); err != nil {
		return nil, err
	}
	// Every version begins its answer with the type, the length, the flags and a code.
	start, err := c.reader.Peek(4)
	switch {
	case err != nil:
		return nil, c.Unreachable(err).WithHint("Check that this is an MQTT 5 broker, and whether it expects TLS.")
	case start[0] != packets.CONNACK<<4:
		return nil, c.Unreachable(errNotMQTT).WithHint("Check the scheme and the port of the URL.")
	case start[1] == 2 && start[3] == oldUnsupportedVersion || start[1] < 0x80 && start[3] == packets.ConnackUnsupportedProtocolVersion:
		return nil, oldBroker(c.Address)
	}
	answer, err := c.receive(0)
	if err != nil {
		return nil, err
	}
	accepted := answer.control.(*packets.Connack)
	if err := refusal("the connection", accepted.ReasonCode, accepted.Properties); err != nil {
		return nil, err
	}
	return accepted, nil
}

// keepAlive pings in real time, which is the broker's. It does not wait for answers, which may be queued behind messages
// that a slow query holds up. A dead broker shows as a read that gets nothing.
func (c *client) keepAlive(interval time.Duration) error {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-c.Context.Done():
			return nil
		case <-ticker.C:
			if _, err := c.ping(); err != nil {
				return err
			}
		}
	}
}

// ping sends a PINGREQ, and says how many PINGRESPs will have come once it has been answered.
func (c *client) ping() (int64, error) {
	c.mu.Lock()
	c.pings++
	count := c.pings
	_, _ = (&packets.Pingreq{}).WriteTo(c.writer) // the flush reports the same error
	c.mu.Unlock()
	return count, c.flush()
}

// queue buffers a packet until the next flush.
func (c *client) queue(packet io.WriterTo) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := packet.WriteTo(c.writer)
	return c.broken(err)
}

// queueAck buffers a PUBACK, PUBREC, PUBREL or PUBCOMP that reports success. The flush reports any error.
func (c *client) queueAck(kind byte, id uint16) {
	c.mu.Lock()
	defer c.mu.Unlock()
	first := kind << 4
	if kind == packets.PUBREL {
		first |= 2 // the standard fixes its flags so
	}
	_, _ = c.writer.Write(append(c.writer.AvailableBuffer(), first, 2, byte(id>>8), byte(id)))
}

func (c *client) flush() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.broken(c.writer.Flush())
}

func (c *client) send(packet io.WriterTo) error {
	if err := c.queue(packet); err != nil {
		return err
	}
	return c.flush()
}

func (c *client) broken(err error) error {
	if err == nil {
		return nil
	}
	return c.Blame(c.Lost(err))
}

// Close says goodbye, if the broker is still there.
func (c *client) Close() {
	c.Group.Close()
	if c.accepted != nil && c.send(&packets.Disconnect{Properties: &packets.Properties{}}) == nil {
		c.socket.linger()
	}
	if c.socket != nil {
		c.socket.conn.Close()
	}
	if c.release != nil {
		c.release()
	}
}
