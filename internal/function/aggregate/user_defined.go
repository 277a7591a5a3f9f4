package aggregate

import (
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// maxFoldState bounds the state of a user's aggregate, which is copied for every row.
const maxFoldState = 1 << 20

var errFoldState = sqlerr.New(sqlerr.ProgramLimitExceeded, "the state of a user-defined aggregate is larger than 1 MB")

// userAggregate is an aggregate that a user has defined as a fold. Two of its states cannot be combined, so a slot
// keeps its rows for a merge to pass on, as well as the state after the rows that it has folded so far.
type userAggregate struct {
	states[foldProgress]
	rows    texts // the packed arguments of each row
	current *cells

	spec        *graph.Fold
	args        []int
	step, final *eval.Program
	// discardsRows is set if no slot will be merged. Rows are then folded as they come, and not kept.
	discardsRows bool

	input  *train.Train // scratch: a state, and the arguments of a row
	packed []byte
}

type foldProgress struct {
	done    int  // bytes of the slot's rows
	started bool // current has taken the place of the initial state
}

// foldOverload compiles a user's aggregate.
func foldOverload(a arguments) (overload, error) {
	zone, err := datetime.LoadZone(a.Fold.TimeZone)
	if err != nil {
		return overload{}, err
	}
	env := &eval.Env{Zone: zone, Now: a.Fold.Now}
	step, err := eval.Compile([]*expr.Expr{a.Fold.Step}, env)
	if err != nil {
		return overload{}, err
	}
	final, err := eval.Compile([]*expr.Expr{a.Fold.Final}, env)
	start := func(a arguments) accumulator {
		columns := []types.Type{a.Fold.Initial.Type}
		for i := range a.Args {
			columns = append(columns, a.typeOf(i))
		}
		return &userAggregate{current: newCells(columns[0]), spec: a.Fold, args: a.Args, step: step, final: final, input: train.New(columns)}
	}
	f := overload{start: start, reverse: func(a arguments) callState { return newTreeList(a, start) }, traits: growsWithRows}
	if !a.Fold.Strict {
		f.traits |= seesNulls
	}
	return f, err
}

// neverMerged lets a state drop what only a merge would need.
func neverMerged(s callState) {
	if f, ok := s.(*userAggregate); ok {
		f.discardsRows = true
	}
}

func (f *userAggregate) grow() {
	f.states.grow()
	f.rows.grow()
	f.current.grow()
}

func (f *userAggregate) reset(slot int32) {
	f.states.reset(slot)
	f.rows.reset(slot)
	f.current.reset(slot)
}

func (f *userAggregate) add(b *batch) {
	for i, row := range b.rows {
		slot := b.slots[i]
		if f.discardsRows && len(f.rows.of[slot]) > 0 {
			continue // a row has failed, and stays to fail every result
		}
		f.packed = f.packed[:0]
		for _, column := range f.args {
			f.packed = array.Append(f.packed, b.columns[column], int(row))
		}
		if f.rows.extend(slot, f.packed); f.discardsRows && f.catchUp(slot) == nil {
			f.rows.reset(slot)
			f.of[slot].done = 0
		}
	}
}

func (f *userAggregate) merge(into, from int32) {
	if len(f.rows.of[into]) == 0 {
		f.of[into] = f.of[from]
		f.current.copy(into, from)
	}
	f.rows.extend(into, f.rows.of[from])
}

// loadState makes the scratch train one row, of which only the state is there yet.
func (f *userAggregate) loadState(slot int32) {
	f.input.Reset()
	if f.input.Len = 1; f.of[slot].started {
		f.current.appendTo(f.input.Columns[0], slot)
	} else {
		f.input.Columns[0].AppendValue(f.spec.Initial)
	}
}

// catchUp folds the rows that a slot's state lacks. It stops before one that fails.
func (f *userAggregate) catchUp(slot int32) error {
	for progress, rows := &f.of[slot], f.rows.of[slot]; progress.done < len(rows); {
		f.loadState(slot)
		rest := rows[progress.done:]
		for _, column := range f.input.Columns[1:] {
			var value array.Element
			value, rest = array.Next(rest)
			value.AppendTo(column)
		}
		next := f.input.Columns[1] // a strict aggregate with no initial state starts from its first value
		if progress.started || !f.spec.Strict || !f.spec.Initial.Null {
			results, failures := f.step.Run(f.input)
			if len(failures) > 0 {
				return failures[0].Err
			}
			next = results[0]
		}
		if len(next.Bytes) > maxFoldState {
			return errFoldState
		}
		f.current.set(slot, next, 0)
		*progress = foldProgress{len(rows) - len(rest), true}
	}
	return nil
}

func (f *userAggregate) result(slot int32, out *train.Vector) error {
	if err := f.catchUp(slot); err != nil {
		return err
	}
	f.loadState(slot)
	results, failures := f.final.Run(f.input)
	switch {
	case len(failures) > 0:
		return failures[0].Err
	case out.Type.Layout() == types.Strings && !results[0].IsNull(0):
		return appendText(out, results[0].Text(0))
	}
	out.AppendRow(results[0], 0)
	return nil
}

func (f *userAggregate) archive(a *state.Archive, slots *state.IDs) {
	f.rows.archive(a, slots)
	f.current.archive(a, slots)
	state.By(a, slots, &f.of, func(p *foldProgress) {
		state.Int(a, &p.done)
		state.Bool(a, &p.started)
	})
}

func (f *userAggregate) bytes() int {
	return f.states.bytes() + f.rows.bytes() + f.current.bytes() + f.input.Footprint() + cap(f.packed)
}
