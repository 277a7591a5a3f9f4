package emit

import (
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/value/train"
)

// Changes is a Buffer for rows of a store, each sent as an insertion or a retraction. It copies them a whole
// train at a time. If the output has more columns than the store, the box appends to those before each Put.
type Changes struct {
	Buffer
	// AppendOnly leaves the diffs out, for an output that never retracts.
	AppendOnly bool

	store *rowstore.Store
	refs  []rowstore.Ref // the rows that have been put, and are yet to be copied
	text  int            // bytes in their strings
}

// NewChanges returns an empty buffer for an output that begins with the columns of a store.
func NewChanges(schema graph.Schema, out operator.Outlet, store *rowstore.Store) Changes {
	return Changes{Buffer: NewBuffer(schema, out), store: store}
}

// Put sends a row so many times. The row must stay in the store until the next Flush.
func (c *Changes) Put(ref rowstore.Ref, diff int8, times int64) error {
	for range times {
		if c.refs = append(c.refs, ref); !c.AppendOnly {
			c.Rows.Diffs = append(c.Rows.Diffs, diff)
		}
		if c.text += c.store.Width(ref); len(c.refs) < train.TargetRows && c.text < train.TargetBytes {
			continue
		}
		if err := c.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// CountText counts, towards the size of the train, bytes of strings that the box has appended itself.
func (c *Changes) CountText(bytes int) { c.text += bytes }

// Flush sends the rows that have been put, if there are any.
func (c *Changes) Flush() error {
	c.store.Gather(c.Rows, c.refs)
	c.refs, c.text = c.refs[:0], 0
	return c.Buffer.Flush()
}
