package transaction

import (
	"context"

	"aurora-sql/catalog"
	"aurora-sql/internal/storage/commitlog"
)

// Erase erases some rows of a stream. It fails at once if, as things stand, the commit could not rebuild a query that has read them.
func (m *Manager) Erase(ctx context.Context, stream *catalog.Relation, rows commitlog.RowSet) error {
	if len(rows) == 0 {
		return nil
	}
	if err := m.Writes().Erase(stream, rows); err != nil {
		return err
	}
	return m.db.CheckErasures(ctx, m.Caller(), m.Catalog(), m.Writes())
}
