package mqtt

import (
	"context"
	"os"
	"time"

	"github.com/eclipse/paho.golang/packets"
)

// listen passes the broker's answers on. It also notices if the connection breaks while there is nothing to send.
func (s *sink) listen() error {
	for {
		p, err := s.receive(0)
		if err != nil {
			return err
		}
		if _, isPong := p.control.(*packets.Pingresp); isPong {
			if s.pongs.Add(1); len(s.answers) > 0 { // whoever waits will wake anyway
				continue
			}
		}
		select {
		case s.answers <- p.control:
		case <-s.Context.Done():
			return nil
		}
	}
}

// awaitAnswers sends what is queued, and takes all the answers that have come once there is one.
func (s *sink) awaitAnswers() error {
	if err := s.flush(); err != nil {
		return err
	}
	timeout := time.After(s.socket.patience)
	for answered := false; !answered || len(s.answers) > 0; {
		select {
		case answer := <-s.answers:
			if err := s.note(answer); err != nil {
				return err
			}
			_, isPong := answer.(*packets.Pingresp)
			answered = answered || !isPong || s.qos == 0
		case <-timeout:
			return s.Lost(os.ErrDeadlineExceeded).WithDetail("The broker does not acknowledge messages.")
		case <-s.Context.Done():
			if len(s.answers) == 0 {
				return context.Cause(s.Context)
			}
		}
	}
	return nil
}

func (s *sink) note(answer packets.Packet) error {
	switch a := answer.(type) {
	case *packets.Pingresp:
		return nil
	case *packets.Puback:
		return s.land(a.PacketID, a.ReasonCode, a.Properties)
	case *packets.Pubcomp:
		return s.land(a.PacketID, a.ReasonCode, a.Properties)
	case *packets.Pubrec:
		if a.ReasonCode >= firstFailure {
			return s.land(a.PacketID, a.ReasonCode, a.Properties)
		}
		s.queueAck(packets.PUBREL, a.PacketID)
		return nil
	}
	return s.broken(errMalformed)
}

func (s *sink) land(id uint16, code byte, properties *packets.Properties) error {
	if id == 0 || int(id) > len(s.flights) {
		return s.broken(errMalformed)
	}
	s.flights[id-1] = flight{landed: true, refusal: refusal("a message", code, properties)}
	return nil
}
