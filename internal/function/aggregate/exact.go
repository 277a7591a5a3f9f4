package aggregate

import (
	"cmp"
	"math/big"
	"math/bits"

	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// wideSum is sum(bigint) and the avg of any integers, in 128 bits.
type wideSum struct {
	states[wideState]
	column  int
	average bool
}

type wideState struct {
	low         uint64
	high, count int64
}

func (s *wideState) merge(other wideState) {
	low, carry := bits.Add64(s.low, other.low, 0)
	*s = wideState{low, s.high + other.high + int64(carry), s.count + other.count}
}

func (s *wideState) total() (decimal.Decimal, error) {
	if s.high == int64(s.low)>>63 {
		return decimal.FromInt(int64(s.low)), nil
	}
	sum := big.NewInt(s.high)
	return decimal.FromBig(sum.Lsh(sum, 64).Add(sum, new(big.Int).SetUint64(s.low)), 0)
}

func (s *wideState) archive(a *state.Archive) {
	state.Int(a, &s.low)
	state.Int(a, &s.high, &s.count)
}

func (w *wideSum) add(b *batch) {
	values, of := b.columns[w.column].Ints, w.of
	for i, row := range b.rows {
		of[b.slots[i]].merge(wideState{uint64(values[row]), values[row] >> 63, 1})
	}
}

func (w *wideSum) merge(into, from int32) { w.of[into].merge(w.of[from]) }

func (w *wideSum) result(slot int32, out *train.Vector) error {
	sum, err := w.of[slot].total()
	return wideDecimal{sum, err}.appendTo(out, w.of[slot].count, w.average)
}

func (w *wideSum) archive(a *state.Archive, slots *state.IDs) {
	state.By(a, slots, &w.of, func(s *wideState) { s.archive(a) })
}

// decimalSum is sum and avg of numerics.
type decimalSum struct {
	decimalStates[decimalState]
	column  int
	average bool
}

type decimalState struct {
	sum   wideDecimal
	count int64
}

func (s decimalState) digits() int { return s.sum.value.Footprint() }

func (d *decimalSum) add(b *batch) {
	values := b.columns[d.column].Decimals
	for i, row := range b.rows {
		s := &d.of[b.slots[i]]
		s.count++
		if s.sum.err == nil {
			before := s.sum.value.Footprint()
			s.sum.value = s.sum.value.AddWide(values[row])
			d.digits += s.sum.value.Footprint() - before
		}
	}
}

func (d *decimalSum) merge(into, from int32) {
	s, other := &d.of[into], &d.of[from]
	d.set(into, decimalState{s.sum.plus(other.sum), s.count + other.count})
}

func (d *decimalSum) result(slot int32, out *train.Vector) error {
	return d.of[slot].sum.appendTo(out, d.of[slot].count, d.average)
}

func (d *decimalSum) archive(a *state.Archive, slots *state.IDs) {
	d.archiveEach(a, slots, func(s *decimalState) {
		s.sum.archive(a)
		state.Int(a, &s.count)
	})
}

// varianceKind chooses among variance and standard deviation, of a sample or a population.
type varianceKind struct{ sample, root bool }

// freedom is the degrees of freedom of so many values. If it is 0, the result is NULL.
func (s varianceKind) freedom(count int64) int64 {
	if s.sample {
		return max(count-1, 0)
	}
	return count
}

// exactVariance is the variance family over integers and numerics.
type exactVariance struct {
	decimalStates[squaresState]
	column int
	varianceKind
}

type squaresState struct {
	sum, squares wideDecimal
	count        int64
}

func (s squaresState) digits() int { return s.sum.value.Footprint() + s.squares.value.Footprint() }

func (s *squaresState) merge(other *squaresState) {
	*s = squaresState{s.sum.plus(other.sum), s.squares.plus(other.squares), s.count + other.count}
}

func (s *squaresState) archive(a *state.Archive) {
	s.sum.archive(a)
	s.squares.archive(a)
	state.Int(a, &s.count)
}

// decimalAt reads a column of integers or numerics.
func decimalAt(column *train.Vector, row int32) decimal.Decimal {
	if column.Type.Kind == types.Numeric {
		return column.Decimals[row]
	}
	return decimal.FromInt(column.Ints[row])
}

func (e *exactVariance) add(b *batch) {
	column := b.columns[e.column]
	for i, row := range b.rows {
		x := wideDecimal{value: decimalAt(column, row)}
		e.include(b.slots[i], &squaresState{x, x.times(x), 1})
	}
}

func (e *exactVariance) include(slot int32, other *squaresState) {
	s := e.of[slot]
	s.merge(other)
	e.set(slot, s)
}

func (e *exactVariance) merge(into, from int32) { e.include(into, &e.of[from]) }

func (e *exactVariance) result(slot int32, out *train.Vector) error {
	return e.appendExact(e.of[slot], out)
}

func (e *exactVariance) archive(a *state.Archive, slots *state.IDs) {
	e.archiveEach(a, slots, func(s *squaresState) { s.archive(a) })
}

func (s varianceKind) appendExact(sums squaresState, out *train.Vector) error {
	n, freedom := whole(sums.count), s.freedom(sums.count)
	result := n.times(sums.squares).minus(sums.sum.times(sums.sum))
	switch {
	case result.err != nil || freedom == 0 || result.value.IsNaN():
	case result.value.Sign() <= 0:
		result = whole(0)
	default:
		result = result.over(n.times(whole(freedom)))
		if s.root && result.err == nil {
			result.value, result.err = rootAtScale(result.value)
		}
	}
	return result.appendTo(out, freedom, false)
}

// rootAtScale is the square root of a number, rounded to that number's scale.
func rootAtScale(d decimal.Decimal) (decimal.Decimal, error) {
	// With this many further digits, rounding twice gives what rounding once would.
	padded, err := d.Round(d.Scale() + len(d.String()) + 2)
	if err != nil {
		return d, err
	}
	root, err := padded.Sqrt()
	if err != nil {
		return d, err
	}
	return root.Round(d.Scale())
}

// intervalSum is sum and avg of intervals.
type intervalSum struct {
	states[intervalState]
	column  int
	average bool
}

type intervalState struct {
	sum   datetime.Interval
	count int64
	err   error
}

func (s *intervalState) merge(other intervalState) {
	sum, err := s.sum.Add(other.sum)
	*s = intervalState{sum, s.count + other.count, cmp.Or(s.err, other.err, err)}
}

func (v *intervalSum) add(b *batch) {
	values := b.columns[v.column].Intervals
	for i, row := range b.rows {
		v.of[b.slots[i]].merge(intervalState{sum: values[row], count: 1})
	}
}

func (v *intervalSum) merge(into, from int32) { v.of[into].merge(v.of[from]) }

func (v *intervalSum) result(slot int32, out *train.Vector) error {
	return appendIntervals(out, v.of[slot], v.average)
}

func (v *intervalSum) archive(a *state.Archive, slots *state.IDs) {
	state.By(a, slots, &v.of, func(s *intervalState) {
		a.Interval(&s.sum)
		state.Int(a, &s.count)
		a.Failure(&s.err)
	})
}

func appendIntervals(out *train.Vector, s intervalState, average bool) error {
	if s.count == 0 {
		out.AppendNull()
		return nil
	}
	if average && s.err == nil {
		s.sum, s.err = s.sum.Div(float64(s.count))
	}
	if s.err == nil {
		out.Intervals = append(out.Intervals, s.sum)
	}
	return s.err
}
