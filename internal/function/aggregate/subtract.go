package aggregate

import (
	"math/big"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The states in this file retract a row by subtracting it, which for them is exact.

// retractableCounter is count.
type retractableCounter struct{ counter }

func (c *retractableCounter) add(b *batch) {
	for i, row := range b.rows {
		c.of[b.slots[i]] += b.diff(row)
	}
}

// retractableIntSum is sum and avg of integers.
type retractableIntSum struct{ wideSum }

// change adds a value, or with a diff of -1 retracts it.
func (s *wideState) change(value, diff int64) {
	high := value >> 63
	if diff < 0 && value != 0 {
		high = ^high
	}
	s.merge(wideState{uint64(value * diff), high, diff})
}

func (n *retractableIntSum) add(b *batch) {
	values := b.columns[n.column].Ints
	for i, row := range b.rows {
		n.of[b.slots[i]].change(values[row], b.diff(row))
	}
}

func (n *retractableIntSum) result(slot int32, out *train.Vector) error {
	if s := n.of[slot]; out.Type.Kind == types.Int8 && s.count > 0 {
		out.Ints = append(out.Ints, int64(s.low))
		return nil
	}
	return n.wideSum.result(slot, out)
}

// retractableIntervalSum is sum and avg of intervals. Its fields are wide, so that a retraction can undo an overflow.
type retractableIntervalSum struct {
	states[wideInterval]
	column  int
	average bool
}

type wideInterval struct {
	months, days int64
	micros       wideState
}

var errIntervalOverflow = sqlerr.New(sqlerr.DatetimeFieldOverflow, "interval out of range")

func (n *retractableIntervalSum) add(b *batch) {
	values := b.columns[n.column].Intervals
	for i, row := range b.rows {
		s, x, diff := &n.of[b.slots[i]], values[row], b.diff(row)
		s.months += diff * int64(x.Months)
		s.days += diff * int64(x.Days)
		s.micros.change(x.Micros, diff)
	}
}

func (n *retractableIntervalSum) result(slot int32, out *train.Vector) error {
	s := n.of[slot]
	sum := datetime.Interval{Months: int32(s.months), Days: int32(s.days), Micros: int64(s.micros.low)}
	if int64(sum.Months) != s.months || int64(sum.Days) != s.days || sum.Micros>>63 != s.micros.high {
		return errIntervalOverflow
	}
	return appendIntervals(out, intervalState{sum: sum, count: s.micros.count}, n.average)
}

func (n *retractableIntervalSum) archive(a *state.Archive, slots *state.IDs) {
	state.By(a, slots, &n.of, func(s *wideInterval) {
		state.Int(a, &s.months, &s.days)
		s.micros.archive(a)
	})
}

// retractableDecimals is sum and avg of numerics, and the exact variance family. A slot has a subtotal for
// each scale among its values, so that the result shows no more digits than those that remain.
type retractableDecimals struct {
	states[int32] // the first subtotal
	subtotals     pool[subtotal]
	digits        int // bytes that their numerics point to
	column        int
	squared       bool
	finish        func(squaresState, *train.Vector) error
}

// subtotal sums the values of one class. See classOf.
type subtotal struct {
	squaresState
	class decimal.Decimal
	next  int32
}

// huge is about 10^60000. No sum of the squares of lesser numbers overflows.
var huge, _ = decimal.FromBig(new(big.Int).Lsh(big.NewInt(1), 200_000), 0)

// classOf gives the class of a value, which is zero at the value's scale. A value that could not be subtracted again,
// being huge or not finite, is its own class, and is only counted.
func classOf(x decimal.Decimal) decimal.Decimal {
	if _, _, small := x.Small(); small || x.Abs().Compare(huge) < 0 {
		return decimal.New(0, x.Scale())
	}
	return x
}

func (n *retractableDecimals) subtotalOf(slot int32, class decimal.Decimal) (id, previous int32) {
	for id = n.of[slot]; id != none; previous, id = id, n.subtotals.of[id].next {
		if n.subtotals.of[id].class.Identical(class) {
			return id, previous
		}
	}
	n.of[slot] = n.subtotals.alloc(subtotal{class: class, next: n.of[slot]})
	return n.of[slot], none
}

func (n *retractableDecimals) add(b *batch) {
	for i, row := range b.rows {
		slot, x := b.slots[i], decimalAt(b.columns[n.column], row)
		id, previous := n.subtotalOf(slot, classOf(x))
		s := &n.subtotals.of[id]
		if s.count != 0 {
			n.digits -= s.digits() + s.class.Footprint()
		}
		if s.class.Sign() == 0 {
			n.repeat(&s.squaresState, x, b.diff(row))
		} else {
			s.count += b.diff(row)
		}
		if s.count != 0 {
			n.digits += s.digits() + s.class.Footprint()
			continue
		}
		if previous == none {
			n.of[slot] = s.next
		} else {
			n.subtotals.of[previous].next = s.next
		}
		n.subtotals.release(id)
	}
}

// repeat adds a value so many times.
func (n *retractableDecimals) repeat(s *squaresState, value decimal.Decimal, times int64) {
	x := wideDecimal{value: value}
	s.sum, s.count = s.sum.plus(x.times(whole(times))), s.count+times
	if n.squared {
		s.squares = s.squares.plus(x.times(x).times(whole(times)))
	}
}

func (n *retractableDecimals) result(slot int32, out *train.Vector) error {
	var total squaresState
	for id := n.of[slot]; id != none; id = n.subtotals.of[id].next {
		if s := &n.subtotals.of[id]; s.class.Sign() == 0 {
			total.merge(&s.squaresState)
		} else {
			n.repeat(&total, s.class, s.count)
		}
	}
	return n.finish(total, out)
}

func (n *retractableDecimals) archive(a *state.Archive, slots *state.IDs) {
	ids := n.subtotals.ids(a)
	a.IDsBy(slots, &n.of, ids)
	state.By(a, ids, &n.subtotals.of, func(s *subtotal) {
		a.Decimal(&s.class)
		s.archive(a)
		if a.ID(ids, &s.next); a.Loading() {
			n.digits += s.digits() + s.class.Footprint()
		}
	})
}

func (n *retractableDecimals) bytes() int { return n.states.bytes() + n.subtotals.bytes() + n.digits }
