package aggregate

import (
	"cmp"

	"aurora-sql/internal/decimal"
	"aurora-sql/internal/state"
	"aurora-sql/internal/train"
)

// tally is a numeric in the middle of a computation, or the first error in it.
type tally struct {
	value decimal.Decimal
	err   error
}

func whole(n int64) tally { return tally{value: decimal.FromInt(n)} }

func (t tally) apply(op func(a, b decimal.Decimal) (decimal.Decimal, error), other tally) tally {
	if t.err != nil || other.err != nil {
		return tally{err: cmp.Or(t.err, other.err)}
	}
	value, err := op(t.value, other.value)
	return tally{value, err}
}

func (t tally) plus(other tally) tally  { return t.apply(decimal.Decimal.Add, other) }
func (t tally) minus(other tally) tally { return t.apply(decimal.Decimal.Sub, other) }
func (t tally) times(other tally) tally { return t.apply(decimal.Decimal.Mul, other) }
func (t tally) over(other tally) tally  { return t.apply(decimal.Decimal.Div, other) }

// appendTo appends the sum or the average of count values.
func (t tally) appendTo(out *train.Vector, count int64, average bool) error {
	if count == 0 {
		out.AppendNull()
		return nil
	}
	if average {
		t = t.over(whole(count))
	}
	if t.err == nil {
		out.Decimals = append(out.Decimals, t.value)
	}
	return t.err
}

func (t *tally) archive(a *state.Archive) {
	a.Decimal(&t.value)
	a.Failure(&t.err)
}

// tallies is states for an S that has numerics, whose digits can take any amount of memory.
type tallies[S interface{ digits() int }] struct {
	states[S]
	digits int
}

func (t *tallies[S]) set(slot int32, s S) {
	t.digits += s.digits() - t.of[slot].digits()
	t.of[slot] = s
}

func (t *tallies[S]) reset(slot int32) { t.set(slot, *new(S)) }

func (t *tallies[S]) archiveEach(a *state.Archive, slots *state.IDs, item func(*S)) {
	state.By(a, slots, &t.of, func(s *S) {
		if item(s); a.Loading() {
			t.digits += (*s).digits()
		}
	})
}

func (t *tallies[S]) bytes() int { return t.states.bytes() + t.digits }
