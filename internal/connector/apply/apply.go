// Package apply makes a source's insertions, updates and deletions in tables.
//
// The log stores a table as rows that are added and retracted, so each change has to find the row that it replaces. In a
// table that sessions also write to, it locks that row as they do. A mirrored table has no other writer, so its
// changes need no locks on rows, and go on to the log's transaction in rounds, which keeps a commit of any size out of memory.
package apply

import (
	"context"
	"fmt"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/table"
	"aurora-sql/exec/transaction"
	"aurora-sql/internal/format"
	"aurora-sql/internal/function/check"
)

// A round ends when its changes take this share of the memory budget, within these bounds.
const (
	roundShare         = 16
	minRound, maxRound = 256 << 10, 64 << 20
)

// Changes applies the changes of one transaction.
type Changes struct {
	// Checks is for the rows that are completed from old ones. The caller has checked those that came whole.
	Checks check.Program

	reject  Reject
	txn     *transaction.Transaction
	shared  map[uint64]*sharedTable
	mirrors []*mirroredTable
}

// Reject is told of an update that is passed over, because it leaves values out and there is no row to take them from.
type Reject func(rows *format.Rows, row int, cause error)

// New begins to apply changes in a transaction.
func New(txn *transaction.Transaction, reject Reject) *Changes {
	return &Changes{txn: txn, reject: reject}
}

// Apply makes some changes to a table, in order. The rows have all of its columns.
func (c *Changes) Apply(ctx context.Context, relation *catalog.Relation, rows *format.Rows) error {
	if relation.Mirror == nil {
		return c.applyShared(ctx, relation, rows)
	}
	i := slices.IndexFunc(c.mirrors, func(m *mirroredTable) bool { return m.relation.ID == relation.ID })
	if i < 0 {
		m, err := newMirroredTable(c.txn, relation)
		if err != nil {
			return err
		}
		i, c.mirrors = len(c.mirrors), append(c.mirrors, m)
	}
	limit := min(max(c.txn.Budget().Status().Limit/roundShare, minRound), maxRound)
	for next := 0; next < rows.Len; {
		var err error
		if next, err = c.mirrors[i].enqueue(rows, next, limit); err != nil {
			return err
		}
		queued, err := c.measure(relation)
		if err == nil && queued >= limit {
			err = c.endRound(false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Finish is called just before the transaction commits.
func (c *Changes) Finish() error { return c.endRound(true) }

// measure charges the budget for the memory in use, and gives the part of it that the end of a round would free.
func (c *Changes) measure(latest *catalog.Relation) (queued int64, err error) {
	var lasting int64
	for _, m := range c.mirrors {
		queued, lasting = queued+m.queued, lasting+m.written.footprint()
	}
	if !c.txn.Hold(queued + lasting) {
		return 0, c.txn.Budget().Refuse(fmt.Sprintf(`the changes to table "%s"`, latest.Name), queued+lasting).WithHint("Raise --memory.")
	}
	return queued, nil
}

func (c *Changes) endRound(isLast bool) error {
	var largest *mirroredTable
	var growth int64
	for _, m := range c.mirrors {
		if err := m.endRound(isLast); err != nil {
			return err
		}
		if growth += m.growth(); largest == nil || m.growth() > largest.growth() {
			largest = m
		}
	}
	if largest == nil {
		return nil
	}
	return table.CheckGrowth(c.txn.Budget(), largest.relation.Name, growth)
}
