package query

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"aurora-sql/catalog/access"
	"aurora-sql/exec/cursor"
	"aurora-sql/exec/lock"
	"aurora-sql/exec/table"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/session/environment"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
	"aurora-sql/translate"
)

// lockRelations takes the locks on the relations that a query which ends reads. It is refused if it may not lock their rows.
func (r *Runner) lockRelations(ctx context.Context, plan *translate.Plan, g *graph.Graph) error {
	for _, use := range plan.Locks.Uses {
		definitions, role := r.transactions.Catalog(), r.env.Role()
		if use.View != nil {
			role = definitions.Owner(use.View)
		}
		err := cmp.Or(
			r.transactions.Current().CheckWritableTo("SELECT "+use.Strength.String(), use.Relation),
			definitions.Policy().Check(role, use.Relation.Target(), access.Update),
		)
		if err == nil {
			err = r.transactions.Lock(ctx, use.Relation, lock.RowShare)
		}
		if err != nil {
			return err
		}
	}
	for _, id := range lists.Union(plan.Uses, g.Scanned()) {
		if read := plan.Catalog.ByID(id); read != nil && !read.IsBlock() {
			if err := r.transactions.Locks().Acquire(ctx, lock.Relation(id), lock.Read); err != nil {
				return err
			}
		}
	}
	return nil
}

// rowLocker locks the rows that one query's Lock boxes meet. It implements builtin.RowLocker.
type rowLocker struct {
	env    *environment.Env
	tables []lockedTable
}

type lockedTable struct {
	*translate.LockedTable
	follower *table.Follower
	mode     lock.Mode
}

var (
	readerModes = [...]lock.Mode{
		translate.ForKeyShare: lock.ForKeyShare, translate.ForShare: lock.ForShare, translate.ForNoKeyUpdate: lock.ForNoKeyUpdate, translate.ForUpdate: lock.ForUpdate,
	}
	writerModes = [...]lock.Mode{translate.ForNoKeyUpdate: lock.Modify, translate.ForUpdate: lock.Write}
)

// newRowLocker has to be called before the query's position is fixed. The result is nil if the query locks no rows.
func (r *Runner) newRowLocker(plan *translate.Plan) (*rowLocker, error) {
	if len(plan.Locks.Tables) == 0 {
		return nil, nil
	}
	l := &rowLocker{env: r.env}
	for _, locked := range plan.Locks.Tables {
		follower, err := r.transactions.Writes().Follow(locked.Relation)
		if err != nil {
			l.close()
			return nil, err
		}
		mode := readerModes[locked.Strength]
		if locked.IsTarget {
			mode = writerModes[locked.Strength]
		}
		l.tables = append(l.tables, lockedTable{locked, follower, mode})
	}
	return l, nil
}

// start is told of the query once its position is fixed.
func (l *rowLocker) start(c *cursor.Cursor) {
	if l != nil {
		_, position := c.Scanned()
		for _, t := range l.tables {
			t.follower.Position = position
		}
	}
}

func (l *rowLocker) close() {
	if l != nil {
		for _, t := range l.tables {
			t.follower.Close()
		}
	}
}

func (l *rowLocker) Lock(number int, columns []*train.Vector, row int) (newest []*train.Vector, locked bool, err error) {
	t := &l.tables[number]
	version, outcome, err := t.follower.Lock(l.env.Context(), t.follower.Encode(columns, row), t.mode, t.Policy == translate.WaitForLock)
	switch {
	case err != nil:
		return nil, false, err
	case outcome == table.Busy && t.Policy == translate.NoWait:
		return nil, false, sqlerr.New(sqlerr.LockNotAvailable, `could not obtain lock on row in relation "%s"`, t.Relation.Name)
	case outcome != table.Updated:
		return nil, outcome == table.Unchanged, nil
	}
	newest = train.New(t.Relation.Types()).Columns
	t.follower.Decode(newest, version)
	if slices.ContainsFunc(t.Fixed, func(i int) bool { return contents.KeyPart(columns[i], row) != contents.KeyPart(newest[i], 0) }) {
		return nil, false, table.ErrMoved
	}
	return newest, true, nil
}

// OpenForClient is Open for a query whose rows go to the client. One that may have to start over is first run to its end, so
// that no row can be sent twice.
func (r *Runner) OpenForClient(ctx context.Context, plan *translate.Plan, sql string) (result.Source, error) {
	source, err := r.Open(ctx, plan, sql)
	switch {
	case err != nil:
		return nil, err
	case !plan.Locks.MayStartOver():
		return source, nil
	}
	defer source.Close()
	all := result.Collector{Take: func(bytes int) error { return r.memory.Take(bytes, "the rows of a query that locks them") }}
	_, err = result.Drain(ctx, source, func() error { return nil }, func(rows result.Rows) error { return all.Add(rows.Train) })
	if errors.Is(err, table.ErrMoved) {
		return nil, transaction.ErrStalePlan
	} else if err != nil {
		return nil, err
	}
	return result.Materialized(all.Trains...), nil
}
