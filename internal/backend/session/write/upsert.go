package write

import (
	"context"

	"aurora-sql/exec/lock"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

func (m *modification) upsert(ctx context.Context, t *train.Train, carried []*train.Vector, row int) error {
	proposed := m.table.Encode(t.Columns, row)
	mode := lock.Modify
	if m.replacement == nil {
		mode = lock.Probe
	}
	existing, found, err := m.table.Arbitrate(proposed, m.OnConflict.Arbiters, mode)
	if err == nil && found {
		err = m.table.CheckVisible(existing)
	} else if err == nil {
		err = m.table.Insert(proposed)
	}
	if err != nil || found && m.replacement == nil {
		return err
	}
	width := len(m.Target.Columns)
	m.conflict.Reset()
	m.conflict.Len = 1
	m.table.Decode(m.conflict.Columns[width:2*width], proposed)
	for i, column := range carried {
		m.conflict.Columns[2*width+i].AppendRows(column, []int32{int32(row)})
	}
	if !found {
		m.upserted[proposed.Key()] = true
		m.session.Statistics.CountWrites(m.Target, pgcatalog.Writes{Inserted: 1})
		return m.report(&train.Train{Columns: m.conflict.Columns[width:], Len: 1})
	}
	if m.upserted[existing.Key()] {
		return sqlerr.New(sqlerr.CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time").
			WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")
	}
	m.table.Decode(m.conflict.Columns[:width], existing)
	return m.resolveConflict(ctx, existing)
}

func (m *modification) resolveConflict(ctx context.Context, existing contents.Row) error {
	if m.where != nil {
		if verdict, err := compute(m.where, m.conflict); err != nil || verdict.Columns[0].IsNull(0) || verdict.Columns[0].Ints[0] == 0 {
			return err
		}
	}
	replacement, err := compute(m.replacement, m.conflict)
	if err == nil {
		replacement, err = m.complete(ctx, replacement)
	}
	if err != nil {
		return err
	}
	row := m.table.Encode(replacement.Columns, 0)
	if _, err := m.table.Replace(existing, row); err != nil {
		return err
	}
	if err := m.table.Insert(row); err != nil {
		return err
	}
	m.upserted[row.Key()] = true
	m.session.Statistics.CountWrites(m.Target, pgcatalog.Writes{Updated: 1})
	return m.report(carrying(replacement, m.conflict.Columns[2*len(m.Target.Columns):]))
}
