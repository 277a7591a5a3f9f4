package windowed

import (
	"slices"

	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// verdict is the result of UNTIL for a row.
type verdict uint8

const (
	staysOpen verdict = iota
	closes
	failed
)

// untilCondition is the UNTIL of an XSection. If it has aggregates, their values for a row depend on whether the
// key's previous row closed the window. It then evaluates together only rows whose keys differ.
type untilCondition struct {
	predicate *eval.Predicate
	set       *aggregate.Set
	slotOf    []int32 // by id, or noSlot

	read   []int        // the input columns that the predicate reads
	tested *train.Train // the calls, then those columns

	inBatch       idSet
	slots, before []int32
	verdicts      []verdict
}

func newUntilCondition(spec *graph.XSection, input graph.Schema, env *eval.Env) (u *untilCondition, err error) {
	u = &untilCondition{tested: &train.Train{}}
	if u.set, err = aggregate.New(spec.UntilCalls, input.Types()); err != nil {
		return nil, err
	}
	for _, call := range spec.UntilCalls {
		u.tested.Columns = append(u.tested.Columns, train.NewVector(call.Type))
	}
	u.predicate, err = eval.CompilePredicate(spec.Until.Renumber(func(column int) int {
		if column < len(spec.UntilCalls) {
			return column
		}
		if column -= len(spec.UntilCalls); !slices.Contains(u.read, column) {
			u.read = append(u.read, column)
		}
		return len(spec.UntilCalls) + slices.Index(u.read, column)
	}), env)
	u.tested.Columns = append(u.tested.Columns, train.New(lists.Pick(input.Types(), u.read)).Columns...)
	return u, err
}

// evaluate gives verdicts for as many of the first rows as it can take together, and for at least one. The list is
// valid until the next call.
func (u *untilCondition) evaluate(t *train.Train, rows, ids []int32, out operator.Outlet) ([]verdict, error) {
	u.tested.Reset()
	var uncomputed []aggregate.Failure
	if u.set.Calls() > 0 {
		ids = u.add(t, rows, ids)
		rows, uncomputed = rows[:len(ids)], u.set.Results(u.slots, u.tested.Columns)
	}
	for i, column := range u.read {
		u.tested.Columns[u.set.Calls()+i].AppendRows(t.Columns[column], rows)
	}
	u.tested.Len = len(rows)
	u.verdicts = append(u.verdicts[:0], make([]verdict, len(rows))...)
	selected, failures := u.predicate.Select(u.tested)
	for _, i := range selected {
		u.verdicts[i] = closes
	}
	for _, failure := range uncomputed {
		failures = append(failures, eval.RowError{Row: failure.Row, Err: failure.Err})
	}
	for _, failure := range failures {
		if u.verdicts[failure.Row] == failed {
			continue
		}
		u.verdicts[failure.Row] = failed
		if len(u.before) > 0 {
			u.slotOf[ids[failure.Row]], u.before[failure.Row] = u.before[failure.Row], u.slots[failure.Row]
		}
		if err := out.Reject(t, int(rows[failure.Row]), failure.Err); err != nil {
			return nil, err
		}
	}
	for _, slot := range u.before {
		u.set.Free(slot)
	}
	return u.verdicts, nil
}

// add aggregates rows until a key repeats, and returns their ids. It saves a copy of each slot first, so that a row
// which fails can be undone, unless the slots hold their rows and would be costly to copy.
func (u *untilCondition) add(t *train.Train, rows, ids []int32) []int32 {
	for n := 0; n < len(ids) && n == len(u.inBatch.list); n++ {
		u.inBatch.add(ids[n : n+1])
	}
	ids = u.inBatch.take()
	u.slots, u.before = u.slots[:0], u.before[:0]
	for _, id := range ids {
		for len(u.slotOf) <= int(id) {
			u.slotOf = append(u.slotOf, noSlot)
		}
		if u.slotOf[id] == noSlot {
			u.slotOf[id] = u.set.Alloc()
		}
		u.slots = append(u.slots, u.slotOf[id])
		if !u.set.HoldsRows() {
			copied := u.set.Alloc()
			u.set.Merge(copied, u.slotOf[id])
			u.before = append(u.before, copied)
		}
	}
	u.set.Add(t, rows[:len(ids)], u.slots)
	return ids
}

// forget drops the aggregates of a key's window. It may be called on nil.
func (u *untilCondition) forget(id int32) {
	if u != nil && int(id) < len(u.slotOf) && u.slotOf[id] != noSlot {
		u.set.Free(u.slotOf[id])
		u.slotOf[id] = noSlot
	}
}

func (u *untilCondition) archive(a *state.Archive, ids *state.IDs) {
	a.IDsBy(ids, &u.slotOf, u.set.Archive(a))
}

func (u *untilCondition) bytes() int { return u.set.Bytes() + lists.Footprint(u.slotOf) }
