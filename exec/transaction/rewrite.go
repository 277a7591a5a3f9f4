package transaction

import (
	"cmp"
	"context"

	"aurora-sql/catalog"
	"aurora-sql/exec/layout"
	"aurora-sql/exec/table"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

// Rewrite replaces the rows of a table that the last statement has altered by what a function makes of them, given their old
// columns. To the log that is an update of each row. The caller has locked out other writers. If it reads at a snapshot, none
// may have written since: it would see neither their rows nor its own whole.
func (t *Transaction) Rewrite(ctx context.Context, old, relation *catalog.Relation, convert func(*train.Train) (*train.Train, error)) error {
	shape, rows, err := t.NewestRows(old)
	if err != nil {
		return err
	}
	if stored := t.config.Log.Stream(old.ID); t.Snapshot > 0 && stored != nil && stored.RowsAfter(t.Snapshot) > 0 {
		return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update").
			WithDetail(`Another transaction has written to table "%s" since this one took its snapshot.`, old.Name).WithHint("Run the transaction again.")
	}
	w, err := t.Table(ctx, relation)
	if err == nil {
		err = w.Vacate()
	}
	if err != nil {
		return err
	}
	slots := relation.AllSlots()
	return table.DecodeRows(shape, rows, old.AllSlots(), func(t *train.Train) (bool, error) {
		converted, err := convert(t)
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return false, err
		}
		return true, cmp.Or(layout.CheckNulls(converted, slots, relation), w.Refill(converted))
	})
}
