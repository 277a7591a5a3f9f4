package state

import (
	"slices"

	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Decimal archives a numeric.
func (a *Archive) Decimal(d *decimal.Decimal) {
	if !a.loading {
		a.scratch = d.AppendBinary(a.scratch[:0])
	}
	if Numbers(a, &a.scratch); a.loading {
		value, rest, err := decimal.Decode(a.scratch)
		a.Check(err == nil && len(rest) == 0)
		*d = value
	}
}

// Interval archives an interval.
func (a *Archive) Interval(i *datetime.Interval) {
	Int(a, &i.Micros)
	Int(a, &i.Days, &i.Months)
}

// Vector archives a column, with its watermarks. It is restored into one of the same type.
func (a *Archive) Vector(v *train.Vector) {
	switch v.Type.Layout() {
	case types.Ints:
		Numbers(a, &v.Ints)
		Int(a, &v.Watermark)
		Numbers(a, &v.Arrivals)
	case types.Floats:
		Numbers(a, &v.Floats)
	case types.Decimals:
		Each(a, &v.Decimals, a.Decimal)
	case types.Intervals:
		Each(a, &v.Intervals, a.Interval)
	case types.Strings:
		Numbers(a, &v.Bytes)
		Numbers(a, &v.Offsets)
		if n := len(v.Offsets); a.loading && !a.Check(n > 0 && slices.IsSorted(v.Offsets) && int(v.Offsets[n-1]) <= len(v.Bytes)) {
			v.Reset()
		}
	}
	Numbers(a, &v.Nulls)
}

// Train archives rows, with their diffs. They are restored into a train of the same types.
func (a *Archive) Train(t *train.Train) {
	Int(a, &t.Len)
	Numbers(a, &t.Diffs)
	sound := t.Len >= 0 && (len(t.Diffs) == 0 || len(t.Diffs) >= t.Len)
	for _, column := range t.Columns {
		a.Vector(column)
		sound = sound && column.Len() >= t.Len
	}
	if a.loading && !a.Check(sound) {
		t.Reset()
	}
}
