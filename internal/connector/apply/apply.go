// Package apply makes a source's insertions, updates and deletions in tables.
package apply

import (
	"aurora-sql/catalog"
	"aurora-sql/exec/transaction"
	"aurora-sql/internal/format"
)

// Changes applies the changes of one transaction.
type Changes struct{ txn *transaction.Transaction }

// New begins to apply changes in a transaction.
func New(txn *transaction.Transaction) *Changes { return &Changes{txn} }

// Apply makes some changes to a table, in order. The rows have all of its columns.
func (c *Changes) Apply(table *catalog.Relation, rows *format.Rows) error {
	w, err := c.txn.Table(table)
	if err != nil {
		return err
	}
	for i := range rows.Len {
		row := w.Encode(rows.Columns, i)
		old, inserted, err := w.Insert(row)
		if err == nil && !inserted {
			if _, err = w.Delete(old); err == nil {
				_, _, err = w.Insert(row)
			}
		}
		if err == nil && rows.Op(i).Removes() {
			_, err = w.Delete(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Finish is called just before the transaction commits.
func (*Changes) Finish() error { return nil }
