package kafka

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"aurora-sql/internal/connector/driver"
)

const offsetsPrefix = "offsets/"

// offsets is how far one partition has been read, as it is stored.
type offsets struct {
	Topic     string `json:"topic"`
	TopicID   []byte `json:"topic_id"`
	Partition int32  `json:"partition"`
	Next      int64  `json:"next"`
	// Last and Epoch are the offset and the leader's epoch of the last record, by which a truncation can be told. Epoch is
	// negative if there has been none.
	Last  int64 `json:"last"`
	Epoch int32 `json:"epoch"`
}

// partition is one partition of a source.
type partition struct {
	offsets
	order    driver.Partition
	unsaved  bool
	end      int64     // the broker's high watermark
	answered time.Time // when the broker gave that
}

func (id partitionID) record() string {
	return fmt.Sprintf("%s%s/%d", offsetsPrefix, id.topic, id.number)
}

func (s *source) load() error {
	for name, record := range s.in.Saved(offsetsPrefix) {
		p := &partition{}
		if err := json.Unmarshal(record, &p.offsets); err != nil {
			return driver.Unreadable(name, err)
		}
		s.partitions[partitionID{p.Topic, p.Partition}] = p
	}
	return nil
}

// bounds is what the brokers say of the partitions.
type bounds struct {
	first, end kadm.ListedOffsets
	start      kadm.ListedOffsets          // where a new source begins
	epochEnds  kadm.OffsetsForLeaderEpochs // where the epoch of each partition's last record ended
}

func (s *source) askBounds(ctx context.Context, found layout) (b bounds, err error) {
	check := func(listed kadm.ListedOffsets, listErr error) kadm.ListedOffsets {
		if err == nil {
			err = cmp.Or(listErr, listed.Error())
		}
		for id := range found {
			if _, ok := listed.Lookup(id.topic, id.number); !ok && err == nil { // the library's own metadata is older
				err = kerr.UnknownTopicOrPartition
			}
		}
		return listed
	}
	b.first = check(s.admin.ListStartOffsets(ctx, s.topics...))
	switch b.start = b.first; {
	case len(s.partitions) > 0:
	case s.start.Latest:
		b.start = check(s.admin.ListCommittedOffsets(ctx, s.topics...))
	case !s.start.Time.IsZero():
		b.start = check(s.admin.ListOffsetsAfterMilli(ctx, s.start.Time.UnixMilli(), s.topics...))
	}
	b.end = check(s.admin.ListEndOffsets(ctx, s.topics...))
	var epochs kadm.OffsetForLeaderEpochRequest
	for id, p := range s.partitions {
		if at, exists := found[id]; exists && p.Epoch >= 0 && p.Epoch < at.epoch {
			epochs.Add(id.topic, id.number, p.Epoch)
		}
	}
	if err == nil && len(epochs) > 0 {
		b.epochEnds, err = s.admin.OffsetForLeaderEpoch(ctx, epochs)
	}
	return b, err
}

// place gives each partition of a layout its next offset, and finds any gap before that.
func (s *source) place(ctx context.Context, found layout) error {
	var b bounds
	if err := settle(ctx, func() (err error) { b, err = s.askBounds(ctx, found); return err }); err != nil {
		return s.explain("list the offsets", err)
	}
	isNew := len(s.partitions) == 0
	for id, at := range found {
		first, end := b.first[id.topic][id.number].Offset, b.end[id.topic][id.number].Offset
		p, gap := s.partitions[id], ""
		restart := func(next int64) {
			p.offsets, p.unsaved = offsets{Topic: id.topic, TopicID: at.topicID[:], Partition: id.number, Next: next, Epoch: -1}, true
		}
		if p == nil {
			p = &partition{}
			restart(0) // all that a later partition has had came after the source's start
		}
		switch epoch, hasEpoch := b.epochEnds[id.topic][id.number]; {
		case isNew:
			restart(b.start[id.topic][id.number].Offset)
		case isOtherTopic(p.TopicID, at.topicID):
			gap = fmt.Sprintf("topic %q has been deleted and created again", id.topic)
			restart(first)
		case p.Next < first:
			gap = fmt.Sprintf("offsets %d to %d of %s were deleted before they were read", p.Next, first-1, id)
			restart(first)
		case hasEpoch && epoch.Err == nil && epoch.EndOffset >= 0 && epoch.EndOffset <= p.Last:
			gap = fmt.Sprintf("%s has been truncated to offset %d, after it was read up to %d", id, epoch.EndOffset, p.Last)
			restart(max(epoch.EndOffset, first))
		case p.Next > end:
			gap = fmt.Sprintf("%s ends at offset %d, but has been read up to %d", id, end, p.Next)
			restart(end)
		}
		if gap != "" {
			if err := driver.Gap(s.in, "%s", gap); err != nil {
				return err
			}
		}
		p.TopicID = at.topicID[:]
		s.partitions[id], p.order, p.end, p.answered = p, s.in.Partition(id.record()), end, time.Time{}
	}
	return s.dropLost(found)
}

// isOtherTopic compares two ids of a topic. A broker that is too old to have ids gives zeros.
func isOtherTopic(stored []byte, id kadm.TopicID) bool {
	var none kadm.TopicID
	return !bytes.Equal(stored, id[:]) && id != none && !bytes.Equal(stored, none[:])
}

// dropLost forgets the partitions that a layout lacks. A topic never has fewer, unless it has been created again.
func (s *source) dropLost(found layout) error {
	for id, p := range s.partitions {
		if _, exists := found[id]; exists {
			continue
		}
		if err := driver.Gap(s.in, "%s no longer exists", id); err != nil {
			return err
		}
		if delete(s.partitions, id); p.order != nil {
			p.order.Remove()
		}
		s.lost = append(s.lost, id)
	}
	return nil
}

// save adds to a batch the offsets that have changed, and reports whether there were any.
func (s *source) save(batch driver.Batch) (changed bool, err error) {
	for _, id := range s.lost {
		batch.Save(id.record(), nil)
	}
	s.lost = nil
	for id, p := range s.partitions {
		if !p.unsaved {
			continue
		}
		record, err := json.Marshal(p.offsets)
		if err != nil {
			return false, err
		}
		batch.Save(id.record(), record)
		p.unsaved, changed = false, true
	}
	return changed, nil
}
