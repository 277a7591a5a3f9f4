package table

import (
	"fmt"
	"sync/atomic"

	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

const (
	// claimOverhead is what a claimed key takes, in the heap's map and in the transaction's list.
	claimOverhead = 80
	// measureStep is how many bytes a transaction writes to tables between two checks of the memory budget.
	measureStep = 32 << 10
)

// WriteSet is one transaction's uncommitted changes to tables. It belongs to that transaction's goroutine.
type WriteSet struct {
	budget     *memory.Budget
	account    *memory.Account
	changes    map[*commitlog.Stream]*change
	unmeasured int // the bytes written since the budget was last checked

	// Transactions that conflict with this one read these.
	brief atomic.Bool
	ended chan struct{}
}

// change is what a transaction has done to one table.
type change struct {
	heap    *Heap
	rows    contents.Rows
	claimed []string
}

// NewWriteSet makes an empty write set, whose memory counts as an owner's until End.
func NewWriteSet(budget *memory.Budget, owner memory.Owner) *WriteSet {
	return &WriteSet{budget: budget, account: budget.Open(owner, nil), changes: map[*commitlog.Stream]*change{}, ended: make(chan struct{})}
}

// MarkBrief says that the transaction will end without waiting for its client, so that one which
// conflicts with it may wait and try again.
func (ws *WriteSet) MarkBrief() { ws.brief.Store(true) }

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

// Forget discards the changes to the tables for which a function is true. Their claims stay until End.
func (ws *WriteSet) Forget(dropped func(id uint64, private bool) bool) {
	for _, c := range ws.changes {
		if dropped(c.heap.id, c.heap.private) {
			c.rows = contents.New()
		}
	}
}

// Savepoint is a state that a write set can go back to. The zero value is that of no changes.
type Savepoint struct{ changes map[*commitlog.Stream]change }

// Savepoint marks the present state.
func (ws *WriteSet) Savepoint() Savepoint {
	savepoint := Savepoint{map[*commitlog.Stream]change{}}
	for table, c := range ws.changes {
		savepoint.changes[table] = change{heap: c.heap, rows: c.rows.Copy(), claimed: c.claimed}
	}
	return savepoint
}

// RollbackTo undoes the changes since a savepoint, and gives up their claims.
func (ws *WriteSet) RollbackTo(savepoint Savepoint) {
	for table, c := range ws.changes {
		then, written := savepoint.changes[table]
		if c.rows = contents.New(); written {
			c.heap, c.rows = then.heap, then.rows.Copy()
		}
		c.releaseAfter(len(then.claimed))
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

// End gives up the claims and the memory. It is called once, when the commit is visible or has been abandoned.
func (ws *WriteSet) End() {
	ws.account.Release()
	for _, c := range ws.changes {
		c.end()
	}
	close(ws.ended)
}

// releaseAfter gives up all the claims but the first so many.
func (c *change) releaseAfter(kept int) {
	c.heap.mu.Lock()
	defer c.heap.mu.Unlock()
	for _, key := range c.claimed[kept:] {
		delete(c.heap.claims, key)
	}
	c.claimed = c.claimed[:kept]
}

// end gives up the claims. If the table may have grown much, it has the heap count that before the writer can add more.
func (c *change) end() {
	many := len(c.claimed) > train.TargetRows
	if c.releaseAfter(0); !many && c.rows.Growth() < measureStep || c.heap.private || c.heap.isFork {
		return
	}
	h := c.heap
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.claims) == 0 {
		h.claims = map[string]*WriteSet{} // a map never shrinks
	}
	_ = h.catchUp(Newest) // the next reader meets the same error
}

// charge counts so many more bytes written, and now and then checks the budget.
func (ws *WriteSet) charge(written int) error {
	if ws.unmeasured += written + claimOverhead; ws.unmeasured < measureStep {
		return nil
	}
	return ws.measure()
}

func (ws *WriteSet) measure() error {
	var held, growth, most int64
	var largest Source
	for _, c := range ws.changes {
		size := c.rows.Bytes() + claimOverhead*int64(len(c.claimed))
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
