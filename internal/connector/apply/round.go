package apply

import (
	"aurora-sql/exec/table"
	"aurora-sql/internal/connector/driver"
	"aurora-sql/internal/format"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// endRound adds the net effect of the queued changes to the log's transaction.
func (m *mirroredTable) endRound(isLast bool) error {
	defer m.resetRound()
	if m.recall {
		if err := m.readBack(m.recallRow); err != nil {
			return err
		}
	}
	if !m.play() {
		return driver.Diverged{Table: m.relation}
	}
	counts := func(yield func(contents.Row, int64) bool) {
		if isLast && m.truncated != nil {
			for row, count := range m.truncated.From("") {
				if !yield(row, -count) {
					return
				}
			}
		}
		m.netChanges(yield)
	}
	for row, diff := range m.netChanges {
		if m.grown += m.growthBy(row, diff); !isLast {
			m.written.add(row)
		}
	}
	return table.EmitCounts(m.shape, counts, m.columns, +1, func(rows *train.Train) error { return m.txn.Append(m.relation, rows) })
}

// growthBy is the memory that a net change adds. A row takes the same however many copies there are of it.
func (m *mirroredTable) growthBy(row contents.Row, diff int64) int64 {
	if len(m.shape.Key) == 0 {
		state := &m.states[m.byKey[row.Key()]]
		diff = min(state.is.count, 1) - min(state.was.count, 1)
	}
	return diff * int64(row.Size())
}

// recallRow brings a key's state up to date with a change that an earlier round has made.
func (m *mirroredTable) recallRow(row contents.Row, diff int64) {
	if i, wanted := m.byKey[row.Key()]; wanted {
		was := &m.states[i].was
		was.row, was.count = row, was.count+diff
	}
}

// play works out what each key is to have. It reports false if a change finds no row to replace, or its key taken.
func (m *mirroredTable) play() bool {
	for i := range m.states {
		state := &m.states[i]
		state.is = counted{state.was.row, state.was.count - state.truncated}
	}
	for _, c := range m.queue {
		is, old, hadBefore := &m.states[c.state].is, m.before, m.hasBefore
		m.hasBefore = c.op == format.UpdateBefore
		if !hadBefore {
			old = is.row
		}
		switch isNew := c.op == format.Insert || hadBefore; {
		case isNew && is.count > 0 && len(m.shape.Key) > 0, !isNew && is.count == 0:
			return false
		case c.op.Removes():
			m.before, is.count = is.row, is.count-1
		case len(m.shape.Key) == 0:
			*is = counted{c.row, is.count + 1}
		default:
			*is = counted{m.completer.complete(c.row, old, c.unchanged), 1}
		}
	}
	return true
}

// netChanges lists the rows whose counts the round changes, and by how much.
func (m *mirroredTable) netChanges(yield func(contents.Row, int64) bool) {
	for i := range m.states {
		was, is := m.states[i].was, m.states[i].is
		if was.row == is.row {
			was.count, is.count = 0, is.count-was.count
		}
		if was.count != 0 && !yield(was.row, -was.count) || is.count != 0 && !yield(is.row, is.count) {
			return
		}
	}
}

// readBack passes to a function, in order, the changes that earlier rounds have added to the log's transaction.
func (m *mirroredTable) readBack(consume func(row contents.Row, diff int64)) error {
	reader := m.txn.Appended(m.stream, m.columns)
	if reader == nil {
		return nil
	}
	defer reader.Close()
	for {
		rows, err := reader.Next()
		if rows == nil {
			return err
		}
		for i := range rows.Len {
			consume(m.shape.Encode(rows.Columns, i), int64(rows.Diff(i)))
		}
	}
}
