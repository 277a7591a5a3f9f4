package train

import (
	"math"
	"slices"
	"unsafe"

	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/types"
)

// The ends of the scale of watermarks.
const (
	NoWatermark    int64 = math.MinInt64 // promises nothing
	FinalWatermark int64 = math.MaxInt64 // the watermark of an input that has ended
)

// Vector is one column of a train. Only the slices of its type's layout are in use, and they have
// an entry for every row; that of a NULL row means nothing.
type Vector struct {
	Type  types.Type
	Nulls Bitmap

	Ints      []int64
	Floats    []float64
	Decimals  []decimal.Decimal
	Intervals []datetime.Interval
	// Row i is Bytes[Offsets[i]:Offsets[i+1]]. The first offset need not be 0.
	Offsets []uint32
	Bytes   []byte

	// Watermark and Arrivals mean something only in a column that the plan marks as a time column.
	// They live here so that they follow the column through any box that passes it on.

	// Watermark is the promise that holds after this train: every later row on the arc has a time at or past it, or
	// else is a late row whose arrival watermark is at or past it.
	Watermark int64
	// Arrivals has the arrival watermark of each late row: its own stream's watermark just before it arrived, which is
	// past its time. For any other row the entry is not past the row's time, or is missing because the slice ends
	// early. With no late rows it is empty. Read it with Arrival.
	Arrivals []int64
}

// NewVector returns an empty column.
func NewVector(t types.Type) *Vector {
	v := &Vector{Type: t}
	v.Reset()
	return v
}

// Reset empties the column and keeps its memory.
func (v *Vector) Reset() {
	v.Nulls, v.Arrivals = v.Nulls[:0], v.Arrivals[:0]
	v.Ints, v.Floats = v.Ints[:0], v.Floats[:0]
	v.Decimals, v.Intervals = v.Decimals[:0], v.Intervals[:0]
	v.Bytes = v.Bytes[:0]
	if v.Type.Layout() == types.Strings {
		v.Offsets = append(v.Offsets[:0], 0)
	}
	v.Watermark = NoWatermark
}

// Len is the number of rows.
func (v *Vector) Len() int {
	if v.Type.Layout() == types.Strings {
		return len(v.Offsets) - 1
	}
	return len(v.Ints) + len(v.Floats) + len(v.Decimals) + len(v.Intervals)
}

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(row int) bool { return v.Nulls.Has(row) }

// MayHaveNulls is false only if no row is NULL, which lets a loop leave out the test.
func (v *Vector) MayHaveNulls() bool { return len(v.Nulls) > 0 }

// Text is a row of a string column, without copying.
func (v *Vector) Text(row int) []byte { return v.Bytes[v.Offsets[row]:v.Offsets[row+1]] }

// Arrival is the watermark against which a row's lateness is judged.
func (v *Vector) Arrival(row int) int64 {
	if row < len(v.Arrivals) {
		return v.Arrivals[row]
	}
	return NoWatermark
}

// Allowed is the greatest watermark that a box may emit while it still holds this row.
func (v *Vector) Allowed(row int) int64 {
	if v.IsNull(row) {
		return FinalWatermark
	}
	return max(v.Ints[row], v.Arrival(row))
}

// SetArrival marks a row as late, with its arrival watermark.
func (v *Vector) SetArrival(row int, watermark int64) {
	for len(v.Arrivals) <= row {
		v.Arrivals = append(v.Arrivals, NoWatermark)
	}
	v.Arrivals[row] = watermark
}

// AppendText adds a row to a string column.
func (v *Vector) AppendText(text []byte) {
	v.Bytes = append(v.Bytes, text...)
	v.EndText()
}

// EndText makes a row of what was appended to Bytes since the last one.
func (v *Vector) EndText() {
	if uint64(len(v.Bytes)) > math.MaxUint32 {
		panic("train: a column has outgrown its 32-bit offsets")
	}
	v.Offsets = append(v.Offsets, uint32(len(v.Bytes)))
}

// AppendNull adds a NULL row.
func (v *Vector) AppendNull() {
	v.Nulls.Add(v.Len())
	switch v.Type.Layout() {
	case types.Ints:
		v.Ints = append(v.Ints, 0)
	case types.Floats:
		v.Floats = append(v.Floats, 0)
	case types.Decimals:
		v.Decimals = append(v.Decimals, decimal.Decimal{})
	case types.Intervals:
		v.Intervals = append(v.Intervals, datetime.Interval{})
	case types.Strings:
		v.EndText()
	}
}

// AppendRow copies one row of a column of the same layout. Like AppendRange and AppendRows, it
// carries over NULLs and arrival watermarks, and leaves Watermark alone.
func (v *Vector) AppendRow(from *Vector, row int) {
	if from.IsNull(row) {
		v.AppendNull()
		return
	}
	switch v.Type.Layout() {
	case types.Ints:
		if row < len(from.Arrivals) {
			v.SetArrival(len(v.Ints), from.Arrivals[row])
		}
		v.Ints = append(v.Ints, from.Ints[row])
	case types.Floats:
		v.Floats = append(v.Floats, from.Floats[row])
	case types.Decimals:
		v.Decimals = append(v.Decimals, from.Decimals[row])
	case types.Intervals:
		v.Intervals = append(v.Intervals, from.Intervals[row])
	case types.Strings:
		v.AppendText(from.Text(row))
	}
}

// AppendRange copies the rows from start up to end.
func (v *Vector) AppendRange(from *Vector, start, end int) {
	shift := v.Len() - start
	for row := start; row < min(end, 64*len(from.Nulls)); row++ {
		if from.IsNull(row) {
			v.Nulls.Add(row + shift)
		}
	}
	for row := start; row < min(end, len(from.Arrivals)); row++ {
		v.SetArrival(row+shift, from.Arrivals[row])
	}
	switch v.Type.Layout() {
	case types.Ints:
		v.Ints = append(v.Ints, from.Ints[start:end]...)
	case types.Floats:
		v.Floats = append(v.Floats, from.Floats[start:end]...)
	case types.Decimals:
		v.Decimals = append(v.Decimals, from.Decimals[start:end]...)
	case types.Intervals:
		v.Intervals = append(v.Intervals, from.Intervals[start:end]...)
	case types.Strings:
		v.appendTextRange(from, start, end)
	}
}

// AppendRows copies the given rows, in the given order.
func (v *Vector) AppendRows(from *Vector, rows []int32) {
	base := v.Len()
	if from.MayHaveNulls() {
		for i, row := range rows {
			if from.IsNull(int(row)) {
				v.Nulls.Add(base + i)
			}
		}
	}
	if len(from.Arrivals) > 0 {
		for i, row := range rows {
			if arrival := from.Arrival(int(row)); arrival != NoWatermark {
				v.SetArrival(base+i, arrival)
			}
		}
	}
	switch v.Type.Layout() {
	case types.Ints:
		v.Ints = gather(v.Ints, from.Ints, rows)
	case types.Floats:
		v.Floats = gather(v.Floats, from.Floats, rows)
	case types.Decimals:
		v.Decimals = gather(v.Decimals, from.Decimals, rows)
	case types.Intervals:
		v.Intervals = gather(v.Intervals, from.Intervals, rows)
	case types.Strings:
		v.appendTextRows(from, rows)
	}
}

func gather[T any](to, from []T, rows []int32) []T {
	base := len(to)
	to = slices.Grow(to, len(rows))[:base+len(rows)]
	added := to[base:][:len(rows)]
	for i, row := range rows {
		added[i] = from[row]
	}
	return to
}

// Truncate drops the rows from n on.
func (v *Vector) Truncate(n int) {
	v.Nulls.Truncate(n)
	v.Arrivals = v.Arrivals[:min(n, len(v.Arrivals))]
	switch v.Type.Layout() {
	case types.Ints:
		v.Ints = v.Ints[:n]
	case types.Floats:
		v.Floats = v.Floats[:n]
	case types.Decimals:
		v.Decimals = v.Decimals[:n]
	case types.Intervals:
		v.Intervals = v.Intervals[:n]
	case types.Strings:
		v.Offsets = v.Offsets[:n+1]
		v.Bytes = v.Bytes[:v.Offsets[n]]
	}
}

// Footprint is the memory that the column has reserved, in bytes.
func (v *Vector) Footprint() int {
	return 8*(cap(v.Nulls)+cap(v.Ints)+cap(v.Floats)+cap(v.Arrivals)) + 4*cap(v.Offsets) + cap(v.Bytes) +
		cap(v.Decimals)*int(unsafe.Sizeof(decimal.Decimal{})) +
		cap(v.Intervals)*int(unsafe.Sizeof(datetime.Interval{}))
}
