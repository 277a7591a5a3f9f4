package timed

import (
	"slices"

	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/function/temporal"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// clock is the Clock box. A row is due when one of its comparisons with now() may next change. The box appends to
// each row the instant just before that, and when the row is due, retracts it and inserts it with a later instant.
// A row whose comparisons never change again is due at temporal.Never, and is not held.
type clock struct {
	out       emit.Buffer
	env       *eval.Env
	present   eval.Env // env, with a Now that never goes back
	forecasts []*temporal.Forecast

	held schedule
	due  []int64 // by reference, for the rows that are queued

	changes  []int64 // scratch, from here on
	rows     []int32
	dueRows  *train.Train
	instants *train.Vector
	passed   train.Train
}

// NewClock makes the operator for a Clock box.
func NewClock(node *graph.Box, spec *graph.Clock, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	width := len(node.Input(0).Columns)
	rows := graph.Schema{Columns: node.Schema.Columns[:width]}
	c := &clock{
		out: emit.NewBuffer(node.Schema, out), env: env, present: *env, held: newSchedule(rows.Columns),
		dueRows: train.New(rows.Types()), instants: train.NewVector(node.Schema.Columns[width].Type),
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
		if due != temporal.Never || t.Diff(row) < 0 && c.held.live+len(c.rows) > 0 {
			c.rows = append(c.rows, int32(row))
		}
	}
	c.count(t)
	c.held.sweepIfSparse()
	c.instants.Reset()
	for _, due := range c.changes {
		c.instants.Ints = append(c.instants.Ints, due-1)
	}
	columns := append(append(c.passed.Columns[:0], t.Columns...), c.instants)
	c.passed = train.Train{Columns: columns, Len: t.Len, Diffs: t.Diffs, Origins: t.Origins}
	return c.out.Send(0, &c.passed)
}

// count applies the chosen rows of a train to those that are held. It corrects their entries in changes, so that
// a row is retracted with the instant that it was inserted with.
func (c *clock) count(t *train.Train) {
	refs := c.held.rows.Find(t, c.rows)
	c.due = lists.Extend(c.due, c.held.rows.Span())
	for i, ref := range refs {
		row := int(c.rows[i])
		switch {
		case c.held.rows.Count(ref) == 0 && t.Diff(row) < 0:
			c.changes[row] = temporal.Never
			continue
		case !c.held.isQueued(ref):
			c.due[ref] = c.changes[row]
			c.held.enqueue(ref, c.due[ref])
		}
		c.changes[row] = c.due[ref]
		c.held.change(ref, int64(t.Diff(row)))
	}
	c.held.rows.FreeUnused(slices.DeleteFunc(refs, c.held.isQueued))
}

func (c *clock) Deadline() (at int64, set bool) { return c.held.next() }

func (c *clock) Ring() error {
	due := c.held.takeDue(c.env.Now)
	for rest := due; len(rest) > 0; {
		n := 0
		for text := 0; n < min(len(rest), train.TargetRows) && text < train.TargetBytes; n++ {
			text += c.held.rows.Store().Width(rest[n])
		}
		if err := c.renew(rest[:n]); err != nil {
			return err
		}
		rest = rest[n:]
	}
	c.held.free(slices.DeleteFunc(due, func(ref rowstore.Ref) bool { return c.held.rows.Count(ref) != 0 }))
	return c.out.Flush()
}

// renew retracts some rows that are due, and inserts them with later instants.
func (c *clock) renew(refs []rowstore.Ref) error {
	c.dueRows.Reset()
	c.held.rows.Store().Gather(c.dueRows, refs)
	c.forecast(c.dueRows)
	if err := c.sendDue(refs, train.Retraction); err != nil {
		return err
	}
	for i, ref := range refs {
		c.due[ref] = c.changes[i]
	}
	if err := c.sendDue(refs, train.Insertion); err != nil {
		return err
	}
	for _, ref := range refs {
		switch count := c.held.rows.Count(ref); {
		case count == 0:
		case c.due[ref] == temporal.Never:
			c.held.change(ref, -count)
		default:
			c.held.enqueue(ref, c.due[ref])
		}
	}
	return c.out.Poll()
}

// sendDue sends each of the due rows as many times as it is held.
func (c *clock) sendDue(refs []rowstore.Ref, diff int8) error {
	rows := c.out.Rows
	instants := rows.Columns[len(c.dueRows.Columns)]
	for i, ref := range refs {
		for range c.held.rows.Count(ref) {
			if err := c.out.MakeRoom(1); err != nil {
				return err
			}
			for column, from := range c.dueRows.Columns {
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
	if c.held.archive(a); !a.Restored() {
		return
	}
	c.due = make([]int64, c.held.rows.Span())
	for due, ref := range c.held.queue.All() {
		c.due[ref] = due
	}
}

func (c *clock) StateBytes() int {
	return c.held.bytes() + lists.Footprint(c.due) + lists.Footprint(c.changes) + c.dueRows.Footprint() + c.out.Rows.Footprint()
}
