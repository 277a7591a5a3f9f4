package table

import (
	"fmt"

	"aurora-sql/exec/lock"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
)

// measureStep is how many bytes a transaction writes to tables between two checks of the memory budget.
const measureStep = 32 << 10

// WriteSet is one transaction's uncommitted changes to tables. It belongs to that transaction's goroutine.
type WriteSet struct {
	// Snapshot is the position at which the transaction reads throughout, or 0 if each statement reads the newest rows.
	Snapshot int64
	// Zone is that in which errors show keys. The default is UTC.
	Zone *datetime.Zone

	locks      *lock.Holder
	budget     *memory.Budget
	account    *memory.Account
	changes    map[*commitlog.Stream]*change
	retained   map[retentionKey]retention
	unmeasured int // the bytes written since the budget was last checked
}

// change is what a transaction has done to one table.
type change struct {
	heap  *Heap
	rows  contents.Rows
	moves []move // in the order in which they were made
	steps int32
	bytes int64 // of the moves

	suspects []suspect // see Writer.CheckUnique
}

// NewWriteSet makes an empty write set, whose memory counts as an owner's until End.
func NewWriteSet(budget *memory.Budget, owner memory.Owner, locks *lock.Holder) *WriteSet {
	return &WriteSet{locks: locks, budget: budget, account: budget.Open(owner, nil), changes: map[*commitlog.Stream]*change{}}
}

// Change gives a copy of the net change to a table.
func (ws *WriteSet) Change(table *commitlog.Stream) contents.Rows {
	if c := ws.changes[table]; c != nil {
		return c.rows.Copy()
	}
	return contents.New()
}

// IsEmpty reports whether the changes cancel out.
func (ws *WriteSet) IsEmpty() bool {
	for _, c := range ws.changes {
		if !c.rows.Empty() {
			return false
		}
	}
	return true
}

// Forget discards the changes to the tables for which a function is true.
func (ws *WriteSet) Forget(dropped func(id uint64, private bool) bool) {
	for _, c := range ws.changes {
		if dropped(c.heap.id, c.heap.private) {
			c.rows, c.moves, c.bytes, c.suspects = contents.New(), nil, 0, nil
		}
	}
}

// Savepoint is a state that a write set can go back to. The zero value is that of no changes.
type Savepoint struct{ changes map[*commitlog.Stream]change }

// Savepoint marks the present state.
func (ws *WriteSet) Savepoint() Savepoint {
	savepoint := Savepoint{map[*commitlog.Stream]change{}}
	for table, c := range ws.changes {
		savepoint.changes[table] = change{heap: c.heap, rows: c.rows.Copy(), moves: c.moves, bytes: c.bytes, suspects: c.suspects}
	}
	return savepoint
}

// RollbackTo undoes the changes since a savepoint.
func (ws *WriteSet) RollbackTo(savepoint Savepoint) {
	for table, c := range ws.changes {
		then, written := savepoint.changes[table]
		if c.rows = contents.New(); written {
			c.heap, c.rows = then.heap, then.rows.Copy()
		}
		c.moves, c.bytes, c.suspects = c.moves[:len(then.moves)], then.bytes, then.suspects
	}
	_ = ws.measure() // it can only have shrunk
}

// AppendTo adds the net change of each table to a commit, retractions first.
func (ws *WriteSet) AppendTo(txn *commitlog.Txn) error {
	if err := ws.measure(); err != nil {
		return err
	}
	for table, c := range ws.changes {
		err := EmitChange(c.heap.shape, c.rows, c.heap.slots, +1, func(rows *train.Train) error { return txn.Append(table, c.heap.asStored(rows)) })
		if err != nil {
			return err
		}
	}
	return nil
}

// Committed tells the statements that are under way what has become of their rows. It is called once the commit is
// visible, and before its locks are released.
func (ws *WriteSet) Committed(position int64) {
	for _, c := range ws.changes {
		c.heap.lineage.publish(position, c.moves)
	}
}

// End gives up the memory. It is called once, after Committed or instead of it.
func (ws *WriteSet) End() {
	ws.account.Release()
	ws.releaseIndexes()
	for _, c := range ws.changes {
		// If the table may have grown much, the heap has to count that before the writer can add more.
		if !c.heap.private && !c.heap.isFork && (c.rows.Growth() >= measureStep || len(c.moves) > train.TargetRows) {
			_ = c.heap.Look(func(contents.Rows) {}) // the next reader meets the same error
		}
	}
}

func (c *change) nextStep() int32 {
	c.steps++
	return c.steps
}

func (c *change) note(m move) {
	c.moves, c.bytes = append(lists.Grow(c.moves, 1), m), c.bytes+moveBytes
	if c.rows.Count(m.from) > 0 { // the move alone now keeps this row in memory
		c.bytes += int64(m.from.Size())
	}
}

// charge counts so many more bytes written, and now and then checks the budget.
func (ws *WriteSet) charge(written int) error {
	if ws.unmeasured += written; ws.unmeasured < measureStep {
		return nil
	}
	return ws.measure()
}

func (ws *WriteSet) measure() error {
	var held, growth, most int64
	var largest Source
	for _, c := range ws.changes {
		size := c.rows.Bytes() + c.bytes
		if held, growth = held+size, growth+c.rows.Growth(); size >= most {
			largest, most = c.heap.source, size
		}
	}
	ws.unmeasured = 0
	if largest == nil {
		ws.account.Release()
		return nil
	}
	if err := CheckGrowth(ws.budget, largest.Relation().Name, growth); err != nil {
		return err
	}
	if !ws.account.Hold(held) {
		return ws.budget.Refuse(fmt.Sprintf(`the transaction's changes to table "%s"`, largest.Relation().Name), held).
			WithHint("Change fewer rows in one transaction, or raise --memory.")
	}
	return nil
}

// CheckGrowth fails, in the name of one table, if the tables may not take so many more bytes.
func CheckGrowth(budget *memory.Budget, name string, growth int64) error {
	if growth <= 0 || budget.MayPin(growth) {
		return nil
	}
	return budget.Refuse(fmt.Sprintf(`table "%s"`, name), budget.Status().Pinned+growth).
		WithHint("Tables are kept in memory, and together may fill three quarters of that half, if persistent queries leave so much. Delete rows, use a stream, or raise --memory.")
}
