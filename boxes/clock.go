package boxes

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/function/temporal"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// clock is the Clock box. It sends each row with the last instant before the row is due to be looked at again,
// and holds only the rows that will be. All the others are due at temporal.Never.
type clock struct {
	out       outbox
	env       *eval.Env
	present   eval.Env // env, with a Now that never goes back
	forecasts []*temporal.Forecast

	held tally
	due  []int64 // by reference, for those that are queued
	// queue has every held row by when it is due. One that the input has taken back stays until then, or
	// until half of the rows are such.
	queue    rowstore.Queue
	queued   train.Bitmap
	standing int // rows whose count is not 0

	changes  []int64 // scratch, from here on
	rows     []int32
	refs     []rowstore.Ref
	woken    *train.Train
	instants *train.Vector
	passed   train.Train
}

func newClock(node *graph.Box, spec *graph.Clock, out Outlet, env *eval.Env) (Box, error) {
	width := len(node.Input(0).Columns)
	rows := graph.Schema{Columns: node.Schema.Columns[:width]}
	c := &clock{
		out: newOutbox(node.Schema, out), env: env, present: *env, held: newTally(rows),
		woken: train.New(rows.Types()), instants: train.NewVector(node.Schema.Columns[width].Type),
	}
	c.present.Now = train.NoWatermark
	for _, comparison := range spec.Comparisons {
		forecast, err := temporal.NewForecast(comparison, &c.present)
		if err != nil {
			return nil, err
		}
		c.forecasts = append(c.forecasts, forecast)
	}
	return c, nil
}

// forecast fills changes with when each row of a train is next due.
func (c *clock) forecast(t *train.Train) {
	c.present.Now, c.changes = max(c.present.Now, c.env.Now), c.changes[:0]
	for range t.Len {
		c.changes = append(c.changes, temporal.Never)
	}
	for _, forecast := range c.forecasts {
		forecast.Lower(c.changes, t)
	}
}

func (c *clock) Push(_ int, t *train.Train) error {
	if t.Len == 0 {
		return nil
	}
	c.forecast(t)
	c.rows = c.rows[:0]
	for row, due := range c.changes {
		if due != temporal.Never || t.Diff(row) < 0 && c.standing+len(c.rows) > 0 {
			c.rows = append(c.rows, int32(row))
		}
	}
	c.count(t)
	if c.queue.Len() > 2*c.standing+train.TargetRows {
		c.sweep()
	}
	c.instants.Reset()
	for _, due := range c.changes {
		c.instants.Ints = append(c.instants.Ints, due-1)
	}
	columns := append(append(c.passed.Columns[:0], t.Columns...), c.instants)
	c.passed = train.Train{Columns: columns, Len: t.Len, Diffs: t.Diffs, Origins: t.Origins}
	return c.out.Send(0, &c.passed)
}

// count applies the chosen rows of a train to those that are held. It corrects their changes, so that
// a row is taken back with the instant that it was added with.
func (c *clock) count(t *train.Train) {
	refs := c.held.find(t, c.rows)
	c.due = lists.Extend(c.due, c.held.Span())
	for i, ref := range refs {
		row, count := int(c.rows[i]), &c.held.counts[ref]
		switch {
		case *count == 0 && t.Diff(row) < 0:
			c.changes[row] = temporal.Never
			continue
		case !c.queued.Has(int(ref)):
			c.enqueue(ref, c.changes[row])
		}
		if c.changes[row] = c.due[ref]; *count == 0 {
			c.standing++
		}
		if *count += int64(t.Diff(row)); *count == 0 {
			c.standing--
		}
	}
	c.held.freeUnused(slices.DeleteFunc(refs, func(ref rowstore.Ref) bool { return c.queued.Has(int(ref)) }))
}

func (c *clock) enqueue(ref rowstore.Ref, due int64) {
	c.due[ref] = due
	c.queued.Add(int(ref))
	c.queue.Push(due, ref)
}

// sweep frees the rows that the input has taken back.
func (c *clock) sweep() {
	c.refs = c.queue.PopThrough(c.refs[:0], temporal.Never)
	for _, ref := range c.refs {
		if c.held.counts[ref] != 0 {
			c.queue.Push(c.due[ref], ref)
		}
	}
	c.freeUncounted(c.refs)
}

// freeUncounted frees those of some rows, no longer queued, whose count is 0. It spoils the list.
func (c *clock) freeUncounted(refs []rowstore.Ref) {
	refs = slices.DeleteFunc(refs, func(ref rowstore.Ref) bool { return c.held.counts[ref] != 0 })
	for _, ref := range refs {
		c.queued.Remove(int(ref))
	}
	c.held.free(refs)
}

// Deadline implements Timer.
func (c *clock) Deadline() (at int64, set bool) {
	if c.standing == 0 {
		return 0, false
	}
	at, _ = c.queue.Peek()
	return at, true
}

// Ring implements Timer.
func (c *clock) Ring() error {
	c.refs = c.queue.PopThrough(c.refs[:0], c.env.Now)
	for rest := c.refs; len(rest) > 0; {
		n := 0
		for text := 0; n < min(len(rest), train.TargetRows) && text < train.TargetBytes; n++ {
			text += c.held.Width(rest[n])
		}
		if err := c.renew(rest[:n]); err != nil {
			return err
		}
		rest = rest[n:]
	}
	c.freeUncounted(c.refs)
	return c.out.flush()
}

// renew takes back some rows that are due, and adds them with later instants.
func (c *clock) renew(refs []rowstore.Ref) error {
	c.woken.Reset()
	c.held.Gather(c.woken, refs)
	c.forecast(c.woken)
	if err := c.sendWoken(refs, takenBack); err != nil {
		return err
	}
	for i, ref := range refs {
		c.due[ref] = c.changes[i]
	}
	if err := c.sendWoken(refs, added); err != nil {
		return err
	}
	for _, ref := range refs {
		switch {
		case c.held.counts[ref] == 0:
		case c.due[ref] == temporal.Never:
			c.held.counts[ref] = 0
			c.standing--
		default:
			c.queue.Push(c.due[ref], ref)
		}
	}
	return c.out.Poll()
}

// sendWoken sends each of the woken rows as many times as it is held.
func (c *clock) sendWoken(refs []rowstore.Ref, diff int8) error {
	rows := c.out.rows
	instants := rows.Columns[len(c.woken.Columns)]
	for i, ref := range refs {
		for range c.held.counts[ref] {
			if err := c.out.makeRoom(1); err != nil {
				return err
			}
			for column, from := range c.woken.Columns {
				rows.Columns[column].AppendRow(from, i)
			}
			instants.Ints, rows.Diffs = append(instants.Ints, c.due[ref]-1), append(rows.Diffs, diff)
			rows.Len++
		}
	}
	return nil
}

func (*clock) End(int) error { return nil }

func (c *clock) Archive(a *state.Archive) {
	state.Int(a, &c.present.Now)
	if c.queue.Archive(a, c.held.archive(a)); !a.Restored() {
		return
	}
	c.due = make([]int64, c.held.Span())
	for due, ref := range c.queue.All() {
		c.queued.Add(int(ref))
		if c.due[ref] = due; c.held.counts[ref] != 0 {
			c.standing++
		}
	}
}

func (c *clock) StateBytes() int {
	return c.held.bytes() + c.queue.Bytes() + lists.Footprint(c.due) + lists.Footprint(c.changes) + lists.Footprint(c.refs) + lists.Footprint(c.queued) + c.woken.Footprint() + c.out.rows.Footprint()
}
