package write

import (
	"context"

	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// erase is run for a DELETE or a TRUNCATE of a stream's history.
func (m *modification) erase(ctx context.Context, sql string) error {
	source, err := m.session.Queries.Open(ctx, m.Plan, sql)
	if err != nil {
		return err
	}
	defer source.Close()
	if env := m.session.Env.Evaluation(); m.Returning != nil {
		if m.returning, err = eval.Compile(m.Returning, &env); err != nil {
			return err
		}
	}
	var erased commitlog.RowSetBuilder
	if _, err := result.Drain(ctx, source, m.session.Client.Flush, func(rows result.Rows) error { return m.gather(&erased, rows.Train) }); err != nil {
		return err
	}
	m.session.Statistics.CountWrites(m.Target, pgcatalog.Writes{Deleted: m.outcome.Count})
	return m.session.Transactions.Erase(ctx, m.Target, erased.Set())
}

// gather adds a train of the plan's rows to those that are erased. A join may produce a row several times, and only the first counts.
func (m *modification) gather(erased *commitlog.RowSetBuilder, t *train.Train) error {
	var fresh []int32
	before := erased.Bytes()
	for row, number := range t.Columns[0].Ints[:t.Len] {
		if number < 0 {
			return sqlerr.Unsupported("erasing rows that the transaction's own writes have yet to add to a derived stream").
				WithHint("Commit those writes first.")
		}
		if erased.Add(number) {
			fresh = append(fresh, int32(row))
		}
	}
	if err := m.session.Memory.Take(erased.Bytes()-before, "the numbers of the erased rows"); err != nil {
		return err
	}
	rows := train.New(t.Types())
	rows.AppendRows(t, fresh)
	return m.report(rows)
}
