// Package timebound finds among the conditions of a join those that limit the distance between the time
// columns of its sides. Such a bound lets the join drop old rows, and keeps its result final.
package timebound

import (
	"math"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/rel"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/typing"
)

// Bound demands Low <= Right - Left <= High of two time columns.
type Bound struct {
	Left, Right int
	Low, High   int64
}

// Unbounded is the High of a Bound that is open above. Its negation is the Low of one that is open below.
const Unbounded = math.MaxInt64

// Mirrored is the bound, which may be nil, for a join whose sides are swapped.
func (b *Bound) Mirrored() *Bound {
	if b == nil {
		return nil
	}
	return &Bound{b.Right, b.Left, -b.High, -b.Low}
}

// Finder reads conditions as bounds.
type Finder struct {
	report  *diag.Reporter
	typer   *typing.Typer
	columns *rel.Columns
}

// NewFinder makes a Finder.
func NewFinder(report *diag.Reporter, typer *typing.Typer, columns *rel.Columns) Finder {
	return Finder{report, typer, columns}
}

// Find looks for conditions that together bound two time columns in both directions, or that narrow a given
// bound, which may be nil. It also returns the conditions that the bound does not imply.
func (f Finder) Find(left, right rel.Relation, conditions []*expr.Expr, given *Bound) (*Bound, []*expr.Expr) {
	candidates := []*Bound{given}
	if given == nil {
		candidates = lists.Map(conditions, func(condition *expr.Expr) *Bound {
			bound, _ := f.Of(condition, left, right)
			return bound
		})
	}
	for _, candidate := range candidates {
		if candidate == nil || f.report.Failed() {
			continue
		}
		if bound, rest := f.Narrow(*candidate, left, right, conditions); bound.Low != -Unbounded && bound.High != Unbounded {
			return bound, rest
		}
	}
	return nil, conditions
}

// Narrow applies to a bound all the conditions on its columns, and returns those that it then does not imply.
func (f Finder) Narrow(bound Bound, left, right rel.Relation, conditions []*expr.Expr) (*Bound, []*expr.Expr) {
	f.report.Charge(len(conditions))
	var rest []*expr.Expr
	for _, condition := range conditions {
		limit, replaces := f.Of(condition, left, right)
		applies := limit != nil && limit.Left == bound.Left && limit.Right == bound.Right
		if applies {
			bound.Low, bound.High = max(bound.Low, limit.Low), min(bound.High, limit.High)
		}
		if !applies || !replaces {
			rest = append(rest, condition)
		}
	}
	if bound.Low > bound.High {
		return &Bound{bound.Left, bound.Right, 0, 0}, []*expr.Expr{scalar.Bool(false)}
	}
	return &bound, rest
}

// Of reads one comparison as a bound, perhaps open at one end, or gives nil. replaces says that the comparison
// can be dropped. It cannot if the bound is wider, and an equality is kept because it makes a good key.
func (f Finder) Of(condition *expr.Expr, left, right rel.Relation) (bound *Bound, replaces bool) {
	op := condition.Name
	if !scalar.IsComparison(condition) || op == "<>" {
		return nil, false
	}
	d := sum{typer: f.typer}
	if !d.add(condition.Args[0], false) || !d.add(condition.Args[1], true) || len(d.added) != 1 || len(d.subtracted) != 1 {
		return nil, false
	}
	// The condition has been brought to the form: added - subtracted + offset op 0.
	added, addedShift := f.windowStart(d.added[0], left, right)
	subtracted, subtractedShift := f.windowStart(d.subtracted[0], left, right)
	offset := d.offset + addedShift - subtractedShift
	bound = &Bound{subtracted, added, -offset - d.margin, -offset + d.margin}
	switch op {
	case "<":
		bound.Low, bound.High = -Unbounded, bound.High-1
	case "<=":
		bound.Low = -Unbounded
	case ">":
		bound.Low, bound.High = bound.Low+1, Unbounded
	case ">=":
		bound.High = Unbounded
	}
	if !left.Has(bound.Left) {
		bound = bound.Mirrored()
	}
	if !left.IsTime(bound.Left) || !right.IsTime(bound.Right) || !f.SameScale(bound.Left, bound.Right) {
		return nil, false
	}
	return bound, d.margin == 0 && op != "="
}

// windowStart restates the end of a window as its start plus a shift, so that conditions on either bound meet
// in one column. Any other column stays as it is.
func (f Finder) windowStart(id int, sides ...rel.Relation) (column int, shift int64) {
	if bound := f.columns.At(id).Bound; bound != nil && bound.IsEnd {
		for _, side := range sides {
			if start, ok := f.columns.OtherBound(side, id); ok && side.Has(id) && side.IsTime(start) {
				return start, bound.Size
			}
		}
	}
	return id, 0
}

// SameScale reports whether the numbers in two time columns can be compared as they are.
func (f Finder) SameScale(a, b int) bool {
	x, y := f.columns.At(a).Type, f.columns.At(b).Type
	return x.Kind == y.Kind || x.IsInteger() && y.IsInteger() || x.IsTimestamp() && y.IsTimestamp() && f.typer.InUTC()
}
