package pgwire

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// watch reads ahead while a call waits, since the only sign of a client leaving comes after all
// that it has sent. A client that is more than a whole message's worth ahead is not followed.
func (c *conn) watch() {
	if c.watcher != nil || c.copyIn != nil && c.copyIn.err == nil {
		return
	}
	c.endCopyIn(false) // it is over, and a cancel must not interrupt the watcher in its place
	room := int64(maxMessageSize - len(c.in.buffered()))
	watcher := make(chan []byte, 1)
	c.watcher = watcher
	go func() {
		var ahead bytes.Buffer
		n, err := ahead.ReadFrom(io.LimitReader(c.in.socket, room))
		if n < room && !errors.Is(err, os.ErrDeadlineExceeded) {
			c.end(errClientLeft)
		}
		watcher <- ahead.Bytes()
	}()
}

func (c *conn) stopWatching() {
	if c.watcher == nil {
		return
	}
	_ = c.socket.SetReadDeadline(longAgo)
	c.in.add(<-c.watcher)
	c.watcher = nil
	c.resumeReading()
}
