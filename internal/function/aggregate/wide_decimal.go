package aggregate

import (
	"cmp"

	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
)

// wideDecimal is an intermediate numeric result, or the first error in computing it. It may exceed the limits of the
// type.
type wideDecimal struct {
	value decimal.Decimal
	err   error
}

func whole(n int64) wideDecimal { return wideDecimal{value: decimal.FromInt(n)} }

func (t wideDecimal) over(other wideDecimal) wideDecimal {
	if t.err != nil || other.err != nil {
		return wideDecimal{err: cmp.Or(t.err, other.err)}
	}
	value, err := t.value.Div(other.value)
	return wideDecimal{value, err}
}

func (t wideDecimal) plus(other wideDecimal) wideDecimal {
	return wideDecimal{t.value.AddWide(other.value), cmp.Or(t.err, other.err)}
}
func (t wideDecimal) minus(other wideDecimal) wideDecimal {
	return t.plus(wideDecimal{other.value.Neg(), other.err})
}
func (t wideDecimal) times(other wideDecimal) wideDecimal {
	return wideDecimal{t.value.MulWide(other.value), cmp.Or(t.err, other.err)}
}

// appendTo appends the sum or the average of count values.
func (t wideDecimal) appendTo(out *train.Vector, count int64, average bool) error {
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

func (t *wideDecimal) archive(a *state.Archive) {
	a.Decimal(&t.value)
	a.Failure(&t.err)
}

// decimalStates is states for an S that holds numerics. It also counts the memory of their digits, which has no fixed
// size.
type decimalStates[S interface{ digits() int }] struct {
	states[S]
	digits int
}

func (t *decimalStates[S]) set(slot int32, s S) {
	t.digits += s.digits() - t.of[slot].digits()
	t.of[slot] = s
}

func (t *decimalStates[S]) reset(slot int32) { t.set(slot, *new(S)) }

func (t *decimalStates[S]) archiveEach(a *state.Archive, slots *state.IDs, item func(*S)) {
	state.By(a, slots, &t.of, func(s *S) {
		if item(s); a.Loading() {
			t.digits += (*s).digits()
		}
	})
}

func (t *decimalStates[S]) bytes() int { return t.states.bytes() + t.digits }
