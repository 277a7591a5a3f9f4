package train

import (
	"math"

	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/types"
)

// Value is a single datum, for constants, parameters and other places that no row passes through.
// The field that counts is the one for its type's layout.
type Value struct {
	Type     types.Type
	Null     bool
	Int      int64
	Float    float64
	Decimal  decimal.Decimal
	Interval datetime.Interval
	Text     string
}

// Null is the NULL of a type.
func Null(t types.Type) Value { return Value{Type: t, Null: true} }

// Int is a value of a kind that is laid out as an integer.
func Int(kind types.Kind, n int64) Value { return Value{Type: kind.Type(), Int: n} }

// Text is a value of type text.
func Text(s string) Value { return Value{Type: types.Text.Type(), Text: s} }

// Bool is a value of type boolean.
func Bool(b bool) Value {
	if b {
		return Int(types.Bool, 1)
	}
	return Int(types.Bool, 0)
}

// Identical reports whether two values cannot be told apart, which is more than being equal in SQL.
func (v Value) Identical(other Value) bool {
	return v.Type == other.Type && v.Null == other.Null && v.Int == other.Int && v.Text == other.Text &&
		FloatBits(v.Float) == FloatBits(other.Float) &&
		v.Decimal.Identical(other.Decimal) && v.Interval == other.Interval
}

// FloatBits is what tells floats apart. All NaNs are one, whatever arithmetic made them.
func FloatBits(f float64) uint64 {
	if math.IsNaN(f) {
		return 0x7FF8 << 48
	}
	return math.Float64bits(f)
}

// Value copies one row out.
func (v *Vector) Value(row int) Value {
	if v.IsNull(row) {
		return Null(v.Type)
	}
	value := Value{Type: v.Type}
	switch v.Type.Layout() {
	case types.Ints:
		value.Int = v.Ints[row]
	case types.Floats:
		value.Float = v.Floats[row]
	case types.Decimals:
		value.Decimal = v.Decimals[row]
	case types.Intervals:
		value.Interval = v.Intervals[row]
	case types.Strings:
		value.Text = string(v.Text(row))
	}
	return value
}

// AppendValue adds one row.
func (v *Vector) AppendValue(value Value) {
	if value.Null {
		v.AppendNull()
		return
	}
	switch v.Type.Layout() {
	case types.Ints:
		v.Ints = append(v.Ints, value.Int)
	case types.Floats:
		v.Floats = append(v.Floats, value.Float)
	case types.Decimals:
		v.Decimals = append(v.Decimals, value.Decimal)
	case types.Intervals:
		v.Intervals = append(v.Intervals, value.Interval)
	case types.Strings:
		v.Bytes = append(v.Bytes, value.Text...)
		v.EndText()
	}
}

// AppendValues adds one row, a value to each column.
func (t *Train) AppendValues(values ...Value) {
	for i, column := range t.Columns {
		column.AppendValue(values[i])
	}
	t.Len++
}
