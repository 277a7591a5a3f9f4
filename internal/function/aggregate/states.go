package aggregate

import (
	"unsafe"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// states gives an accumulator one S for each slot. The zero S is the state of no rows.
type states[S any] struct{ of []S }

func (s *states[S]) grow() { s.of = append(s.of, *new(S)) }

func (s *states[S]) extendTo(n int) {
	for len(s.of) < n {
		s.grow()
	}
}

func (s *states[S]) reset(slot int32) { s.of[slot] = *new(S) }

func (s *states[S]) bytes() int { return cap(s.of) * int(unsafe.Sizeof(*new(S))) }

// counter is count, of rows or of values.
type counter struct{ states[int64] }

func (c *counter) add(b *batch) {
	counts := c.of
	for _, slot := range b.slots {
		counts[slot]++
	}
}

func (c *counter) merge(into, from int32) { c.of[into] += c.of[from] }

func (c *counter) result(slot int32, out *train.Vector) error {
	out.Ints = append(out.Ints, c.of[slot])
	return nil
}

func (c *counter) archive(a *state.Archive, slots *state.IDs) { state.IntsBy(a, slots, &c.of) }

// intFold is the functions that combine integers two at a time, booleans being 0 and 1.
type intFold struct {
	states[optionalInt]
	column int
	op     intOp
}

type optionalInt struct {
	value int64
	seen  bool
}

type intOp uint8

const (
	opSum intOp = iota // of values too narrow to overflow 64 bits
	opMin
	opMax
	opAnd
	opOr
	opXor
)

func (s *optionalInt) fold(op intOp, value int64) {
	switch {
	case !s.seen:
		*s = optionalInt{value, true}
	case op == opSum:
		s.value += value
	case op == opMin:
		s.value = min(s.value, value)
	case op == opMax:
		s.value = max(s.value, value)
	case op == opAnd:
		s.value &= value
	case op == opOr:
		s.value |= value
	default:
		s.value ^= value
	}
}

func (f *intFold) add(b *batch) {
	values, of, op := b.columns[f.column].Ints, f.of, f.op
	for i, row := range b.rows {
		of[b.slots[i]].fold(op, values[row])
	}
}

func (f *intFold) merge(into, from int32) {
	if other := f.of[from]; other.seen {
		f.of[into].fold(f.op, other.value)
	}
}

func (f *intFold) result(slot int32, out *train.Vector) error {
	if s := f.of[slot]; s.seen {
		out.Ints = append(out.Ints, s.value)
	} else {
		out.AppendNull()
	}
	return nil
}

func (f *intFold) archive(a *state.Archive, slots *state.IDs) {
	state.By(a, slots, &f.of, func(s *optionalInt) {
		state.Int(a, &s.value)
		state.Bool(a, &s.seen)
	})
}

var errFloatOverflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: overflow")
