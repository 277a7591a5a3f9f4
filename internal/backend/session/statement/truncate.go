package statement

import (
	"context"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/exec/lock"
	"aurora-sql/internal/backend/session/portal"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// truncate compiles the TRUNCATE of some tables, and of the histories of some streams.
func (w *writes) truncate(st *pg.TruncateStmt) *portal.Command {
	return portal.Action("TRUNCATE TABLE", func(ctx context.Context) error {
		var tables []*catalog.Relation
		err := w.transactions.RunWrite(ctx, "TRUNCATE TABLE", nil, func() (err error) {
			var erasures []*translate.Write
			for _, name := range st.Relations {
				plan, err := translate.Truncate(name.GetRangeVar(), w.env.Translation(nil))
				if sqlerr.Is(err, sqlerr.WrongObjectType) && w.isOnlyEmptyStream(name.GetRangeVar()) {
					continue
				} else if err != nil {
					return err
				}
				if plan.Erases {
					erasures = append(erasures, plan)
				} else {
					tables = append(tables, plan.Target)
				}
			}
			tables, err = w.lockTruncated(ctx, tables, st.Behavior == pg.DropBehavior_DROP_CASCADE)
			for i := 0; i < len(erasures) && err == nil; i++ {
				_, err = w.writer.Modify(ctx, erasures[i], "TRUNCATE")
			}
			for i := 0; i < len(tables) && err == nil; i++ {
				err = w.writer.Truncate(ctx, tables[i])
			}
			return err
		})
		for i := 0; i < len(tables) && st.RestartSeqs && err == nil; i++ {
			err = w.restartSequences(ctx, tables[i])
		}
		return err
	})
}

// isOnlyEmptyStream is true of ONLY and an input stream that has no rows, if the role may truncate it. A parallel pg_restore, which
// takes a stream for a table, truncates it in that way before it loads it.
func (w *writes) isOnlyEmptyStream(name *pg.RangeVar) bool {
	target, err := translate.Target(name, w.env.Translation(nil))
	return err == nil && !name.Inh && target.Kind == catalog.Stream && w.privileges.Check(target, access.Truncate) == nil &&
		!w.database.HasStoredRows(target.ID) && !w.transactions.Writes().WritesTo(target.ID)
}

// restartSequences carries out RESTART IDENTITY, as an ALTER of each sequence that a table owns.
func (w *writes) restartSequences(ctx context.Context, table *catalog.Relation) error {
	for _, sequence := range w.transactions.Catalog().PartsOfKind(table, catalog.Sequence) {
		restart, err := sqlfront.Parse("ALTER SEQUENCE " + sqlfront.QuoteName(sequence.Schema, sequence.Name) + " RESTART")
		if err == nil {
			err = w.transactions.Define(ctx, restart[0], nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lockTruncated gives the tables that a TRUNCATE names, and with CASCADE all that refer to them.
func (w *writes) lockTruncated(ctx context.Context, named []*catalog.Relation, cascade bool) (tables []*catalog.Relation, _ error) {
	present, listed := w.transactions.Catalog(), map[uint64]*catalog.Relation{}
	add := func(table *catalog.Relation) {
		if listed[table.ID] == nil {
			listed[table.ID], tables = table, append(tables, table)
		}
	}
	for _, table := range named {
		add(table)
	}
	distinct := len(tables)
	for i := 0; i < len(tables); i++ {
		if err := w.privileges.Check(tables[i], access.Truncate); err != nil {
			return nil, err
		}
		if err := w.transactions.Lock(ctx, tables[i], lock.Define); err != nil {
			return nil, err
		}
		for _, key := range present.Referrers(tables[i]) {
			child := present.ByID(key.Of)
			if listed[child.ID] == nil && !cascade {
				return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot truncate a table referenced in a foreign key constraint").
					WithDetail(`Table "%s" references "%s".`, child.Name, tables[i].Name).
					WithHint(`Truncate table "%s" at the same time, or use TRUNCATE ... CASCADE.`, child.Name)
			}
			add(child)
		}
	}
	for _, table := range tables[distinct:] {
		w.notices.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `truncate cascades to table "%s"`, table.Name))
	}
	return tables, w.writer.Constraints().CheckNonePending("TRUNCATE", func(id uint64) *catalog.Relation { return listed[id] })
}
