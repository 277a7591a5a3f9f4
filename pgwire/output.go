package pgwire

import (
	"net"

	"github.com/jackc/pgx/v5/pgproto3"
)

// outputSize is how much output is gathered before it is written.
const outputSize = 64 << 10

// output buffers what goes to a client. Once a write has failed, all later ones do.
type output struct {
	socket net.Conn
	failed func()
	buffer []byte
	err    error

	parts  [2][]byte // kept here so that a write does not allocate
	vector net.Buffers
}

func (o *output) put(message pgproto3.BackendMessage) {
	encoded, err := message.Encode(o.buffer)
	if err != nil {
		o.fail()
		return
	}
	if o.buffer = encoded; len(o.buffer) >= outputSize {
		_ = o.flush() // the failure is kept
	}
}

// send buffers framed messages, or writes them from where they are if they do not fit.
func (o *output) send(messages []byte) error {
	if len(o.buffer)+len(messages) >= outputSize {
		return o.write(messages)
	}
	o.buffer = append(o.buffer, messages...)
	return o.err
}

func (o *output) flush() error { return o.write(nil) }

// write writes the buffer and then more, with one system call.
func (o *output) write(more []byte) error {
	if o.err == nil && len(o.buffer)+len(more) > 0 {
		o.parts = [2][]byte{o.buffer, more}
		o.vector = o.parts[:]
		if _, err := o.vector.WriteTo(o.socket); err != nil {
			o.fail()
		}
		clear(o.parts[:])
	}
	if o.buffer = o.buffer[:0]; cap(o.buffer) > maxIdleSize {
		o.buffer = nil
	}
	return o.err
}

func (o *output) fail() {
	o.err = errClientLeft
	o.failed()
}
