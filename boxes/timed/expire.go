package timed

import (
	"aurora-sql/boxes/internal/emit"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/saturating"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// expirer is the Expire box. It passes on the rows that are young enough, and retracts each when it is too old.
type expirer struct {
	out  emit.Changes
	env  *eval.Env
	time int
	box  int
	life retention.Period // a row expires when the clock is this far past its time
	held schedule

	rows   []int32 // scratch
	passed *train.Train
}

// NewExpire makes the operator for an Expire box.
func NewExpire(node *graph.Box, spec *graph.Expire, out operator.Outlet, env *eval.Env) (operator.Box, error) {
	e := &expirer{
		env: env, time: spec.Time, box: node.ID,
		held: newSchedule(node.Schema.Columns), passed: train.New(node.Schema.Types()),
	}
	if e.life = (retention.Period{Months: spec.Months, Micros: spec.Age}); spec.Inclusive {
		e.life.Micros = saturating.Add(spec.Age, 1)
	}
	e.out = emit.NewChanges(node.Schema, out, e.held.rows.Store())
	return e, nil
}

func (e *expirer) holds() retention.Holds {
	if e.env.Holds == nil {
		return nil
	}
	return e.env.Holds(e.box)
}

// now is the clock by which rows expire. A restore from a backup holds it back.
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
	for i, ref := range e.held.rows.Find(t, e.rows) {
		row := int(e.rows[i])
		if !e.held.isQueued(ref) {
			e.held.enqueue(ref, e.life.After(times.Ints[row]))
		}
		e.held.change(ref, int64(t.Diff(row)))
	}
	e.held.sweepIfSparse()
	e.passed.Select(t, e.rows)
	return e.out.Send(0, e.passed)
}

func (e *expirer) Deadline() (at int64, set bool) {
	if at, set = e.held.next(); !set {
		return 0, false
	}
	return e.holds().Reaches(e.life, at, e.env.Now), at != retention.Never
}

func (e *expirer) Ring() error {
	due := e.held.takeDue(e.now())
	for _, ref := range due {
		count := e.held.rows.Count(ref)
		if count == 0 {
			continue
		}
		e.held.change(ref, -count)
		if err := e.out.Put(ref, train.Retraction, count); err != nil {
			return err
		}
	}
	if err := e.out.Flush(); err != nil {
		return err
	}
	e.held.free(due)
	return nil
}

func (*expirer) End(int) error { return nil }

func (e *expirer) Archive(a *state.Archive) { e.held.archive(a) }

func (e *expirer) StateBytes() int { return e.held.bytes() }
