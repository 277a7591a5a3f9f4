package kafka

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"aurora-sql/internal/connector/driver"
)

// abortTime is how long a sink that is stopping tries to abort its transaction, which would hold up the topic's readers.
const abortTime = time.Second

// transactor is a transactional producer that stores a mark in each transaction.
//
// Beside records, a transaction can hold only a consumer group's offsets. So the mark is the metadata of an offset, for the
// topic's first partition, in a group that has the same name as the producer and no members.
type transactor struct {
	*client
	name   string
	isOpen bool
	// offset is stored with the mark. It follows the sink's records in that partition, so that the group shows no lag.
	offset atomic.Int64
}

func transactorName(spec *driver.Spec) string { return "aurora-sql-" + spec.Identity }

func newTransactor(ctx context.Context, spec *driver.Spec, more ...kgo.Opt) (_ *transactor, err error) {
	t := &transactor{name: transactorName(spec)}
	versions := kversion.Stable() // from version 6, a commit of offsets names topics by their ids
	versions.SetMaxKeyVersion(kmsg.TxnOffsetCommit.Int16(), 5)
	more = append(more, kgo.TransactionalID(t.name), kgo.TransactionTimeout(transactionTimeout), kgo.MaxVersions(versions))
	t.client, err = connect(context.WithoutCancel(ctx), spec, more...) // it outlasts the context, in order to abort
	return t, err
}

// recover fences any earlier producer, has the broker finish its transaction one way or the other, and reads the stored mark.
func (t *transactor) recover(ctx context.Context) (mark driver.Mark, found bool, err error) {
	if err := settle(ctx, func() error { _, _, err := t.ProducerID(ctx); return err }); err != nil {
		return mark, false, t.explain("start a transactional producer", err)
	}
	request := kmsg.NewPtrOffsetFetchRequest()
	request.Group, request.RequireStable = t.name, true
	request.Topics = []kmsg.OffsetFetchRequestTopic{{Topic: t.topics[0], Partitions: []int32{0}}}
	var stored string
	err = settle(ctx, func() error {
		response, err := request.RequestWith(ctx, t)
		if err != nil {
			return err
		}
		code := response.ErrorCode
		for _, topic := range response.Topics {
			for _, p := range topic.Partitions {
				if code = cmp.Or(code, p.ErrorCode); p.Metadata != nil {
					stored = *p.Metadata
					t.offset.Store(max(p.Offset, 0))
				}
			}
		}
		return kerr.ErrorForCode(code)
	})
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return mark, false, t.explain("read the sink's position", err)
	} else if stored == "" {
		return mark, false, nil
	}
	mark, err = driver.ParseMark(stored)
	return mark, true, err
}

func (t *transactor) begin() error {
	t.isOpen = true
	return t.explain("begin a transaction", t.BeginTransaction())
}

// commit ends a transaction whose records have all been acknowledged. After an error only recover can tell whether it did.
func (t *transactor) commit(ctx context.Context, mark driver.Mark) error {
	id, epoch, err := t.ProducerID(ctx)
	if err == nil {
		err = settle(ctx, func() error { return t.addGroup(ctx, id, epoch) })
	}
	if err == nil {
		err = settle(ctx, func() error { return t.storeMark(ctx, id, epoch, mark) })
	}
	if err == nil {
		t.isOpen = false
		err = t.EndTransaction(ctx, kgo.TryCommit)
	}
	return t.explain("commit a transaction", err)
}

func (t *transactor) addGroup(ctx context.Context, id int64, epoch int16) error {
	request := kmsg.NewPtrAddOffsetsToTxnRequest()
	request.TransactionalID, request.Group, request.ProducerID, request.ProducerEpoch = t.name, t.name, id, epoch
	response, err := request.RequestWith(ctx, t)
	if err != nil {
		return err
	}
	return kerr.ErrorForCode(response.ErrorCode)
}

func (t *transactor) storeMark(ctx context.Context, id int64, epoch int16, mark driver.Mark) error {
	request, p := kmsg.NewPtrTxnOffsetCommitRequest(), kmsg.NewTxnOffsetCommitRequestTopicPartition()
	request.TransactionalID, request.Group, request.ProducerID, request.ProducerEpoch = t.name, t.name, id, epoch
	p.Offset, p.Metadata = t.offset.Load(), new(mark.String())
	request.Topics = []kmsg.TxnOffsetCommitRequestTopic{{Topic: t.topics[0], Partitions: []kmsg.TxnOffsetCommitRequestTopicPartition{p}}}
	response, err := request.RequestWith(ctx, t)
	if err != nil {
		return err
	}
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return kerr.UnknownServerError
	}
	return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
}

func (t *transactor) close() {
	if t.isOpen {
		ctx, cancel := context.WithTimeout(context.Background(), abortTime)
		defer cancel()
		if t.AbortBufferedRecords(ctx) == nil {
			_ = t.EndTransaction(ctx, kgo.TryAbort) // or else the next producer does it, or the broker
		}
	}
	t.Close()
}

// removeGroup deletes the group of a sink that has been dropped. If the broker refuses, the group expires by itself.
func removeGroup(ctx context.Context, spec *driver.Spec) error {
	c, err := connect(ctx, spec)
	if err != nil {
		return err
	}
	defer c.Close()
	_, err = c.admin.DeleteGroup(ctx, transactorName(spec))
	if _, refused := errors.AsType[*kerr.Error](err); refused {
		return nil
	}
	return c.explain("delete the sink's group", err)
}
