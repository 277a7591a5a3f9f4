package datum

import (
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/decimal"
)

// The limits of a numeric.
const (
	maxScale         = 16383
	maxUnscaledBytes = 64 << 10
)

var errDecimal = sqlerr.New(sqlerr.NumericValueOutOfRange, "decimal overflows numeric format")

// Decimal gives the Number for a big-endian integer in two's complement, times 10^-scale.
func (t *Tree) Decimal(unscaled []byte, scale int64) Node {
	if scale > maxScale || scale < -maxScale {
		t.Fail(errDecimal)
		return Node{}
	}
	d, err := decimal.FromUnscaled(unscaled, int(max(scale, 0)), maxUnscaledBytes)
	text := d.AppendText(t.Spare())
	for ; scale < 0 && d.Sign() != 0; scale++ {
		text = append(text, '0')
	}
	t.Fail(err)
	return Node{Kind: Number, Bytes: t.Keep(text)}
}

// AppendUnscaled appends a number times 10^scale, as a big-endian integer in two's complement. A precision of 0 is none.
func AppendUnscaled(dst []byte, d decimal.Decimal, precision, scale int) ([]byte, error) {
	scaled, err := d.Round(scale)
	if err == nil && precision > 0 {
		_, err = scaled.Fit(precision, scale)
	}
	if err != nil || !d.IsFinite() || scaled.Compare(d) != 0 || scaled.Scale() != scale {
		return dst, inexact("the schema's decimal")
	}
	return scaled.AppendUnscaled(dst, 0), nil
}
