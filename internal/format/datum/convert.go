package datum

import (
	"math"
	"strconv"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
)

// The methods in this file convert a value for a field that is being written. They fail rather than drop a digit, except
// that a float is rounded.

func inexact(wanted string) error {
	return sqlerr.New(sqlerr.NumericValueOutOfRange, "value does not fit %s exactly", wanted).
		WithHint("Round or cast the column in a view, or widen the schema's field.")
}

// Integer gives a number as an integer of so many bits.
func (v Value) Integer(size int) (int64, error) {
	n := v[0].Int
	if v.Kind() != Int {
		d, err := v.Decimal()
		if err != nil {
			return 0, err
		}
		var fits bool
		if n, fits = d.Int64(); !fits || d.Compare(decimal.FromInt(n)) != 0 {
			return 0, inexact("an integer")
		}
	}
	if size == 32 && n != int64(int32(n)) {
		return 0, inexact("an integer of 32 bits")
	}
	return n, nil
}

// Unsigned gives a number as an unsigned integer of so many bits.
func (v Value) Unsigned(size int) (uint64, error) {
	d, err := v.Decimal()
	if err != nil {
		return 0, err
	}
	var text [32]byte
	n, err := strconv.ParseUint(string(d.Normalize().AppendText(text[:0])), 10, size)
	if err != nil {
		return 0, inexact("an unsigned integer")
	}
	return n, nil
}

// Float gives a number as a float of so many bits.
func (v Value) Float(size int) (f float64, err error) {
	if f = v[0].float(); v.Kind() != Float32 && v.Kind() != Float64 {
		var d decimal.Decimal
		if d, err = v.Decimal(); err == nil {
			f, err = d.Float64()
		}
	}
	if narrow := float64(float32(f)); err == nil && size == 32 && (math.IsInf(narrow, 0) || narrow == 0) && narrow != f {
		err = inexact("a float")
	}
	return f, err
}

// Decimal gives a number as a numeric.
func (v Value) Decimal() (decimal.Decimal, error) {
	var text [32]byte
	switch n := &v[0]; n.Kind {
	case Int:
		return decimal.FromInt(n.Int), nil
	case Number:
		return decimal.Parse(n.Bytes)
	case Float32:
		return decimal.Parse(appendFloat(text[:0], n.float(), 32))
	case Float64:
		return decimal.Parse(appendFloat(text[:0], n.float(), 64))
	}
	return decimal.Decimal{}, Mismatch(v.Kind(), "a number")
}

var temporalParsers = map[Kind]func([]byte) (int64, error){
	Date: datetime.ParseDate, Time: datetime.ParseTime, Timestamp: datetime.ParseTimestamp,
	Timestamptz: func(text []byte) (int64, error) { return datetime.ParseTimestamptz(text, nil) },
}

// temporal gives a value as a count of time. Either kind of timestamp serves for the other, in UTC.
func (v Value) temporal(kind Kind) (Node, error) {
	switch from := v.Kind(); {
	case from == kind, (from == Timestamp || from == Timestamptz || from == Date) && (kind == Timestamp || kind == Timestamptz):
		return v[0], nil
	case from != String:
		return Node{}, Mismatch(from, kind)
	case kind != Duration:
		stored, err := temporalParsers[kind](v[0].Bytes)
		return FromStored(kind, stored), err
	}
	interval, err := v.Interval()
	micros, isFixed := interval.Duration()
	if err == nil && !isFixed {
		err = inexact("a duration")
	}
	return Node{Kind: Duration, Int: micros, Scale: Micros}, err
}

// Count gives a Date in days, or another count of time in the units of a scale. An integer is taken to be that already. The
// infinities are the least and the greatest counts.
func (v Value) Count(kind Kind, scale uint8) (int64, error) {
	if v.Kind() == Int {
		return v[0].Int, nil
	}
	n, err := v.temporal(kind)
	switch sign := n.infinity(); {
	case err != nil || kind == Date:
		return n.Int, err
	case sign > 0:
		return math.MaxInt64, nil
	case sign < 0:
		return math.MinInt64, nil
	}
	seconds, nanos := n.split()
	unit := powersOfTen[Nanos-scale]
	count, fits := join(seconds, nanos/unit, scale)
	if !fits || nanos%unit != 0 || count >= infiniteCount || count <= negInfiniteCount {
		return 0, inexact("the schema's unit of time")
	}
	return count, nil
}

// Split gives a finite count of time as whole seconds, rounded down, and nanoseconds.
func (v Value) Split(kind Kind) (seconds, nanos int64, err error) {
	n, err := v.temporal(kind)
	if err == nil && n.infinity() != 0 {
		err = outOfRange(kind)
	}
	seconds, nanos = n.split()
	return seconds, nanos, err
}

// Interval reads a string as an interval.
func (v Value) Interval() (datetime.Interval, error) {
	if v.Kind() != String {
		return datetime.Interval{}, Mismatch(v.Kind(), Duration)
	}
	return datetime.ParseInterval(v[0].Bytes)
}

// Expand gives the value that JSON text stands for, using a tree for its memory.
func (v Value) Expand(in *Tree) (Value, error) {
	in.ResetForRow()
	in.AddJSON(v[0].Bytes)
	return in.Value(), in.Err()
}
