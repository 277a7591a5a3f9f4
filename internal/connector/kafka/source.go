package kafka

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
)

// knownFor is how long a broker's word that a partition has no more records is taken to hold.
const knownFor = 4 * fetchWait

var errLayoutChanged = errors.New("the topics' partitions have changed")

// source turns the brokers' answers into commits.
type source struct {
	*client
	in         driver.Intake
	start      driver.Start
	group      *groupOffsets
	partitions map[partitionID]*partition
	lost       []partitionID // whose records are yet to be deleted
	batch      driver.Batch
	message    driver.Message
}

func runSource(ctx context.Context, in driver.Intake) (err error) {
	s := &source{in: in, partitions: map[partitionID]*partition{}}
	if s.start, err = in.Spec().Start(); err != nil {
		return err
	}
	if err := s.load(); err != nil {
		return err
	}
	largest := max(in.Spec().Options.Bytes(driver.MaxMessageOption.Name)+partitionBytes, expandedBytes)
	s.client, err = connect(ctx, in.Spec(), kgo.MaxDecompressBatchBytes(int(largest)))
	if err != nil {
		return err
	}
	defer s.Close()
	s.group = newGroupOffsets(s.client, in)
	for {
		// When a partition moves or a broker leaves, the next layout usually works at once. Only if it does not is there an outage.
		worked, err := s.follow(ctx)
		if !worked || !isOfBrokers(err) || ctx.Err() != nil {
			return err
		}
	}
}

// brokersError is an error after which the source's own state is sound.
type brokersError struct{ error }

func (e brokersError) Unwrap() error { return e.error }

func isOfBrokers(err error) bool { return errors.As(err, &brokersError{}) }

// follow reads for as long as the partitions stay where they are. It reports whether every leader has answered.
func (s *source) follow(ctx context.Context) (worked bool, err error) {
	found, err := s.surveyOrCreate(ctx, func(topic string) error {
		if len(s.partitions) > 0 || !s.createsTopics(ctx) {
			return errNoTopic(topic)
		}
		return nil
	})
	if err == nil {
		err = s.place(ctx, found)
	}
	if err != nil {
		return false, err
	}
	s.batch = s.in.Begin()
	if err := s.commit(); err != nil { // where a new source starts must not depend on a later run
		return false, err
	}
	workers, answers := driver.NewGroup(ctx, s.in.Logger()), make(chan *fetched)
	defer workers.Close()
	leaders, err := s.startFetchers(workers, found, answers)
	if err != nil {
		return false, err
	}
	workers.Go("a survey of Kafka's topics", func() error { return s.watch(workers.Context, found) })
	workers.Go("the copying of Kafka's offsets", func() error { return s.group.run(workers.Context) })
	for heard := map[int32]bool{}; ; {
		select {
		case <-workers.Context.Done():
			return len(heard) == leaders, brokersError{context.Cause(workers.Context)}
		case answer := <-answers:
			isFirst := !heard[answer.leader]
			heard[answer.leader] = true
			if err := s.take(answer, leaders); err != nil {
				return false, err
			}
			if isFirst && len(heard) == leaders {
				s.in.Ready()
			}
		}
	}
}

// startFetchers starts one for each leader, and counts them.
func (s *source) startFetchers(workers *driver.Group, found layout, answers chan<- *fetched) (int, error) {
	fetchers := map[int32]*fetcher{}
	for id, at := range found {
		if at.address == "" {
			return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "%s has no leader", id)
		}
		if fetchers[at.leader] == nil {
			fetchers[at.leader] = &fetcher{client: s.client, rt: s.in, layout: found, next: map[partitionID]int64{}}
		}
		f := fetchers[at.leader]
		f.ids, f.next[id] = append(f.ids, id), s.partitions[id].Next
	}
	for _, f := range fetchers {
		workers.Go("a fetcher of Kafka's records", func() error { return f.run(workers.Context, answers) })
	}
	return len(fetchers), nil
}

// watch returns when the layout is no longer the same.
func (s *source) watch(ctx context.Context, known layout) error {
	return every(ctx, s.in.Clock(), surveyInterval, func() error {
		found, _, err := s.survey(ctx)
		if err == nil && !maps.Equal(found, known) {
			return errLayoutChanged
		}
		return err
	})
}

// take commits the records of an answer, and gives it back to its fetcher.
func (s *source) take(answer *fetched, fetchers int) error {
	if err := s.in.Hold(int64(2 * fetchers * (cap(answer.buffer) + answer.expanded))); err != nil {
		return err
	}
	for _, part := range answer.parts {
		p := s.partitions[part.id]
		p.end, p.answered = part.end, answer.answered
	}
	s.batch = s.in.Begin()
	for _, part := range answer.parts {
		if err := s.add(s.partitions[part.id], &part); err != nil {
			return err
		}
	}
	defer func() { answer.free <- answer }() // the batch refers to its buffer until then
	return s.commit()
}

func (s *source) add(p *partition, part *fetchedPart) error {
	m := &s.message
	m.Topic, m.Partition, m.Order = p.Topic, p.Partition, p.order
	m.Lasts = true
	for i := range part.batches {
		if err := s.addBatch(p, part.id, &part.batches[i]); err != nil {
			return err
		}
	}
	if part.next > p.Next { // past the markers of transactions, and what they aborted
		p.Next, p.unsaved = part.next, true
	}
	return nil
}

func (s *source) addBatch(p *partition, id partitionID, b *recordBatch) error {
	for m := &s.message; len(b.Records) > 0; {
		if !b.readRecord(m) {
			return unreadableBatch(s.in, id, b.FirstOffset, errDamaged)
		}
		if m.Offset < p.Next || p.Epoch < 0 && m.Timestamp.Before(s.start.Time) { // the start may have been in the future
			continue
		}
		if err := s.batch.Add(m); err != nil {
			return err
		}
		if p.Next, p.Last, p.Epoch, p.unsaved = m.Offset+1, m.Offset, b.PartitionLeaderEpoch, true; s.batch.Full() {
			if err := s.commit(); err != nil {
				return err
			}
			s.batch = s.in.Begin()
		}
	}
	return nil
}

func (s *source) commit() error {
	lag, now := int64(0), time.Now()
	for _, p := range s.partitions {
		// An open transaction counts as unread, since its records may be of any time.
		p.order.SetUnread(p.Next < p.end || now.Sub(p.answered) > knownFor)
		lag += max(p.end-p.Next, 0)
	}
	changed, err := s.save(s.batch)
	if err == nil {
		err = s.batch.Commit()
	}
	if err != nil {
		return err
	}
	if s.in.SetLag(lag); changed || !s.group.hasOffsets() {
		s.group.set(s.partitions)
	}
	return nil
}
