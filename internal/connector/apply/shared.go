package apply

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	"aurora-sql/exec/table"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/storage/contents"
)

// sharedTable is a table that sessions may write to as well.
type sharedTable struct {
	*table.Writer
	completer completer
	before    contents.Row // what the last change took away, if it was an UpdateBefore
	hasBefore bool
}

func (c *Changes) applyShared(ctx context.Context, relation *catalog.Relation, rows *format.Rows) error {
	t := c.shared[relation.ID]
	if t == nil {
		w, err := c.txn.Table(ctx, relation)
		if err != nil {
			return err
		}
		if t = (&sharedTable{Writer: w, completer: completer{shape: w.Shape}}); c.shared == nil {
			c.shared = map[uint64]*sharedTable{}
		}
		c.shared[relation.ID] = t
	}
	for i := range rows.Len {
		applied, err := t.apply(rows, i)
		if err != nil {
			return err
		}
		if !applied {
			column := relation.Columns[unchangedColumns(rows, i)[0]]
			c.reject(rows, i, sqlerr.New(sqlerr.DataException, `an update leaves out the value of column "%s", and table "%s" has no row to take it from`, column.Name, relation.Name))
		}
	}
	return nil
}

// apply makes one change, unless it is an update that needs an old row and finds none.
func (t *sharedTable) apply(rows *format.Rows, i int) (applied bool, err error) {
	op, old, found := rows.Op(i), t.before, t.hasBefore
	if t.hasBefore = false; op == format.Truncate {
		return true, t.Clear()
	}
	row := t.Encode(rows.Columns, i)
	if op.Removes() {
		t.before, found, err = t.Take(row.Key())
		t.hasBefore = found && op == format.UpdateBefore
		return true, err
	}
	if unchanged := unchangedColumns(rows, i); len(unchanged) > 0 {
		if !found {
			old, found, err = t.Take(row.Key())
		}
		if err != nil || !found {
			return false, err
		}
		row = t.completer.complete(row, old, unchanged)
	}
	if found {
		t.Succeed(row)
	}
	existing, inserted, err := t.InsertOrLock(row, lock.Modify)
	if err != nil || inserted || existing == row {
		return true, err
	}
	t.NextStep()
	if _, err = t.Replace(existing, row); err == nil {
		_, _, err = t.Insert(row)
	}
	return true, err
}
