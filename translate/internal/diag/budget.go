package diag

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
)

// Views and shorthands such as BETWEEN expand to far more than their text, so work is counted as it is done.
const (
	maxWork = 1 << 23 // in nodes of expressions
	boxCost = 512
	// copyCost is the cost of a node that the text does not spell out, and that later passes will copy.
	copyCost = 8
	// MaxDepth bounds the stack. The parser bounds the depth of one text, but views nest texts.
	MaxDepth = 10_000
)

type budget struct {
	work, depth int
	boxes       int // how many times work includes boxCost
}

// Charge counts some work, and fails if the statement has taken too much or is nested too deeply.
func (r *Reporter) Charge(work int) {
	if r.budget.work += work; (r.budget.work > maxWork || r.budget.depth > MaxDepth) && !r.Failed() {
		r.Fail(sqlerr.New(sqlerr.StatementTooComplex, "statement is too complex").
			WithHint("Store a part of it with CREATE STREAM … AS or CREATE MATERIALIZED VIEW."))
	}
}

// ChargeBox counts a box, and some work besides.
func (r *Reporter) ChargeBox(work int) {
	r.budget.boxes++
	r.Charge(boxCost + work)
}

// ChargeHeight counts the height of an expression that was built by substitution, and reports whether it is within MaxDepth.
func (r *Reporter) ChargeHeight(height int) bool {
	if r.Charge(height); height > MaxDepth {
		r.Charge(maxWork)
	}
	return height <= MaxDepth
}

// Reuse counts one more appearance of an expression. It gives the expression, or NULL after an error.
func (r *Reporter) Reuse(e *expr.Expr) *expr.Expr {
	if e.Any(func(*expr.Expr) bool { r.Charge(copyCost); return r.Failed() }) {
		return expr.NewConst(train.Null(e.Type))
	}
	return e
}

// Nest adds to the depth of nesting, or subtracts from it. The next Charge checks the result.
func (r *Reporter) Nest(levels int) { r.budget.depth += levels }

// Footprint estimates how many bytes the work so far has built.
func (r *Reporter) Footprint() int {
	const boxSize, nodeSize = 1 << 10, 128
	return r.budget.boxes*boxSize + (r.budget.work-r.budget.boxes*boxCost)*nodeSize
}
