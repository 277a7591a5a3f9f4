package transaction

import (
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// maxExports is the most snapshots that one transaction may export.
const maxExports = 1000

// Snapshot returns the position in the log at which a plan is to read, or 0 for the newest.
func (m *Manager) Snapshot(plan *translate.Plan) (position int64, err error) {
	t := m.Current()
	if t.mode.Isolation != settings.RepeatableRead || t.readsNewest {
		return 0, nil
	}
	if t.snapshot.Position == 0 {
		newest, err := m.db.TakeSnapshot()
		if err == nil {
			m.readAt(newest)
		}
		return t.snapshot.Position, err
	}
	// PostgreSQL would have made that DDL wait for this transaction. Reads take no locks here, so the reader fails instead.
	if r := plan.Catalog.RedefinedSince(t.snapshot.Catalog, t.snapshot.Position, plan.Uses); r != nil && !plan.Graph.IsContinuous() {
		return 0, sqlerr.New(sqlerr.SerializationFailure, `%s "%s" was replaced after this transaction took its snapshot`, r.Kind, r.Name).
			WithHint("Run the transaction again.")
	}
	return t.snapshot.Position, nil
}

func (m *Manager) readAt(snapshot database.Snapshot) {
	t := m.current
	t.snapshot, t.releaseSnapshot = snapshot, m.db.Executor().RegisterSnapshot(snapshot.Position)
}

// releaseSnapshots lets go of the one that the transaction reads, and of those that it has exported.
func (t *Transaction) releaseSnapshots() {
	if t.releaseSnapshot != nil {
		t.releaseSnapshot()
	}
	for _, export := range t.exports {
		export.Withdraw()
	}
}

// ExportSnapshot carries out pg_export_snapshot(). Others can import the snapshot until this transaction ends or fails.
func (m *Manager) ExportSnapshot() (name string, err error) {
	t := m.Current()
	snapshot := t.snapshot
	switch {
	case len(t.savepoints) > 0:
		err = sqlerr.New(sqlerr.ActiveTransaction, "cannot export a snapshot from a subtransaction")
	case len(t.exports) >= maxExports:
		err = sqlerr.New(sqlerr.ProgramLimitExceeded, "a transaction can export at most %d snapshots", maxExports)
	case snapshot.Position == 0:
		snapshot, err = m.db.TakeSnapshot()
	}
	if err != nil {
		return "", err
	}
	export := m.db.ExportSnapshot(snapshot)
	t.exports = append(t.exports, export)
	return export.Name, nil
}

// ImportSnapshot carries out SET TRANSACTION SNAPSHOT.
func (m *Manager) ImportSnapshot(name string) error {
	t := m.Current()
	export := m.db.ExportedSnapshot(name)
	switch {
	case t.snapshot.Position != 0 || t.writes != nil || t.ddl != nil || len(t.savepoints) > 0:
		return sqlerr.New(sqlerr.ActiveTransaction, "SET TRANSACTION SNAPSHOT must be called before any query")
	case t.mode.Isolation != settings.RepeatableRead:
		return sqlerr.New(sqlerr.FeatureNotSupported, "a snapshot-importing transaction must have isolation level SERIALIZABLE or REPEATABLE READ")
	case export == nil:
		return sqlerr.New(sqlerr.InvalidParameterValue, `invalid snapshot identifier: "%s"`, name)
	case export.Abandoned.Load():
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "could not import the requested snapshot").
			WithDetail("The transaction that exported it has failed.")
	}
	m.readAt(export.Snapshot)
	return nil
}
