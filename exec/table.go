package exec

import (
	"context"
	"errors"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// A transaction keeps its net change to each table in memory, and adds that to the log when it commits.
// It claims each key that it writes. A key that another has claimed is a conflict, as is a row that
// another has changed since this one read it. Nobody waits while holding a claim, so there is no deadlock.

// tableChange is what one transaction has done to one table.
type tableChange struct {
	index   *index
	rows    contents.Rows
	claimed []string
}

// Table is one statement's way to write to a table. Rows have all its columns.
type Table struct {
	*tableChange
	contents.Shape
	txn    *Transaction
	name   string
	before contents.Rows // the change as it was before the statement
}

// Table readies a statement to write to a table.
func (t *Transaction) Table(relation *catalog.Relation) (*Table, error) {
	t.noteWrite(relation)
	s, err := t.stream(relation.ID, relation.Name)
	if err != nil {
		return nil, err
	}
	if t.tables == nil {
		t.tables, t.ended, t.account = map[*stream]*tableChange{}, make(chan struct{}), t.engine.Memory.Open(memory.Owner(t.Role), nil)
	}
	if t.tables[s] == nil {
		t.tables[s] = &tableChange{index: s.index.Load(), rows: contents.New()}
	}
	change := t.tables[s]
	return &Table{tableChange: change, Shape: change.index.shape, txn: t, name: relation.Name, before: change.rows.Copy()}, nil
}

// Insert adds a row, unless one has its primary key. It then returns that one, and claims nothing.
func (t *Table) Insert(row contents.Row) (existing contents.Row, inserted bool, err error) {
	if len(t.Key) > 0 {
		claims := len(t.claimed)
		inserted = true
		err = t.withClaim(row.Key(), func(present contents.Overlay) {
			for existing = range present.From(row.Key()) {
				inserted = false
			}
		})
		if err != nil || !inserted {
			t.releaseAfter(claims)
			return existing, false, err
		}
	}
	t.rows.Add(row, +1)
	return existing, true, t.txn.bill(row.Size())
}

// Delete removes a row that the statement has read, unless the statement has removed it already.
func (t *Table) Delete(row contents.Row) (deleted bool, err error) {
	err = t.withClaim(row.Key(), func(present contents.Overlay) { deleted = present.Base.Count(row)+present.Change.Count(row) > 0 })
	switch {
	case err != nil:
		return false, err
	case deleted:
		t.rows.Add(row, -1)
	case t.rows.Count(row) >= t.before.Count(row):
		return false, t.conflict(nil)
	}
	return deleted, t.txn.bill(row.Size())
}

// withClaim claims a key, and then shows the newest rows, among which those of that key can no longer change.
func (t *Table) withClaim(key string, look func(contents.Overlay)) error {
	x := t.index
	x.mu.Lock()
	defer x.mu.Unlock()
	switch holder := x.claims[key]; holder {
	case t.txn:
	case nil:
		x.claims[key], t.claimed = t.txn, append(t.claimed, key)
	default:
		return t.conflict(holder)
	}
	if err := x.catchUp(never); err != nil {
		return err
	}
	look(contents.Overlay{Base: x.rows, Change: t.rows})
	return nil
}

// releaseAfter gives up all the claims but the first so many.
func (c *tableChange) releaseAfter(kept int) {
	c.index.mu.Lock()
	defer c.index.mu.Unlock()
	for _, key := range c.claimed[kept:] {
		delete(c.index.claims, key)
	}
	c.claimed = c.claimed[:kept]
}

// end gives up the claims. If the table may have grown much, that is counted before its writer can add more.
func (c *tableChange) end() {
	many := len(c.claimed) > train.TargetRows
	if c.releaseAfter(0); !many && c.rows.Growth() < billingStep || c.index.stream.private {
		return
	}
	x := c.index
	x.mu.Lock()
	defer x.mu.Unlock()
	if len(x.claims) == 0 {
		x.claims = map[string]*Transaction{} // a map never shrinks
	}
	_ = x.catchUp(never) // the next reader meets the same error
}

// passingConflict is the cause of a conflict with a transaction that has ended, or is about to.
type passingConflict struct{ over <-chan struct{} }

func (passingConflict) Error() string { return "concurrent update" }

func (t *Table) conflict(holder *Transaction) error {
	cause := errors.New(passingConflict{}.Error())
	switch {
	case holder == nil:
		cause = passingConflict{}
	case holder.brief.Load():
		cause = passingConflict{holder.ended}
	}
	return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to %w", cause).
		WithDetail(`Another transaction has written the same row of table "%s".`, t.name).WithHint("Run the transaction again.")
}

// IsPassing reports whether an error is a conflict that will be over soon, and gives a way to wait for that.
func IsPassing(err error) (wait func(context.Context) error, passing bool) {
	var conflict passingConflict
	return func(ctx context.Context) error {
		if conflict.over != nil {
			select {
			case <-conflict.over:
			case <-ctx.Done():
			}
		}
		return context.Cause(ctx)
	}, errors.As(err, &conflict)
}

// appendTables adds the net change of each table to the commit, retractions first.
func (t *Transaction) appendTables() error {
	if t.tables == nil {
		return nil
	}
	if err := t.measure(); err != nil {
		return err
	}
	for s, change := range t.tables {
		x := change.index
		if err := emitChange(x.shape, change.rows, x.columns(), +1, func(rows *train.Train) error { return t.txn.Append(s.stored, rows) }); err != nil {
			return err
		}
	}
	return nil
}

// emitChange hands over some columns of a change to a table, times a sign, retractions first.
func emitChange(shape contents.Shape, change contents.Rows, columns []int, sign int64, emit func(*train.Train) error) error {
	for _, diff := range []int8{-1, +1} {
		rows := func(yield func(contents.Row, int64) bool) {
			for row, count := range change.From("") {
				if count *= sign * int64(diff); count > 0 && !yield(row, count) {
					return
				}
			}
		}
		err := decodeRows(shape, rows, columns, func(rows *train.Train) (bool, error) {
			if diff < 0 {
				rows.Diffs = slices.Repeat([]int8{diff}, rows.Len)
			}
			return true, emit(rows)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
