package write

import (
	"context"
	"iter"

	"aurora-sql/catalog"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate"
)

// cascade deletes or updates rows on behalf of a foreign key. See integrity.Config.Change.
func (w *Writer) cascade(ctx context.Context, table *catalog.Relation, isUpdate bool, rows iter.Seq2[*train.Train, error]) error {
	m := &modification{Write: &translate.Write{Target: table, Deletes: true, Inserts: isUpdate}, writer: w, session: &w.session}
	if err := m.prepare(ctx); err != nil {
		return err
	}
	for t, err := range rows {
		if err == nil {
			err = m.apply(ctx, t)
		}
		if err != nil {
			return err
		}
	}
	return m.insertUpdated(ctx)
}
