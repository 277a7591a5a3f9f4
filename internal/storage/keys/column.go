package keys

import (
	"bytes"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// column holds one column of a table's keys, by id. Unlike a vector's, its entries can be replaced.
type column struct {
	layout    types.Layout
	nulls     train.Bitmap
	ints      []int64
	floats    []float64
	decimals  []decimal.Decimal
	intervals []datetime.Interval
	spans     []span
	text      []byte
	digits    int // bytes that the decimals point to
	garbage   int // bytes of text that no span covers
}

type span struct{ start, end int }

func (c *column) equal(id int32, v *train.Vector, row int) bool {
	if mine, theirs := c.nulls.Has(int(id)), v.IsNull(row); mine || theirs {
		return mine == theirs
	}
	switch c.layout {
	case types.Ints:
		return c.ints[id] == v.Ints[row]
	case types.Floats:
		return floatRank(c.floats[id]) == floatRank(v.Floats[row])
	case types.Decimals:
		return c.decimals[id].Compare(v.Decimals[row]) == 0
	case types.Intervals:
		return c.intervals[id].Compare(v.Intervals[row]) == 0
	default:
		mine, theirs := c.textOf(id), v.Text(row)
		return bytes.Equal(mine, theirs) || !IsBytewise(v.Type.Kind) && CompareStrings(v.Type, mine, theirs) == 0
	}
}

// markCollisions replaces ids[i] by collision wherever that id's value differs from that of rows[i].
func (c *column) markCollisions(ids []int32, v *train.Vector, rows []int32) {
	rows = rows[:len(ids)]
	switch hasNulls := len(c.nulls) > 0 || v.MayHaveNulls(); {
	case c.layout == types.Ints && !hasNulls:
		mine, theirs := c.ints, v.Ints
		for i, id := range ids {
			if id >= 0 && mine[id] != theirs[rows[i]] {
				ids[i] = collision
			}
		}
	case v.Type.IsString() && !hasNulls:
		for i, id := range ids {
			if id >= 0 && !bytes.Equal(c.textOf(id), v.Text(int(rows[i]))) {
				ids[i] = collision
			}
		}
	default:
		for i, id := range ids {
			if id >= 0 && !c.equal(id, v, int(rows[i])) {
				ids[i] = collision
			}
		}
	}
}

func (c *column) textOf(id int32) []byte { return c.text[c.spans[id].start:c.spans[id].end] }

// set fills the entry of an id that is new or was unset.
func (c *column) set(id int32, v *train.Vector, row int) {
	if v.IsNull(row) {
		c.nulls.Add(int(id))
	}
	switch c.layout {
	case types.Ints:
		c.ints = put(c.ints, id, v.Ints[row])
	case types.Floats:
		c.floats = put(c.floats, id, v.Floats[row])
	case types.Decimals:
		c.decimals = put(c.decimals, id, v.Decimals[row])
		c.digits += v.Decimals[row].Footprint()
	case types.Intervals:
		c.intervals = put(c.intervals, id, v.Intervals[row])
	case types.Strings:
		start := len(c.text)
		c.text = append(c.text, v.Text(row)...)
		c.spans = put(c.spans, id, span{start, len(c.text)})
	}
}

func (c *column) unset(id int32) {
	c.nulls.Remove(int(id))
	if c.layout == types.Decimals {
		c.digits, c.decimals[id] = c.digits-c.decimals[id].Footprint(), decimal.Decimal{}
	}
	if c.layout != types.Strings {
		return
	}
	c.garbage += len(c.textOf(id))
	c.spans[id] = span{}
	// Compacting visits every span and every live byte, so it waits for as much garbage as that.
	if live := len(c.text) - c.garbage; c.garbage > max(live+len(c.spans), 4096) {
		c.compact()
	}
}

func (c *column) compact() {
	text := make([]byte, 0, 2*(len(c.text)-c.garbage))
	for id := range c.spans {
		start := len(text)
		text = append(text, c.textOf(int32(id))...)
		c.spans[id] = span{start, len(text)}
	}
	c.text, c.garbage = text, 0
}

func (c *column) appendTo(to *train.Vector, ids []int32) {
	if c.layout != types.Strings {
		all := train.Vector{Nulls: c.nulls, Ints: c.ints, Floats: c.floats, Decimals: c.decimals, Intervals: c.intervals}
		to.AppendRows(&all, ids)
		return
	}
	for _, id := range ids {
		if c.nulls.Has(int(id)) {
			to.AppendNull()
		} else {
			to.AppendText(c.textOf(id))
		}
	}
}

func (c *column) reset() {
	c.nulls, c.ints, c.floats = c.nulls[:0], c.ints[:0], c.floats[:0]
	clear(c.decimals)
	c.decimals, c.digits, c.intervals = c.decimals[:0], 0, c.intervals[:0]
	c.spans, c.text, c.garbage = c.spans[:0], c.text[:0], 0
}

func (c *column) footprint() int {
	return lists.Footprint(c.nulls) + lists.Footprint(c.ints) + lists.Footprint(c.floats) + lists.Footprint(c.decimals) +
		lists.Footprint(c.intervals) + lists.Footprint(c.spans) + lists.Footprint(c.text) + c.digits
}

// put sets an entry that is in the slice or just past its end.
func put[T any](list []T, id int32, value T) []T {
	if int(id) < len(list) {
		list[id] = value
		return list
	}
	return append(lists.Grow(list, 1), value)
}
