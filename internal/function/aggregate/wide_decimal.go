package aggregate

import (
	"cmp"

	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
)

// tally is a numeric in the middle of a computation, or the first error in it. It may pass the limits of the type on the way.
type tally struct {
	value decimal.Decimal
	err   error
}

func whole(n int64) tally { return tally{value: decimal.FromInt(n)} }

func (t tally) over(other tally) tally {
	if t.err != nil || other.err != nil {
		return tally{err: cmp.Or(t.err, other.err)}
	}
	value, err := t.value.Div(other.value)
	return tally{value, err}
}

func (t tally) plus(other tally) tally {
	return tally{t.value.AddWide(other.value), cmp.Or(t.err, other.err)}
}
func (t tally) minus(other tally) tally { return t.plus(tally{other.value.Neg(), other.err}) }
func (t tally) times(other tally) tally {
	return tally{t.value.MulWide(other.value), cmp.Or(t.err, other.err)}
}

// appendTo appends the sum or the average of count values.
func (t tally) appendTo(out *train.Vector, count int64, average bool) error {
	if count == 0 {
		out.AppendNull()
		return nil
	}
	if t.err == nil {
		t.value, t.err = t.value.Narrow()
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
