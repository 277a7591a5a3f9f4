package apply

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/exec/lock"
	"aurora-sql/exec/table"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/function/check"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// sharedTable is a table that sessions may write to as well.
type sharedTable struct {
	*table.Writer
	completer completer
	checks    check.Program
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
		if t = (&sharedTable{Writer: w, completer: completer{shape: w.Shape}, checks: c.Checks}); c.shared == nil {
			c.shared = map[uint64]*sharedTable{}
		}
		c.shared[relation.ID] = t
	}
	for i := range rows.Len {
		refusal, err := t.apply(relation, rows, i)
		if err != nil {
			return err
		}
		if refusal != nil {
			c.reject(rows, i, refusal)
		}
	}
	return nil
}

// apply makes one change, or says why not: it is an update that needs an old row and finds none, or a constraint does not take its row.
func (t *sharedTable) apply(relation *catalog.Relation, rows *format.Rows, i int) (refusal, err error) {
	op, old, found := rows.Op(i), t.before, t.hasBefore
	if t.hasBefore = false; op == format.Truncate {
		return nil, t.Clear()
	}
	row := t.Encode(rows.Columns, i)
	if op.Removes() {
		t.before, found, err = t.Take(row.Key())
		t.hasBefore = found && op == format.UpdateBefore
		return nil, err
	}
	if unchanged := unchangedColumns(rows, i); len(unchanged) > 0 {
		if !found {
			old, found, err = t.Take(row.Key())
		}
		if err != nil {
			return nil, err
		} else if !found {
			return sqlerr.New(sqlerr.DataException, `an update leaves out the value of column "%s", and table "%s" has no row to take it from`,
				relation.Columns[unchanged[0]].Name, relation.Name), nil
		}
		row = t.completer.complete(row, old, unchanged)
		refusal = t.violation(row)
	}
	if refusal == nil {
		refusal, err = t.Refusal(row)
	}
	if err != nil || refusal != nil && !found {
		return refusal, err
	} else if refusal != nil {
		row = old // the update has taken it away, and is not to be made
	}
	if found {
		t.Succeed(row)
	}
	existing, inserted, err := t.InsertOrLock(row, lock.Modify)
	if err != nil || inserted || existing == row {
		return refusal, err
	}
	t.NextStep()
	if _, err = t.Replace(existing, row); err == nil {
		err = t.Insert(row)
	}
	return refusal, err
}

// violation says which check a row fails, if any.
func (t *sharedTable) violation(row contents.Row) error {
	if t.checks.IsEmpty() {
		return nil
	}
	decoded := train.New(t.Columns)
	t.Decode(decoded.Columns, row)
	decoded.Len = 1
	if failures := t.checks.Run(decoded); len(failures) > 0 {
		return failures[0].Err
	}
	return nil
}
