package write

import (
	"cmp"
	"context"
	"slices"

	"aurora-sql/exec/table"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/value/train"
)

// This file has the operations on rows, of which every statement that writes is made. Their trains have the target's columns.
// A join may give an old row several times, and only the first counts.

// carrying gives rows of the target the further columns, if any, that the plan carries for RETURNING and ON CONFLICT.
func carrying(rows *train.Train, carried []*train.Vector) *train.Train {
	if len(carried) == 0 {
		return rows
	}
	return &train.Train{Columns: slices.Concat(rows.Columns, carried), Len: rows.Len}
}

// ofTarget undoes carrying.
func (m *modification) ofTarget(rows *train.Train) *train.Train {
	if width := len(m.Target.Columns); len(rows.Columns) > width {
		return &train.Train{Columns: rows.Columns[:width], Len: rows.Len}
	}
	return rows
}

// insertRows adds rows whose generated columns are yet to be computed.
func (m *modification) insertRows(ctx context.Context, rows *train.Train) error {
	written, err := generate(m.generation, m.ofTarget(rows))
	if err == nil {
		written, err = m.writer.append(ctx, m.Target, written)
	}
	if err != nil {
		return err
	}
	return m.report(carrying(written, rows.Columns[len(m.Target.Columns):]))
}

// deleteRows removes rows that the statement has read.
func (m *modification) deleteRows(old *train.Train) error {
	columns := m.ofTarget(old).Columns
	deleted, err := selectRows(old, func(row int) (bool, error) { return m.table.Delete(m.table.Encode(columns, row)) })
	if err != nil {
		return err
	}
	m.session.Statistics.CountWrites(m.Target, pgcatalog.Writes{Deleted: int64(deleted.Len)})
	return m.report(deleted)
}

// updateRows replaces rows that the statement has read. The replacements, whose generated columns are yet to be computed,
// reach the table only with insertUpdated.
func (m *modification) updateRows(ctx context.Context, old, replacements *train.Train, carried []*train.Vector) error {
	whole, err := generate(m.regeneration, replacements)
	if err != nil {
		return err
	}
	size := 0
	updated, err := selectRows(carrying(whole, carried), func(row int) (bool, error) {
		original, replacement := m.table.Encode(old.Columns, row), m.table.Encode(whole.Columns, row)
		replaced, err := m.table.Replace(original, replacement)
		if replaced {
			m.movesKeys = m.movesKeys || original.Key() != replacement.Key()
			m.updated, size = append(m.updated, replacement), size+replacement.Size()
		}
		return replaced, err
	})
	if err == nil {
		err = cmp.Or(m.writer.admit(ctx, m.Target, m.ofTarget(updated)), m.session.Memory.Take(size, "the new rows of UPDATE"))
	}
	if err != nil {
		return err
	}
	m.session.Statistics.CountWrites(m.Target, pgcatalog.Writes{Updated: int64(updated.Len)})
	return m.report(updated)
}

// insertUpdated ends the updates. All their old rows are gone by now, so keys may move past one another.
func (m *modification) insertUpdated(ctx context.Context) error {
	insert := (*table.Writer).InsertInPlace
	if m.movesKeys || m.Merges { // another row of the statement may have taken a key
		insert = (*table.Writer).Insert
	}
	for _, row := range m.updated {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := insert(m.table, row); err != nil {
			return err
		}
	}
	m.updated = nil
	return nil
}

// selectRows calls a function for each row of a train, and gives those for which it is true.
func selectRows(t *train.Train, apply func(row int) (bool, error)) (*train.Train, error) {
	rows := make([]int32, 0, t.Len)
	for row := range t.Len {
		if applied, err := apply(row); err != nil {
			return nil, err
		} else if applied {
			rows = append(rows, int32(row))
		}
	}
	if len(rows) == t.Len {
		return t, nil
	}
	selected := train.New(t.Types())
	selected.AppendRows(t, rows)
	return selected, nil
}
