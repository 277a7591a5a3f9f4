// Package decimal is PostgreSQL's numeric type.
package decimal

import "math/big"

// Decimal is an exact number with a display scale, or NaN or an infinity. It is an immutable
// value whose zero value is 0. One whose digits fit an int64 never allocates.
type Decimal struct {
	coefficient int64
	scale       int32
	large       *big.Int
}

// Identical reports whether two numbers have the same value and the same scale.
func (d Decimal) Identical(other Decimal) bool {
	if d.large != nil && other.large != nil {
		return d.scale == other.scale && d.large.Cmp(other.large) == 0
	}
	return d == other
}
