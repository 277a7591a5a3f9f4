// Package diag keeps the first error of a translation, and bounds the work that a translation may do.
//
// Translation goes on after an error. What is built from then on is well formed but meaningless, and is
// thrown away. This spares every function an error result.
package diag

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Nowhere is the location of something that is not in the text of the statement.
const Nowhere int32 = -1

// Reporter is shared by all the parts of one translation. The zero value is ready to use.
type Reporter struct {
	err    error
	budget budget
}

// Err gives the first error, or nil.
func (r *Reporter) Err() error { return r.err }

// Failed reports whether there has been an error.
func (r *Reporter) Failed() bool { return r.err != nil }

// Fail records an error, unless there has been one already.
func (r *Reporter) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// Check records err at a location if it is not nil, and reports whether it was nil.
func (r *Reporter) Check(err error, location int32) bool {
	if err != nil {
		r.Fail(sqlerr.From(err).At(location))
	}
	return err == nil
}

// Refuse fails if the statement uses a feature that is not supported.
func (r *Reporter) Refuse(used bool, feature string, location int32) {
	if used {
		r.Fail(sqlerr.Unsupported("%s", feature).At(location))
	}
}

// Invalid fails, and gives a placeholder for the expression that could not be built.
func (r *Reporter) Invalid(err error) *expr.Expr {
	r.Fail(err)
	return expr.NewConst(train.Null(types.Unknown.Type()))
}

// Amend replaces the error, if there is one, by what a function makes of it.
func (r *Reporter) Amend(change func(*sqlerr.Error) *sqlerr.Error) {
	if r.err != nil {
		r.err = change(sqlerr.From(r.err))
	}
}

// Reset forgets the error and the work done.
func (r *Reporter) Reset() { *r = Reporter{} }
