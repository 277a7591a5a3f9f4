package write

import (
	"context"

	"aurora-sql/catalog"
)

// Truncate removes all the rows of a table, even those that are too new for the transaction's snapshot. It checks no
// privileges and no foreign keys.
func (w *Writer) Truncate(ctx context.Context, target *catalog.Relation) error {
	defer w.constraints.Suspend()()
	table, err := w.session.Transactions.Writes().Table(ctx, target)
	if err != nil {
		return err
	}
	return table.Clear()
}
