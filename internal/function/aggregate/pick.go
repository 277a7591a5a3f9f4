package aggregate

import (
	"cmp"
	"math"

	"aurora-sql/graph"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// The functions in this file give the value of one of their rows.

// extreme is min and max of all but integers. Of equals such as 1.0 and 1.00 it keeps the later, as
// PostgreSQL does.
type extreme struct {
	*cells
	column int
	sign   int // 1 for the greatest, -1 for the least
}

func (e *extreme) add(b *batch) {
	values := b.columns[e.column]
	for i, row := range b.rows {
		if slot := b.slots[i]; e.isNull(slot) || e.sign*e.compareRow(values, row, slot) >= 0 {
			e.set(slot, values, row)
		}
	}
}

func (e *extreme) merge(into, from int32) {
	if !e.isNull(from) && (e.isNull(into) || e.sign*e.compare(from, into) >= 0) {
		e.copy(into, from)
	}
}

// floatExtreme is extreme for floats, with the comparison written out. NaN is the greatest.
type floatExtreme struct{ extreme }

func (e *floatExtreme) offer(slot int32, value float64) {
	held := &e.fixed.Floats[slot]
	low, high := *held, value
	if e.sign < 0 {
		low, high = high, low
	}
	if e.isNull(slot) {
		*held = value
		e.fixed.Nulls.Remove(int(slot))
	} else if low <= high || math.IsNaN(high) {
		*held = value
	}
}

func (e *floatExtreme) add(b *batch) {
	values := b.columns[e.column].Floats
	for i, row := range b.rows {
		e.offer(b.slots[i], values[row])
	}
}

func (e *floatExtreme) merge(into, from int32) {
	if !e.isNull(from) {
		e.offer(into, e.fixed.Floats[from])
	}
}

// firstLast is the aggregates first and last.
type firstLast struct {
	arrivals states[int64]
	value    *cells
	keys     []*cells
	column   int
	order    []graph.SortKey
	sign     int // 1 for the last, -1 for the first
}

func newFirstLast(a arguments, sign int) *firstLast {
	e := &firstLast{value: newCells(a.typeOf(0)), column: a.Args[0], order: a.Order, sign: sign}
	for _, key := range a.Order {
		e.keys = append(e.keys, newCells(a.input[key.Column]))
	}
	return e
}

func (e *firstLast) grow() {
	e.arrivals.grow()
	e.value.grow()
	for _, key := range e.keys {
		key.grow()
	}
}

func (e *firstLast) reset(slot int32) { e.value.reset(slot) }

// orderBy applies a sort key to two values, which compare orders if neither is NULL.
func orderBy(key graph.SortKey, aIsNull, bIsNull bool, compare func() int) int {
	switch {
	case aIsNull && bIsNull:
		return 0
	case aIsNull == key.NullsFirst && aIsNull != bIsNull:
		return -1
	case aIsNull != bIsNull:
		return 1
	case key.Descending:
		return -compare()
	}
	return compare()
}

// orderRow orders a row that has just arrived and the row in a slot.
func (e *firstLast) orderRow(columns []*train.Vector, row, slot int32) int {
	for i, key := range e.order {
		column, held := columns[key.Column], e.keys[i]
		compare := func() int { return held.compareRow(column, row, slot) }
		if order := orderBy(key, column.IsNull(int(row)), held.isNull(slot), compare); order != 0 {
			return order
		}
	}
	return 1
}

func (e *firstLast) orderSlots(a, b int32) int {
	for i, held := range e.keys {
		compare := func() int { return held.compare(a, b) }
		if order := orderBy(e.order[i], held.isNull(a), held.isNull(b), compare); order != 0 {
			return order
		}
	}
	return cmp.Compare(e.arrivals.of[a], e.arrivals.of[b])
}

func (e *firstLast) add(b *batch) {
	for i, row := range b.rows {
		slot := b.slots[i]
		if !e.value.isNull(slot) && e.sign*e.orderRow(b.columns, row, slot) < 0 {
			continue
		}
		e.arrivals.of[slot] = b.arrival + int64(i)
		e.value.set(slot, b.columns[e.column], row)
		for k, key := range e.order {
			e.keys[k].set(slot, b.columns[key.Column], row)
		}
	}
}

func (e *firstLast) merge(into, from int32) {
	if e.value.isNull(from) || !e.value.isNull(into) && e.sign*e.orderSlots(from, into) < 0 {
		return
	}
	e.arrivals.of[into] = e.arrivals.of[from]
	e.value.copy(into, from)
	for _, key := range e.keys {
		key.copy(into, from)
	}
}

func (e *firstLast) result(slot int32, out *train.Vector) error { return e.value.result(slot, out) }

func (e *firstLast) archive(a *state.Archive, slots *state.IDs) {
	state.IntsBy(a, slots, &e.arrivals.of)
	e.value.archive(a, slots)
	for _, key := range e.keys {
		key.archive(a, slots)
	}
}

func (e *firstLast) bytes() int {
	size := e.arrivals.bytes() + e.value.bytes()
	for _, key := range e.keys {
		size += key.bytes()
	}
	return size
}
