package exec

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
)

// Each box keeps the train that it last sent, to fill it again, and so does a reader of the log. That is
// little beside a persistent query's state, but clients may leave any number of cursors open.

// readerBytes is what a busy reader of the log takes beside its train.
const readerBytes = 128 << 10

// countSent counts the largest train that a cursor's box has sent in memory of its own.
func (n *node) countSent(t *train.Train) error {
	if _, isMap := n.box.Spec.(*graph.Map); isMap || len(t.Columns) == 0 { // its expressions count their results
		return nil
	}
	if n.input != nil && slices.Contains(n.input.Columns, t.Columns[0]) {
		return nil
	}
	size := int64(t.Footprint())
	if spec, isScan := n.box.Spec.(*graph.Scan); isScan && spec.Contents == nil && t.Len > 0 {
		size += readerBytes
	}
	if size <= n.sent {
		return nil
	}
	n.pipeline.bytes += size - n.sent
	n.sent = size
	return n.measure()
}

// uncountReaders is for a cursor that has caught up, whose readers have given up their buffers.
func (c *Cursor) uncountReaders() error {
	for _, s := range c.scans {
		if !s.node.finished && s.next.Position > c.done.Load() { // it has looked ahead, and so is still busy
			continue
		}
		c.bytes -= s.node.sent
		s.node.sent, s.train, s.heads = 0, train.Train{}, nil
	}
	return c.output().measure()
}
