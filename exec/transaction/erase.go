package transaction

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/commitlog"
)

// Erase erases some rows of a stream, by their numbers. The commit must also rebuild the persistent queries that have read them.
func (t *Transaction) Erase(relation *catalog.Relation, rows commitlog.RowSet) error {
	s, err := t.Stream(relation.ID, relation.Name)
	if err != nil || len(rows) == 0 {
		return err
	}
	t.noteWrite(relation)
	t.dropBatch(s)
	t.txn.Erase(s.Stored(), rows)
	if !t.erases(s) {
		t.erasing = append(t.erasing, s)
	}
	return nil
}

// Erased gives the rows that have so far been erased from a stream.
func (t *Transaction) Erased(s *stream.Stream) commitlog.RowSet {
	if !t.erases(s) {
		return nil
	}
	return t.txn.Erased(s.Stored())
}

func (t *Transaction) erases(s *stream.Stream) bool { return slices.Contains(t.erasing, s) }

// Erasing lists the ids of the streams from which rows have been erased.
func (t *Transaction) Erasing() []uint64 {
	return lists.Map(t.erasing, func(s *stream.Stream) uint64 { return s.Relation().ID })
}

// ErasesBetween reports whether any row has been erased that another transaction committed to a stream, from one position through another.
func (t *Transaction) ErasesBetween(id uint64, from, through int64) bool {
	return slices.ContainsFunc(t.erasing, func(s *stream.Stream) bool {
		return s.Relation().ID == id && t.Erased(s).HasCommitted(s.Stored(), from, through)
	})
}

// rollBackErasures follows a rollback of the log's transaction.
func (t *Transaction) rollBackErasures() {
	for _, s := range t.erasing {
		t.dropBatch(s) // its keys may lack those of rows that are no longer erased
	}
	t.erasing = slices.DeleteFunc(t.erasing, func(s *stream.Stream) bool { return len(t.txn.Erased(s.Stored())) == 0 })
}

// secureErased makes durable the rows that are to be erased from derived streams, so that no crash renumbers them.
func (t *Transaction) secureErased() error {
	if !slices.ContainsFunc(t.erasing, func(s *stream.Stream) bool { return s.Producer() != nil }) {
		return nil
	}
	return t.config.Log.WithDiskReserve(t.config.Log.Checkpoint)
}

// announceErasures is called once they have been committed at a position.
func (t *Transaction) announceErasures(position int64) {
	for _, s := range t.erasing {
		t.endKeys() // the stream may be about to take the transaction's set
		s.Keys().Reload()
		s.AlertFollowers(position)
	}
}
