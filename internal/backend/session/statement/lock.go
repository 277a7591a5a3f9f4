package statement

import (
	"cmp"
	"context"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/exec/lock"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/translate"
)

// explicitLock is one LOCK statement.
type explicitLock struct {
	transactions *transaction.Manager
	definitions  *catalog.Snapshot
	mode         lock.Mode
	noWait       bool
	done         map[uint64]bool
}

func (c *Compiler) lock(stmt *pg.LockStmt) *portal.Command {
	return portal.Action("LOCK TABLE", func(ctx context.Context) error {
		if !c.session.Transactions.Current().InBlock() {
			return transaction.NeedsBlock("LOCK TABLE")
		}
		env := c.session.Env.Translation(nil)
		l := explicitLock{c.session.Transactions, env.Catalog, lock.Mode(stmt.Mode), stmt.Nowait, map[uint64]bool{}}
		for _, name := range stmt.Relations {
			relation, err := translate.Named(name.GetRangeVar(), env)
			if err != nil {
				return sqlerr.From(err).WithoutPosition()
			}
			if relation == nil || !relation.IsLockable() {
				return sqlerr.New(sqlerr.WrongObjectType, `cannot lock relation "%s"`, name.GetRangeVar().Relname).
					WithDetail("Only tables, views and streams can be locked.")
			}
			if err := l.take(ctx, relation, c.session.Env.Role()); err != nil {
				return err
			}
		}
		return nil
	})
}

// take locks a relation for a role. With a view it locks all that the view reads, for the view's owner.
func (l *explicitLock) take(ctx context.Context, relation *catalog.Relation, role access.RoleID) error {
	if err := l.check(relation, role); err != nil || l.done[relation.ID] {
		return err
	}
	l.done[relation.ID] = true
	if !l.noWait {
		if err := l.transactions.Lock(ctx, relation, l.mode); err != nil {
			return err
		}
	} else if granted, err := l.transactions.Locks().TryAcquire(lock.Relation(relation.ID), l.mode); !granted {
		return cmp.Or(err, error(sqlerr.New(sqlerr.LockNotAvailable, `could not obtain lock on relation "%s"`, relation.Name)))
	}
	if relation.Kind != catalog.View {
		return nil
	}
	for _, id := range relation.Query.Uses {
		if read := l.definitions.ByID(id); read != nil && read.IsLockable() {
			if err := l.take(ctx, read, l.definitions.Owner(relation)); err != nil {
				return err
			}
		}
	}
	return nil
}

// check makes sure that a role has any of the privileges that allow the mode. Streams lack most, so their owner needs none.
func (l *explicitLock) check(relation *catalog.Relation, role access.RoleID) (err error) {
	policy, sufficient := l.definitions.Policy(), []access.Privileges{access.Update, access.Delete, access.Truncate}
	switch {
	case relation.IsStream() && policy.HasRightsOf(role, l.definitions.Owner(relation)):
		return nil
	case l.mode == lock.AccessShare:
		sufficient = []access.Privileges{access.Select}
	case l.mode == lock.RowExclusive:
		sufficient = append(sufficient, access.Insert)
	}
	for _, privilege := range sufficient {
		if err = policy.Check(role, relation.Target(), privilege); err == nil {
			break
		}
	}
	return err
}
