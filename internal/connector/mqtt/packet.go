package mqtt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/eclipse/paho.golang/packets"

	"aurora-sql/internal/base/sqlerr"
)

const (
	// maxPacket is the most that the protocol allows after a packet's type and length.
	maxPacket = 1<<28 - 1
	// headroom is what a packet may have besides a payload. The longest topic fits in it.
	headroom = 128 << 10
)

var errMalformed = errors.New("the broker sent a malformed packet")

// packet is what the broker has sent: a message, or else a control packet.
type packet struct {
	control packets.Packet

	topic   string
	qos     byte
	id      uint16
	user    []packets.User
	payload []byte
	// size is the length of the packet. If it is too long, the payload is only the start.
	size int
	// fault says why the message cannot be read.
	fault error
}

// receive reads a packet. Of a message whose payload is well over a limit it keeps only the start. The broker is not told of
// the limit, because it would then drop such messages without a word.
func (c *client) receive(limit int) (p packet, err error) {
	first, err := c.reader.ReadByte()
	if err != nil {
		return p, c.broken(err)
	}
	size, err := binary.ReadUvarint(c.reader)
	if err != nil {
		return p, c.broken(err)
	}
	kind := first >> 4
	if kind == 0 || size > maxPacket || kind != packets.PUBLISH && size > headroom {
		return p, c.broken(errMalformed)
	}
	p.size = int(size)
	kept := p.size
	if p.size > limit+headroom {
		kept = headroom
		p.fault = sqlerr.New(sqlerr.ProgramLimitExceeded, "the message has %d bytes with its topic and properties, and the limit is %d", p.size, limit).
			WithHint("Only its start is listed. Raise max_message_size to read such messages.")
	}
	body := make([]byte, kept)
	if _, err = io.ReadFull(c.reader, body); err == nil {
		_, err = c.reader.Discard(p.size - kept)
	}
	switch {
	case err != nil:
		return p, c.broken(err)
	case kind == packets.PUBLISH:
		p.qos = first >> 1 & 3
		err = p.unpackMessage(body)
	case kind == packets.DISCONNECT && len(body) == 0: // a normal one may leave its code out
		p.control = &packets.Disconnect{}
	default:
		p.control = packets.NewControlPacket(kind).Content
		err = p.control.Unpack(bytes.NewBuffer(body))
	}
	if err != nil {
		return p, c.broken(errMalformed)
	}
	if goodbye, ok := p.control.(*packets.Disconnect); ok {
		return p, c.dismissal(goodbye)
	}
	return p, nil
}

// unpackMessage fails only if the message cannot even be acknowledged. A publisher wrote the properties, so bad ones are
// the fault of one message, which must not hold up the rest.
func (p *packet) unpackMessage(body []byte) error {
	if len(body) < 2 || p.qos > 2 {
		return errMalformed
	}
	topicEnd := 2 + int(binary.BigEndian.Uint16(body))
	idEnd := topicEnd + 2*int(min(p.qos, 1))
	if len(body) <= idEnd {
		return errMalformed
	}
	if p.topic = string(body[2:topicEnd]); p.qos > 0 {
		p.id = binary.BigEndian.Uint16(body[topicEnd:])
	}
	if body[idEnd] == 0 { // no properties
		p.payload = body[idEnd+1:]
		return nil
	}
	var properties packets.Properties
	rest := bytes.NewBuffer(body[idEnd:])
	if err := properties.Unpack(rest, packets.PUBLISH); err != nil && p.fault == nil {
		p.fault = sqlerr.New(sqlerr.ProtocolViolation, "the message has malformed properties: %w", err)
	}
	p.user, p.payload = properties.User, rest.Bytes()
	return nil
}

// footprint is about how much memory the packet holds.
func (p *packet) footprint() int {
	const perProperty = 32
	if p.fault != nil {
		return min(p.size, cap(p.payload)+headroom)
	}
	return 2*p.size - len(p.payload) + len(p.user)*perProperty
}
