package apply

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/transaction"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/format"
	"aurora-sql/internal/storage/contents"
)

// queueOverhead is about what a change takes in a round besides its row: its place in the queue, and its key's state.
const queueOverhead = 200

// mirroredTable is a table that has no other writer. A round queues its changes, and notes what the table has for their
// keys. At its end they are played through, and each key's net change is added to the log's transaction.
type mirroredTable struct {
	txn       *transaction.Transaction
	relation  *catalog.Relation
	stream    *stream.Stream
	shape     contents.Shape
	columns   []int
	completer completer

	// These belong to the present round.
	queue  []change
	states []keyState
	byKey  map[string]int // indexes states
	queued int64          // bytes
	recall bool           // an earlier round may have written some of these keys

	before    contents.Row // what the last UpdateBefore took away
	hasBefore bool
	written   writtenKeys
	grown     int64 // the bytes that earlier rounds have added to the table
	// truncated has the rows that a truncation has removed, and the log still has. They are retracted last, so that those
	// which are inserted again, as in a new snapshot, do not change at all. It shares its memory with the index.
	truncated *contents.Rows
}

type change struct {
	op        format.Op
	state     int
	row       contents.Row
	unchanged []int
}

// keyState is what the log has for a key, and what it is to have. The key of a table without one is the whole row, and only
// then can a count be over 1.
type keyState struct {
	was, is   counted
	truncated int64 // how many of was
}

type counted struct {
	row   contents.Row
	count int64
}

func newMirroredTable(txn *transaction.Transaction, relation *catalog.Relation) (*mirroredTable, error) {
	s, err := txn.Stream(relation.ID, relation.Name)
	if err != nil {
		return nil, err
	}
	shape := s.Heap().Shape()
	if len(shape.Columns) != len(relation.Columns) { // DDL has overtaken the source, which is about to be restarted
		return nil, stream.ErrDropped(relation.Name)
	}
	return &mirroredTable{
		txn: txn, relation: relation, stream: s, shape: shape, columns: lists.UpTo[int](len(shape.Columns)),
		completer: completer{shape: shape}, byKey: map[string]int{},
	}, nil
}

// enqueue adds changes to the round, from one of them on, until it has so many bytes. It gives the first that is left.
func (m *mirroredTable) enqueue(rows *format.Rows, next int, limit int64) (int, error) {
	if rows.Op(next) == format.Truncate {
		return next + 1, m.truncate()
	}
	err := m.stream.Heap().Look(func(committed contents.Rows) {
		for more := true; more; more = next < rows.Len && m.queued < limit && rows.Op(next) != format.Truncate {
			c := change{op: rows.Op(next), row: m.shape.Encode(rows.Columns, next), unchanged: unchangedColumns(rows, next)}
			c.state = m.stateOf(c.row.Key(), committed)
			m.queue, m.queued = append(m.queue, c), m.queued+int64(c.row.Size())+queueOverhead
			if len(c.unchanged) > 0 || c.op.Removes() { // the old row may be far larger than the change
				m.queued += max(int64(m.states[c.state].was.row.Size()), m.written.meanRowSize())
			}
			next++
		}
	})
	return next, err
}

func (m *mirroredTable) stateOf(key string, committed contents.Rows) int {
	i, known := m.byKey[key]
	if known {
		return i
	}
	var state keyState
	state.was.row, state.was.count = committed.Find(key)
	if m.truncated != nil {
		if row, count := m.truncated.Find(key); count > 0 {
			m.truncated.Add(row, -count)
			state.truncated = count
		}
	}
	m.recall = m.recall || m.written.mayHave(key)
	m.byKey[key], m.states = len(m.states), append(m.states, state)
	return len(m.states) - 1
}

func (m *mirroredTable) truncate() error {
	m.resetRound()
	if err := m.stream.Heap().Look(func(committed contents.Rows) { m.truncated = new(committed.Copy()) }); err != nil {
		return err
	}
	return m.readBack(m.truncated.Add)
}

func (m *mirroredTable) resetRound() {
	clear(m.queue)
	clear(m.states)
	clear(m.byKey)
	m.queue, m.states, m.queued, m.recall = m.queue[:0], m.states[:0], 0, false
}

// growth is how many more bytes the table will take for the rounds that have ended.
func (m *mirroredTable) growth() int64 {
	if m.truncated == nil {
		return m.grown
	}
	return m.grown - m.truncated.Bytes()
}
