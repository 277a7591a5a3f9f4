package transaction

import (
	"context"
	"errors"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/database"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/sqlfront"
)

// Define stages a statement of DDL in the transaction. Until that commits, only this session sees its effect.
func (m *Manager) Define(ctx context.Context, statement sqlfront.Statement, session staging.Session) error {
	t := m.Current()
	if t.ddl == nil {
		t.ddl = m.db.Begin(m.locks)
		t.linkWritesToDDL()
	}
	t.updateStrictness()
	before, kept := m.Catalog(), t.ddl.Len()
	if err := t.ddl.Define(ctx, m.Caller(), statement); err != nil {
		return err
	}
	if t.writes != nil {
		changed, _ := m.Catalog().Since(before)
		if err := t.writes.FollowChanges(changed); err != nil {
			return err
		}
	}
	err := m.runTasks(ctx, t.ddl.Tasks(), session)
	if errors.Is(err, ErrStalePlan) {
		t.rollBackDDL(kept)
	}
	return err
}

func (m *Manager) runTasks(ctx context.Context, tasks []staging.Task, session staging.Session) error {
	if len(tasks) == 0 {
		return nil
	}
	return m.undoIfStale(func() error {
		for _, task := range tasks {
			if err := task(ctx, session); err != nil {
				return err
			}
		}
		return nil
	})
}

// Caller describes the session to a statement of DDL. It captures the settings in force, because the
// statement may be staged again after they have changed.
func (m *Manager) Caller() staging.Caller {
	values := m.settings.Current()
	caller := CallerWith(values)
	caller.Notify, caller.Setting, caller.TempSchema = m.notices.Send, values.RoleSetting, m.tempSchema
	if m.current != nil {
		caller.Started = m.current.started
	}
	return caller
}

// CallerWith describes a caller that has some settings and no session.
func CallerWith(values *settings.Values) staging.Caller {
	return staging.Caller{
		Identity: values.Identity, SearchPath: values.SearchPath, Zone: values.Zone, Style: values.Style, LockTimeout: values.LockTimeout,
		TableMethod: values.TableMethod,
	}
}

// Staged returns the transaction's uncommitted DDL, or nil if it has none.
func (m *Manager) Staged() *database.Transaction {
	t := m.current
	if t == nil || t.ddlCount() == 0 {
		return nil
	}
	t.updateStrictness()
	return t.ddl
}

// Catalog returns the definitions as the session sees them, with its own uncommitted DDL.
func (m *Manager) Catalog() *catalog.Snapshot {
	if staged := m.Staged(); staged != nil {
		return staged.Catalog()
	}
	return m.db.Catalog()
}

// Path returns what the session's search path means in Catalog.
func (m *Manager) Path() catalog.Path {
	definitions, values, known := m.Catalog(), m.settings.Current(), &m.path
	sameSetting := slices.Equal(known.setting, values.SearchPath) && (known.setting == nil) == (values.SearchPath == nil) // nil is the default, not empty
	if known.in != definitions || known.role != values.Identity.Current || !sameSetting {
		*known = resolvedPath{definitions.Path(values.SearchPath, values.Identity.Current, m.tempSchema), definitions, values.Identity.Current, values.SearchPath}
	}
	return known.Path
}

// resolvedPath is a Path with all that it was made from.
type resolvedPath struct {
	catalog.Path
	in      *catalog.Snapshot
	role    access.RoleID
	setting catalog.SearchPath
}

// Policy returns the roles and privileges as the session sees them.
func (m *Manager) Policy() *access.Policy { return m.Catalog().Policy() }

// CheckDDL fails if the transaction's DDL conflicts with DDL that others have committed since.
func (m *Manager) CheckDDL() error {
	if staged := m.Staged(); staged != nil {
		return staged.Refresh()
	}
	return nil
}

func (t *Transaction) ddlCount() int {
	if t.ddl == nil {
		return 0
	}
	return t.ddl.Len()
}

// updateStrictness tells the staged DDL whether the client may have acted on its outcome.
func (t *Transaction) updateStrictness() { t.ddl.Strict = t.explicit || t.writes != nil }

// linkWritesToDDL lets the transaction's writes see the relations that its DDL has created or changed.
func (t *Transaction) linkWritesToDDL() {
	if t.ddl != nil && t.writes != nil {
		t.writes.Definitions = t.ddl
	}
}

// rollBackDDL keeps only the first statements of DDL. The writes that came after those must have been undone.
func (t *Transaction) rollBackDDL(kept int) {
	if t.ddl == nil {
		return
	}
	// Even if all are kept, Refresh has to undo what a statement staged before it failed. Both errors can be
	// ignored here, since the next statement or COMMIT meets them again.
	undoes := t.ddl.Len() > kept
	if t.ddl.RollbackTo(kept); t.ddl.Refresh() == nil && undoes && t.writes != nil {
		_ = t.writes.FollowDefinitions()
	}
}
