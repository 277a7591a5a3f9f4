package transaction

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/sqlerr"
)

// SetStale has the commit make reads of a table fail with a cause, or with nil succeed. It is not for a transaction with DDL.
func (t *Transaction) SetStale(table *catalog.Relation, cause *sqlerr.Error) error {
	s, err := t.Stream(table.ID, table.Name)
	if err != nil {
		return err
	}
	if t.stale == nil {
		t.stale = map[*stream.Stream]*stream.Staleness{}
	}
	if t.stale[s] = nil; cause != nil {
		t.stale[s] = &stream.Staleness{Code: cause.Code, Message: cause.Message, Hint: cause.Hint}
	}
	return nil
}

// storeStaleness adds what SetStale was told to the commit, so that no reader sees the one without the other.
func (t *Transaction) storeStaleness() error {
	position, err := t.txn.ReservePosition()
	if err != nil {
		return err
	}
	var publishers []func()
	for s, cause := range t.stale {
		publish, err := t.config.Streams.SetStale(t.txn, s.Relation().ID, cause, position)
		if err != nil {
			return err
		}
		publishers = append(publishers, publish)
	}
	t.txn.BeforeVisible(func() {
		for _, publish := range publishers {
			publish()
		}
	})
	return nil
}
