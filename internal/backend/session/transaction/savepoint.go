package transaction

import (
	"slices"

	"aurora-sql/exec/lock"
	exectxn "aurora-sql/exec/transaction"
	"aurora-sql/internal/backend/session/quota"
	"aurora-sql/internal/backend/session/settings"
	"aurora-sql/internal/base/sqlerr"
)

const maxSavepoints = 100_000

type savepoint struct {
	name                string
	writes              exectxn.Savepoint
	ddl                 int // how many statements of DDL precede it
	locks               lock.Mark
	mode                settings.Mode
	settings            settings.Savepoint
	rollBackConstraints func()
}

// Savepoint carries out SAVEPOINT.
func (m *Manager) Savepoint(name string) error {
	t := m.Current()
	if !t.explicit {
		return NeedsBlock("SAVEPOINT")
	}
	if len(t.savepoints) >= maxSavepoints {
		return quota.TooMany("savepoints", maxSavepoints, "RELEASE those that are no longer needed.")
	}
	t.savepoints = append(t.savepoints, savepoint{
		name: name, writes: m.Writes().Savepoint(), ddl: t.ddlCount(), locks: m.locks.Mark(), mode: t.mode, settings: m.settings.Savepoint(),
		rollBackConstraints: m.constraints.Savepoint(),
	})
	return nil
}

// Release carries out RELEASE SAVEPOINT.
func (m *Manager) Release(name string) error {
	t := m.Current()
	depth, err := t.findSavepoint("RELEASE SAVEPOINT", name)
	if err != nil {
		return err
	}
	t.savepoints = t.savepoints[:depth]
	m.portals.Released(depth)
	return nil
}

// RollbackTo carries out ROLLBACK TO SAVEPOINT. The savepoint remains.
func (m *Manager) RollbackTo(name string) error {
	t := m.Current()
	depth, err := t.findSavepoint("ROLLBACK TO SAVEPOINT", name)
	if err != nil {
		return err
	}
	point := t.savepoints[depth]
	t.writes.RollbackTo(point.writes)
	t.rollBackDDL(point.ddl)
	point.rollBackConstraints()
	m.locks.ReleaseTo(point.locks)
	t.savepoints, t.mode, t.failed = t.savepoints[:depth+1], point.mode, false
	m.portals.RolledBackTo(depth)
	m.settings.RollbackTo(point.settings)
	return nil
}

// Depth returns the number of savepoints in force.
func (m *Manager) Depth() int { return len(m.Current().savepoints) }

// findSavepoint returns the index of the newest savepoint of a name.
func (t *Transaction) findSavepoint(verb, name string) (int, error) {
	if !t.explicit {
		return 0, NeedsBlock(verb)
	}
	for i, point := range slices.Backward(t.savepoints) {
		if point.name == name {
			return i, nil
		}
	}
	return 0, sqlerr.New(sqlerr.InvalidSavepoint, `savepoint "%s" does not exist`, name)
}
