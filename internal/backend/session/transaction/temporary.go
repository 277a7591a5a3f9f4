package transaction

import (
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/ddl"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/base/lists"
)

// temporaries lists the session's temporary objects.
func (m *Manager) temporaries() []*catalog.Relation {
	if definitions := m.Catalog(); definitions.Schema(m.tempSchema) != nil {
		return definitions.Members(m.tempSchema)
	}
	return nil
}

// DiscardTemporary carries out DISCARD TEMP.
func (m *Manager) DiscardTemporary(ctx context.Context) error {
	return m.dropTemporary(ctx, func(*catalog.Relation) bool { return true })
}

func (m *Manager) dropTemporary(ctx context.Context, doomed func(*catalog.Relation) bool) error {
	if !slices.ContainsFunc(m.temporaries(), doomed) {
		return nil
	}
	drop := func(c *staging.Change) error {
		return c.DropTemporary(lists.Filter(c.Catalog().Members(m.tempSchema), doomed))
	}
	return m.Define(ctx, &ddl.Implied{Step: drop}, nil)
}

// applyOnCommit does what the ON COMMIT clauses ask of a transaction that is about to commit.
func (m *Manager) applyOnCommit(ctx context.Context) error {
	if t := m.Current(); t.writes != nil {
		for _, r := range m.temporaries() {
			if r.OnCommit == catalog.DeleteRows {
				t.writes.Forget(r) // it was empty when the transaction began
			}
		}
	}
	if m.Staged() == nil {
		return nil
	}
	return m.dropTemporary(ctx, func(r *catalog.Relation) bool { return r.OnCommit == catalog.DropTable })
}

// DropTemporary drops the temporary objects of a session that is ending, and has no transaction.
func (m *Manager) DropTemporary() { m.db.DropTempSchema(m.tempSchema) }
