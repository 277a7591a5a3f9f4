package transaction

import (
	"encoding/json"

	"aurora-sql/catalog"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/sqlerr"
)

// SetStale has the commit make reads of a table fail with a cause, or with nil succeed again.
func (t *Transaction) SetStale(table *catalog.Relation, cause *sqlerr.Error) error {
	s, err := t.Stream(table.ID, table.Name)
	if err != nil {
		return err
	}
	if t.stale == nil {
		t.stale = map[*stream.Stream]*stream.Staleness{}
	}
	if t.stale[s] = nil; cause == nil {
		t.txn.Delete(stream.StaleKey(table.ID))
		return nil
	}
	t.stale[s] = &stream.Staleness{Code: cause.Code, Message: cause.Message, Hint: cause.Hint}
	record, err := json.Marshal(t.stale[s])
	t.txn.Put(stream.StaleKey(table.ID), record)
	return err
}
