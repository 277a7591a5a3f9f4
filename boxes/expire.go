package boxes

import (
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// expirer is the Expire box.
type expirer struct {
	out  changeSender
	env  *eval.Env
	time int
	box  int
	life retention.Period // a row goes when the clock is this far past its time

	held tally
	// queue has every held row by when it goes. One that the input has taken back stays until then, or
	// until half of the rows are such.
	queue    rowstore.Queue
	queued   train.Bitmap
	standing int // rows whose count is not 0

	rows   []int32
	passed *train.Train
	due    []rowstore.Ref
}

func newExpire(node *graph.Box, spec *graph.Expire, out Outlet, env *eval.Env) *expirer {
	e := &expirer{env: env, time: spec.Time, box: node.ID, held: newTally(node.Schema), passed: train.New(node.Schema.Types())}
	if e.life = (retention.Period{Months: spec.Months, Micros: spec.Age}); spec.Inclusive {
		e.life.Micros = saturating.Add(spec.Age, 1)
	}
	e.out = changeSender{outbox: newOutbox(node.Schema, out), store: e.held.Store}
	return e
}

func (e *expirer) holds() retention.Holds {
	if e.env.Holds == nil {
		return nil
	}
	return e.env.Holds(e.box)
}

// now is the time by which rows go.
func (e *expirer) now() int64 { return e.holds().Clock(e.life, e.env.Now) }

func (e *expirer) Push(_ int, t *train.Train) error {
	times, now := t.Columns[e.time], e.now()
	e.rows = e.rows[:0]
	for row, time := range times.Ints {
		if !times.IsNull(row) && e.life.After(time) > now {
			e.rows = append(e.rows, int32(row))
		}
	}
	if len(e.rows) == 0 {
		return nil
	}
	for i, ref := range e.held.find(t, e.rows) {
		row, count := int(e.rows[i]), &e.held.counts[ref]
		if !e.queued.Has(int(ref)) {
			e.queued.Add(int(ref))
			e.queue.Push(e.life.After(times.Ints[row]), ref)
		}
		if *count == 0 {
			e.standing++
		}
		if *count += int64(t.Diff(row)); *count == 0 {
			e.standing--
		}
	}
	if e.queue.Len() > 2*e.standing+train.TargetRows {
		e.sweep()
	}
	e.passed.Select(t, e.rows)
	return e.out.Send(0, e.passed)
}

// sweep frees the rows that the input has taken back.
func (e *expirer) sweep() {
	var kept rowstore.Queue
	for e.due = e.due[:0]; e.queue.Len() > 0; e.queue.Pop() {
		if at, ref := e.queue.Peek(); e.held.counts[ref] == 0 {
			e.due = append(e.due, ref)
		} else {
			kept.Push(at, ref)
		}
	}
	e.queue = kept
	e.freeDue()
}

func (e *expirer) freeDue() {
	for _, ref := range e.due {
		e.queued.Remove(int(ref))
	}
	e.held.free(e.due)
}

func (e *expirer) Deadline() (at int64, set bool) {
	if e.standing == 0 {
		return 0, false
	}
	at, _ = e.queue.Peek()
	return e.holds().Reaches(e.life, at, e.env.Now), at != retention.Never
}

func (e *expirer) Ring() error {
	e.due = e.queue.PopThrough(e.due[:0], e.now())
	for _, ref := range e.due {
		if e.held.counts[ref] != 0 {
			e.standing--
		}
		if err := e.out.put(ref, takenBack, e.held.counts[ref]); err != nil {
			return err
		}
	}
	if err := e.out.flush(); err != nil {
		return err
	}
	e.freeDue()
	return nil
}

func (*expirer) End(int) error { return nil }

func (e *expirer) Archive(a *state.Archive) {
	refs := e.held.archive(a)
	e.queue.Archive(a, refs)
	for ref := 0; a.Restored() && ref < refs.Len(); ref++ {
		if e.queued.Add(ref); e.held.counts[ref] != 0 {
			e.standing++
		}
	}
}

func (e *expirer) StateBytes() int {
	return e.held.bytes() + e.queue.Bytes() + lists.Footprint(e.queued) + lists.Footprint(e.due)
}
