package format

import (
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

// An Allowance is the memory that the rows of one message may still take, in bytes. A few bytes can stand for very many: an
// exponent, a value that is padded, or the columns that a row leaves out.
type Allowance int

const (
	baseAllowance  = 32 << 20
	allowanceRatio = 16
	valueSize      = 8 // the least that a value takes, if only a NULL
)

// ErrExpands is the error for a message that has overdrawn its allowance.
var ErrExpands = sqlerr.New(sqlerr.ProgramLimitExceeded, "message is too large once it is decoded").
	WithDetail("The rows of a message may take %d MB more than %d times its size.", baseAllowance>>20, allowanceRatio)

// AllowanceFor is what a message begins with.
func AllowanceFor(message []byte) Allowance {
	return Allowance(baseAllowance + allowanceRatio*len(message))
}

// SpendRow accounts for a row of so many columns, and reports whether there was room.
func (a *Allowance) SpendRow(columns int) bool {
	*a -= Allowance(valueSize * columns)
	return *a >= 0
}

// SpendLast accounts for what the last value of a column takes beyond that, and reports whether there was room.
func (a *Allowance) SpendLast(v *train.Vector) bool {
	if n := len(v.Offsets); n > 1 {
		*a -= Allowance(v.Offsets[n-1] - v.Offsets[n-2])
	} else if n := len(v.Decimals); n > 0 {
		*a -= Allowance(v.Decimals[n-1].Footprint())
	}
	return *a >= 0
}
