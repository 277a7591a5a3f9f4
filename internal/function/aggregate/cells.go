package aggregate

import (
	"bytes"

	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// cells holds a copy of one value of any type, or NULL, for each slot. Unlike the rows of a vector,
// they can be overwritten.
type cells struct {
	typ    types.Type
	layout types.Layout
	fixed  *train.Vector // all the NULLs, and the values but for strings
	texts  texts
	digits int // bytes that the decimals point to
}

func newCells(t types.Type) *cells {
	c := &cells{typ: t, layout: t.Layout()}
	if c.layout == types.Strings {
		t = types.Bool.Type()
	}
	c.fixed = train.NewVector(t)
	return c
}

func (c *cells) grow() {
	c.fixed.AppendNull()
	if c.layout == types.Strings {
		c.texts.grow()
	}
}

func (c *cells) reset(slot int32) {
	c.fixed.Nulls.Add(int(slot))
	if c.layout == types.Strings {
		c.texts.reset(slot)
	} else if c.digits > 0 {
		c.setDecimal(slot, decimal.Decimal{})
	}
}

func (c *cells) isNull(slot int32) bool { return c.fixed.IsNull(int(slot)) }

func (c *cells) set(slot int32, from *train.Vector, row int32) {
	if from.IsNull(int(row)) {
		c.reset(slot)
		return
	}
	c.fixed.Nulls.Remove(int(slot))
	switch c.layout {
	case types.Ints:
		c.fixed.Ints[slot] = from.Ints[row]
	case types.Floats:
		c.fixed.Floats[slot] = from.Floats[row]
	case types.Decimals:
		c.setDecimal(slot, from.Decimals[row])
	case types.Intervals:
		c.fixed.Intervals[slot] = from.Intervals[row]
	case types.Strings:
		c.texts.set(slot, from.Text(int(row)))
	}
}

func (c *cells) setDecimal(slot int32, value decimal.Decimal) {
	c.digits += value.Footprint() - c.fixed.Decimals[slot].Footprint()
	c.fixed.Decimals[slot] = value
}

func (c *cells) copy(into, from int32) {
	if c.layout != types.Strings || c.isNull(from) {
		c.set(into, c.fixed, from)
		return
	}
	c.fixed.Nulls.Remove(int(into))
	c.texts.set(into, c.texts.of[from])
}

// compareRow orders a row and a slot, neither of them NULL.
func (c *cells) compareRow(v *train.Vector, row, slot int32) int {
	if c.layout == types.Strings {
		return keys.CompareStrings(c.typ, v.Text(int(row)), c.texts.of[slot])
	}
	return keys.CompareValues(v, int(row), c.fixed, int(slot))
}

// compare orders two slots, neither of them NULL.
func (c *cells) compare(a, b int32) int {
	if c.layout == types.Strings {
		return keys.CompareStrings(c.typ, c.texts.of[a], c.texts.of[b])
	}
	return c.compareRow(c.fixed, a, b)
}

// compareSpelling orders a row and a slot that are equal, and gives 0 only if they are identical.
func (c *cells) compareSpelling(v *train.Vector, row, slot int32) int {
	if c.layout == types.Strings {
		return bytes.Compare(v.Text(int(row)), c.texts.of[slot])
	}
	return keys.CompareSpellings(v, int(row), c.fixed, int(slot))
}

func (c *cells) result(slot int32, out *train.Vector) error {
	if c.layout == types.Strings && !c.isNull(slot) {
		return appendText(out, c.texts.of[slot])
	}
	c.appendTo(out, slot)
	return nil
}

// appendTo is result for a column that is known to have room.
func (c *cells) appendTo(out *train.Vector, slot int32) {
	if c.layout == types.Strings && !c.isNull(slot) {
		out.AppendText(c.texts.of[slot])
	} else {
		out.AppendRow(c.fixed, int(slot))
	}
}

func (c *cells) archive(a *state.Archive, slots *state.IDs) {
	v := c.fixed
	a.Subset(slots, &v.Nulls)
	switch c.layout {
	case types.Ints:
		state.IntsBy(a, slots, &v.Ints)
	case types.Floats:
		state.By(a, slots, &v.Floats, func(value *float64) { state.Float(a, value) })
	case types.Decimals:
		state.By(a, slots, &v.Decimals, func(value *decimal.Decimal) {
			if a.Decimal(value); a.Loading() {
				c.digits += value.Footprint()
			}
		})
	case types.Intervals:
		state.By(a, slots, &v.Intervals, a.Interval)
	case types.Strings:
		if c.texts.archive(a, slots); a.Loading() {
			v.Ints = make([]int64, len(c.texts.of))
		}
	}
}

func (c *cells) bytes() int { return c.fixed.Footprint() + c.texts.bytes() + c.digits }
