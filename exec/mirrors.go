package exec

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
)

// MarkUnfilled is called within the commit that creates a mirror, or gives it more columns.
func (e *Engine) MarkUnfilled(txn *commitlog.Txn, mirror *catalog.Relation, position int64) error {
	_, err := e.streams.SetStale(txn, mirror.ID, &stream.Staleness{Unfilled: true}, position) // Attach or Alter publishes it
	return err
}

// Stale says why a mirror cannot be read at present, or gives nil. Its definition need not have been committed. The error
// has stream.ErrUnfilled only if waiting may help.
func (e *Engine) Stale(mirror *catalog.Relation) error {
	s := e.streams.Find(mirror.ID)
	if s == nil || len(s.Relation().Columns) < len(mirror.Columns) {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `table "%s" is not filled until this transaction has committed`, mirror.Name).
			WithHint("Commit the source first: run COMMIT after CREATE SOURCE or ALTER SOURCE.")
	}
	_, cause := s.Stale(e.Head())
	return cause
}
