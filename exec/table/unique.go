package table

import (
	"slices"
	"strings"

	"aurora-sql/exec/lock"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/rowformat"
)

// A key of a unique index is guarded by the lock on the row that has it, and while no committed row does, by a lock on the
// key itself. So a writer waits both for a transaction that has added the key and for one that has changed or removed its row.

// suspect is a key of a deferrable index that a transaction has given to a second row.
type suspect struct {
	index uint64
	key   string
}

// admit fails unless every index can take a new row, and locks its unique keys.
func (w *Writer) admit(row contents.Row) error {
	for _, x := range w.indexes {
		if x.Uniqueness == graph.NotUnique && !x.keyer.computes {
			continue
		}
		key, exclusive, err := x.keyer.key(row)
		if err != nil {
			return err
		}
		if x.Uniqueness == graph.NotUnique || !exclusive {
			continue
		}
		if err := w.admitKey(x, row, key); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) admitKey(x boundIndex, row contents.Row, key string) error {
	_, found, err := w.claimKey(x, key, lock.Probe)
	switch {
	case err != nil || !found:
		return err
	case x.Uniqueness != graph.UniqueLater:
		return w.errDuplicate(x, row)
	}
	// Should the other row go, no third transaction may take the key for free.
	w.suspects = append(w.suspects, suspect{x.ID, key})
	return w.LockKey(x.ID, key, lock.Write)
}

// Refusal says why some index would not take a row in the place of any that has its primary key, for a writer that is to go on
// without that row. It puts no check off.
func (w *Writer) Refusal(row contents.Row) (cause, err error) {
	for _, x := range w.indexes {
		key, exclusive, cause := x.keyer.key(row)
		if cause != nil {
			return cause, nil
		}
		if x.Uniqueness == graph.NotUnique || !exclusive {
			continue
		}
		if existing, found, err := w.claimKey(x, key, lock.Probe); err != nil {
			return nil, err
		} else if found && (len(w.Key) == 0 || existing.Key() != row.Key()) {
			return w.errDuplicate(x, row), nil
		}
	}
	return nil, nil
}

// Arbitrate looks for a row that has the key of a proposed one in any of some unique indexes, which may include the primary key,
// and locks it in a mode. If there is none, those keys stay free until the caller inserts the row.
func (w *Writer) Arbitrate(row contents.Row, arbiters []uint64, mode lock.Mode) (existing contents.Row, found bool, err error) {
	mark := w.set.locks.Mark()
	if w.primaryKey != nil && slices.Contains(arbiters, w.primaryKey.ID) {
		existing, found, err = w.claimPrimaryKey(row.Key(), mode)
	}
	for _, x := range w.indexes {
		if err != nil || found || !slices.Contains(arbiters, x.ID) {
			continue
		}
		key, exclusive, failure := x.keyer.key(row)
		if err = failure; err == nil && exclusive {
			existing, found, err = w.claimKey(x, key, mode)
		}
	}
	if found && mode == lock.Probe {
		w.set.locks.ReleaseTo(mark)
	}
	return existing, found, err
}

// changesUniqueKey reports whether an update changes a key that a foreign key could refer to.
func (w *Writer) changesUniqueKey(row, replacement contents.Row) bool {
	return slices.ContainsFunc(w.indexes, func(x boundIndex) bool {
		if x.Uniqueness != graph.UniqueAtOnce || x.keyer.computes {
			return false
		}
		before, _ := x.keyer.File(row)
		after, _ := x.keyer.File(replacement)
		return before != after
	})
}

// CheckUnique fails if two rows still have the same key in a deferrable index whose check is due.
func (w *Writer) CheckUnique(due func(index uint64) bool) error {
	now, later := lists.Partition(w.suspects, func(s suspect) bool { return due(s.index) })
	for _, s := range now {
		i := slices.IndexFunc(w.indexes, func(x boundIndex) bool { return x.ID == s.index })
		if i < 0 { // it has been dropped
			continue
		}
		rows, err := w.within(contents.Prefixed(w.indexes[i].Signature, s.key), 2, nil)
		if len(rows) > 1 {
			return w.errDuplicate(w.indexes[i], rows[0])
		}
		if err != nil {
			return err
		}
	}
	w.suspects = later
	return nil
}

// Unchecked lists the tables for which Writer.CheckUnique has something to do.
func (ws *WriteSet) Unchecked(due func(index uint64) bool) (tables []uint64) {
	for _, c := range ws.changes {
		if slices.ContainsFunc(c.suspects, func(s suspect) bool { return due(s.index) }) {
			tables = append(tables, c.heap.id)
		}
	}
	slices.Sort(tables)
	return tables
}

func (w *Writer) errDuplicate(x boundIndex, row contents.Row) error {
	return x.violation(sqlerr.New(sqlerr.UniqueViolation, `duplicate key value violates unique constraint "%s"`, x.Name).
		WithDetail("Key %s already exists.", x.describeKey(row, w.set.Zone)), w.heap)
}

func (x boundIndex) violation(err *sqlerr.Error, h *Heap) error {
	err.SchemaName, err.Table, err.Constraint = h.source.Relation().Schema, h.source.Relation().Name, x.Name
	return err
}

// describeKey writes the names of the keys and a row's values for them.
func (x boundIndex) describeKey(row contents.Row, zone *datetime.Zone) string {
	labels := lists.Map(x.Keys, func(key graph.IndexKey) string { return key.Label })
	return "(" + strings.Join(labels, ", ") + ")=(" + rowformat.DescribeRow(x.keyer.values(row), 0, zone) + ")"
}
