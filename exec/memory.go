package exec

import (
	"fmt"

	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
)

// boxOverhead is about what a box takes beside its state.
const boxOverhead = 4 << 10

// footprint is the memory of a pipeline.
type footprint struct {
	account *memory.Account
	bytes   int64
	halted  error // why it cannot go on, even if the box that was told has taken it for the fault of a row
}

// measure counts what the box holds now.
func (n *node) measure() error {
	p := n.pipeline
	size := n.scratch
	if n.operator != nil {
		size += int64(n.operator.StateBytes())
	}
	if before := n.stateBytes.Load(); size != before {
		n.stateBytes.Store(size)
		p.bytes += size - before
	}
	if p.halted == nil && !p.account.Hold(p.bytes+p.failing.bytes()+boxOverhead*int64(len(p.nodes))) {
		p.halted = p.errOutOfMemory()
	}
	return p.halted
}

// errOutOfMemory names the largest box.
func (p *pipeline) errOutOfMemory() error {
	largest, size := p.output(), func(n *node) int64 { return n.stateBytes.Load() + n.sent }
	for _, n := range p.nodes {
		if size(n) > size(largest) {
			largest = n
		}
	}
	return p.engine.Memory.Refuse(fmt.Sprintf("box %d (%s)", largest.box.ID, largest.box.Spec.Kind()), size(largest)).
		WithHint("EXPLAIN shows the boxes. Have the query hold fewer rows or groups, as a window or a time bound does, or raise --memory.")
}

// supervisor lets a pipeline's expressions be stopped, and counts their large results. It implements builtin.Supervisor.
type supervisor struct{ pipeline *pipeline }

func (s supervisor) Poll() error {
	p := s.pipeline
	if p.halted == nil && p.meter.running != nil {
		p.halted = p.meter.running.Poll()
	}
	return p.halted
}

func (s supervisor) Grow(bytes int) error {
	n := s.pipeline.meter.running
	if n == nil {
		n = s.pipeline.building
	}
	n.scratch += int64(bytes)
	return n.measure()
}

// evict frees a cursor for the sake of other queries, whether its client is fetching or not. A
// running one sees that for itself.
func (c *Cursor) evict() { c.evictFor(func() error { return c.errOutOfMemory() }) }

func (c *Cursor) evictFor(explain func() error) {
	go guard.Do(c.engine.logger, c.label, func() {
		c.running.Lock()
		defer c.running.Unlock()
		if c.err == nil && c.stop != nil {
			c.giveWay(explain())
		}
	})
}

// giveWay ends the cursor and frees its memory. The caller holds c.running.
func (c *Cursor) giveWay(cause error) {
	c.evicting = true
	c.stop()
	c.err, c.lent, c.system = cause, nil, nil
	c.free()
	c.wake.raise()
}

// eviction is the panic that unwinds an evicted cursor. Were its boxes to return in the usual way
// they would reuse the train that is on loan to the session, which may be reading it.
type eviction = guard.Unwind

func (q *persistent) evict() {
	if q.launched.Load() { // or else it is about to run anyway
		q.engine.scheduler.wake(&q.task)
	}
}

// checkMemory fails if the query, or the index of its view, has had to give way.
func (q *persistent) checkMemory() error {
	if x := q.derived.index.Load(); x != nil && x.overflow.Load() != nil {
		return x.overflow.Load()
	}
	return q.output().measure()
}

// measure counts the rows of an index. Those of a table are never refused here: its writers have been.
// The caller holds mu.
func (x *index) measure() error {
	size := x.rows.Bytes()
	if x.stopped {
		size = 0
	}
	if x.account == nil {
		x.engine.Memory.Pin(size - x.pinned)
		x.pinned = size
		return nil
	}
	if x.overflow.Load() == nil && !x.stopped && !x.account.Hold(size) {
		x.overflow.Store(x.engine.Memory.Refuse(fmt.Sprintf(`the rows of materialized view "%s"`, x.stream.relation().Name), size).
			WithHint("All the rows of a view are kept in memory. Make it smaller, use a derived stream, or raise --memory."))
		if q := x.stream.producer(); q != nil {
			q.evict()
		}
	}
	if err := x.overflow.Load(); err != nil {
		return err
	}
	return nil
}

const (
	// claimOverhead is what a claimed key takes, in the index's map and in the transaction's list.
	claimOverhead = 80
	// billingStep is how much a transaction writes to tables between two looks at the budget.
	billingStep = 32 << 10
)

// bill counts the transaction's changes to tables, of which it has just written so many bytes more.
func (t *Transaction) bill(written int) error {
	if t.unbilled += written + claimOverhead; t.unbilled < billingStep {
		return nil
	}
	return t.measure()
}

func (t *Transaction) measure() error {
	var held, growth, most int64
	var largest *stream
	for s, change := range t.tables {
		size := change.rows.Bytes() + claimOverhead*int64(len(change.claimed))
		if held, growth = held+size, growth+change.rows.Growth(); size >= most {
			largest, most = s, size
		}
	}
	t.unbilled = 0
	var err *sqlerr.Error
	switch budget := t.engine.Memory; {
	case growth > 0 && !budget.MayPin(growth):
		err = budget.Refuse(fmt.Sprintf(`table "%s"`, largest.relation().Name), budget.Status().Pinned+growth).
			WithHint("Tables are kept in memory, and together may fill three quarters of that half, if persistent queries leave so much. Delete rows, use a stream, or raise --memory.")
	case !t.account.Hold(held) && largest != nil:
		err = budget.Refuse(fmt.Sprintf(`the transaction's changes to table "%s"`, largest.relation().Name), held).
			WithHint("Change fewer rows in one transaction, or raise --memory.")
	default:
		return nil
	}
	return err
}
