package nats

import (
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"aurora-sql/internal/connector/driver"
)

const positionRecord = "position"

// position is how far a source has read its stream.
type position struct {
	// Created tells the stream from a later one of the same name.
	Created time.Time `json:"created"`
	// Sequence is the last that has been read, or passed over as another subject's.
	Sequence uint64 `json:"sequence"`
	// Backlog is the last that the stream had when the source began. The holes up to there may be older than the source.
	Backlog uint64 `json:"backlog"`
	// Last and LastTime name the last message that has been read, if any.
	Last     uint64    `json:"last,omitempty"`
	LastTime time.Time `json:"last_time,omitzero"`
}

// place creates the source's consumer, just after the stored position if that holds good.
func (s *source) place() (*jetstream.ConsumerInfo, error) {
	stored, err := driver.Load[position](s.in, positionRecord)
	if err != nil {
		return nil, err
	}
	if stored == nil {
		return s.begin(s.start)
	}
	info := s.stream.CachedInfo()
	if !info.Created.Equal(stored.Created) {
		if err := driver.Gap(s.in, "stream %q has been deleted and created again", info.Config.Name); err != nil {
			return nil, err
		}
		return s.begin(driver.Start{})
	}
	if rewound, err := s.isRewound(stored); err != nil {
		return nil, err
	} else if !rewound {
		s.position = *stored
		return s.createConsumer(s.stream, jetstream.ConsumerConfig{DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: stored.Sequence + 1})
	}
	if err := driver.Gap(s.in, "stream %q has lost its newest messages, as in a crash or a restore", info.Config.Name); err != nil {
		return nil, err
	}
	if stored.Last == 0 {
		return s.begin(s.start)
	}
	return s.begin(driver.Start{Time: stored.LastTime.Add(time.Nanosecond)})
}

// isRewound reports whether the stream gives out again sequence numbers that the source has passed.
func (s *source) isRewound(stored *position) (bool, error) {
	if isShorter := s.stream.CachedInfo().State.LastSeq < stored.Sequence; isShorter || stored.Last == 0 {
		return isShorter, nil
	}
	last, err := s.stream.GetMsg(s.Context, stored.Last)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return false, nil
	}
	return err == nil && !last.Time.Equal(stored.LastTime), err
}

// begin takes a new place in the stream, and stores it.
func (s *source) begin(start driver.Start) (*jetstream.ConsumerInfo, error) {
	var config jetstream.ConsumerConfig
	switch {
	case start.Latest:
		config.DeliverPolicy = jetstream.DeliverNewPolicy
	case !start.Time.IsZero():
		config.DeliverPolicy, config.OptStartTime = jetstream.DeliverByStartTimePolicy, &start.Time
	}
	consumer, err := s.createConsumer(s.stream, config)
	if err != nil {
		return nil, err
	}
	info := s.stream.CachedInfo()
	s.position = position{Created: info.Created, Sequence: consumer.Delivered.Stream, Backlog: info.State.LastSeq}
	s.isNew = true
	return consumer, driver.CommitWith(s.in.Begin(), positionRecord, s.position)
}
