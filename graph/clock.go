package graph

import "aurora-sql/graph/expr"

// Clock keeps comparisons of rows with the present current. It adds a column of type timestamptz, with an instant
// at which each comparison has the value that it has now. The boxes after it read that column in place of now(),
// and so give a row the same result when it is taken back as when it was added.
//
// When a comparison may change, the box takes the row back and adds it with a later instant. It has no time columns.
type Clock struct {
	Comparisons []*expr.Expr
}

// Kind implements Spec.
func (*Clock) Kind() string { return "Clock" }

// Origins implements Spec.
func (*Clock) Origins(box *Box, column int) []Origin { return passedOn(box, column) }

// Exprs lists the expressions that a box evaluates for its rows, other than those of users' aggregates.
func (b *Box) Exprs() (exprs []*expr.Expr) {
	switch spec := b.Spec.(type) {
	case *Values:
		for _, row := range spec.Rows {
			exprs = append(exprs, row...)
		}
	case *Loop:
		for _, box := range spec.Step.Boxes {
			exprs = append(exprs, box.Exprs()...)
		}
	case *Filter:
		return spec.Predicate.Conjuncts()
	case *Map:
		return spec.Exprs
	case *Clock:
		return spec.Comparisons
	case *Join:
		return spec.Other.Conjuncts()
	case *AsOfJoin:
		return spec.Other.Conjuncts()
	case *ResampleJoin:
		return append(spec.Other.Conjuncts(), spec.Arguments...)
	case *XSection:
		return spec.Until.Conjuncts()
	}
	return exprs
}
