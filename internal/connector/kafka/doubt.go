package kafka

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
)

// Kafka forgets a group after a week without commits, and anyone may delete one. So before a sink commits a transaction it
// also notes one of its records. If it then crashes, and finds no mark, that record tells whether the transaction committed.

const attemptRecord = "attempt"

// attempt is the last transaction that a sink has tried to commit.
type attempt struct {
	End       driver.Mark `json:"end"`
	Partition int32       `json:"partition"`
	Offset    int64       `json:"offset"`
}

// hasCommitted looks for an attempt's record among the committed ones.
func (c *client) hasCommitted(ctx context.Context, rt driver.Runtime, found layout, a *attempt) (bool, error) {
	id := partitionID{c.topics[0], a.Partition}
	f := &fetcher{client: c, rt: rt, layout: found, ids: []partitionID{id}, next: map[partitionID]int64{id: a.Offset}}
	if err := f.dial(ctx); err != nil {
		return false, err
	}
	defer f.conn.close()
	var answer fetched
	switch err := f.fetch(0, &answer); {
	case errors.Is(err, kerr.OffsetOutOfRange):
		rt.Warn(sqlerr.New(sqlerr.Warning, "Kafka has neither the sink's position nor its last records, so the rows of one transaction may be sent twice"))
		return false, nil
	case err != nil:
		return false, err
	case f.next[id] == a.Offset:
		return false, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "an open transaction in %s hides whether the sink's last one committed", id)
	}
	batches := answer.parts[0].batches
	return len(batches) > 0 && batches[0].FirstOffset <= a.Offset, nil
}
