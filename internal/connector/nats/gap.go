package nats

import (
	"errors"
	"slices"

	"github.com/nats-io/nats.go/jetstream"
)

// A consumer passes over the messages of other subjects and those that have been removed alike, and a stream does not
// remember the subjects of what it has removed. So a jump in the sequence is a gap if the stream lacks any of the messages
// that were passed over, unless they can be shown not to have been ours.

// maxHoles is how many holes a stream may be asked to list.
const maxHoles = 50_000

// survey is what a stream was found to have, after some deliveries had been received.
type survey struct {
	jetstream.StreamState
	// oldestOurs is the first sequence number that matches the subject, or 0. It is looked up only if there are holes.
	oldestOurs uint64
}

// followsGap reports whether messages of ours may have been removed between the position and a delivery.
func (s *source) followsGap(d *delivery) (bool, error) {
	after := s.position.Sequence
	// The server sends our messages as they come to a consumer that is up to date, and is asking for more.
	wasWaiting := s.isCaughtUp && !d.followsPause
	switch {
	case d.sequence <= after+1:
		return false, nil
	case s.readsAll && d.sequence > max(after, s.position.Backlog)+1:
		return true, nil
	case wasWaiting && d.pending == 0:
		return false, nil
	}
	if err := s.takeSurvey(); err != nil {
		return false, err
	}
	if wasWaiting { // but a burst may have pushed its own first messages out
		return s.survey.FirstSeq >= d.sequence, nil
	}
	if s.isNew { // a full stream loses its oldest messages while the source is finding them
		after = max(after, s.position.Backlog)
	}
	return min(s.survey.FirstSeq, d.sequence) > after+1 || s.survey.mayHaveLost(after, max(after, s.position.Backlog), d.sequence), nil
}

// mayHaveLost reports whether there are holes between two sequence numbers that may have been our messages. Limits and
// purges take a subject's oldest messages first, so they have taken none of ours while one that has been read remains.
func (v *survey) mayHaveLost(read, after, before uint64) bool {
	if v.NumDeleted == 0 || before <= after+1 || v.oldestOurs != 0 && v.oldestOurs <= read {
		return false
	}
	i, _ := slices.BinarySearch(v.Deleted, after+1)
	return v.NumDeleted > len(v.Deleted) || i < len(v.Deleted) && v.Deleted[i] < before
}

func (s *source) takeSurvey() error {
	if s.survey != nil {
		return nil
	}
	info, err := s.stream.Info(s.Context)
	if err != nil {
		return err
	}
	if s.survey = (&survey{StreamState: info.State}); info.State.NumDeleted == 0 {
		return nil
	}
	if oldest, err := s.stream.GetMsg(s.Context, 1, jetstream.WithGetMsgSubject(s.subject)); err == nil {
		s.survey.oldestOurs = oldest.Sequence
	} else if !errors.Is(err, jetstream.ErrMsgNotFound) {
		return err
	}
	if info.State.NumDeleted > maxHoles || !s.survey.mayHaveLost(s.position.Sequence, s.position.Backlog, info.State.LastSeq+1) {
		return nil
	}
	if info, err = s.stream.Info(s.Context, jetstream.WithDeletedDetails(true)); err == nil {
		s.survey.StreamState = info.State
		slices.Sort(s.survey.Deleted)
	}
	return err
}
