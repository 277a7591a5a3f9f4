package decimal

import (
	"strconv"

	"aurora-sql/internal/base/sqlerr"
)

type rounding uint8

const (
	nearest rounding = iota
	towardZero
	upward
	downward
)

// awayFromZero reports whether a result from which something was cut off grows by one unit.
func (mode rounding) awayFromZero(negative, halfOrMore bool) bool {
	return mode == nearest && halfOrMore || mode == upward && !negative || mode == downward && negative
}

// Round rounds or pads to a scale. A negative scale rounds to tens, hundreds and so on.
func (d Decimal) Round(scale int) (Decimal, error) { return d.rescale(scale, nearest) }

// Trunc is like Round, but cuts digits off.
func (d Decimal) Trunc(scale int) (Decimal, error) { return d.rescale(scale, towardZero) }

// Ceil is the least integer that is not below d.
func (d Decimal) Ceil() (Decimal, error) { return d.rescale(0, upward) }

// Floor is the greatest integer that is not above d.
func (d Decimal) Floor() (Decimal, error) { return d.rescale(0, downward) }

func (d Decimal) rescale(scale int, mode rounding) (Decimal, error) {
	if !d.IsFinite() || scale == d.Scale() {
		return d, nil
	}
	scale = min(max(scale, -maxWholeDigits-1), maxScale)
	places, zeros := scale-d.Scale(), max(-scale, 0)
	if d.isSmall() {
		if n, ok := quotientSmall(d.coefficient, places, 1, mode); ok {
			if n, ok = shiftSmall(n, zeros); ok {
				return New(n, scale+zeros), nil
			}
		}
	}
	if places >= 0 {
		return wrap(shiftBig(d.big(), places), scale), nil
	}
	return FromBig(shiftBig(quotientBig(d.big(), bigPower(-places), mode), zeros), scale+zeros)
}

// Fit makes d a value of numeric(precision, scale).
func (d Decimal) Fit(precision, scale int) (Decimal, error) {
	rounded, err := d.Round(scale)
	room := precision - scale
	if err == nil && (d.IsNaN() || rounded.Sign() == 0 || d.IsFinite() && rounded.wholeDigits() <= room) {
		return rounded, nil
	}
	rule := "must round to an absolute value less than 10^" + strconv.Itoa(room)
	if d.IsInf() {
		rule = "cannot hold an infinite value"
	} else if room == 0 {
		rule = "must round to an absolute value less than 1"
	}
	return Decimal{}, sqlerr.New(sqlerr.NumericValueOutOfRange, "numeric field overflow").
		WithDetail("A field with precision %d, scale %d %s.", precision, scale, rule)
}

// Int64 is the nearest integer, if d is finite and that fits.
func (d Decimal) Int64() (n int64, ok bool) {
	rounded, err := d.Round(0)
	return rounded.coefficient, err == nil && rounded.isSmall()
}

func (d Decimal) isWhole() bool { return d.Normalize().Scale() == 0 }

// Widen gives the same value with a greater scale, if it is then still small. Otherwise it gives d.
func (d Decimal) Widen(scale int) Decimal {
	if widened, _, scale, ok := alignSmall(d, New(0, scale)); ok {
		return New(widened, scale)
	}
	return d
}
