package translate

import (
	"math"
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// timeBound demands low <= right - left <= high of two time columns.
type timeBound struct {
	left, right int
	low, high   int64
}

func (b *timeBound) mirrored() *timeBound {
	if b == nil {
		return nil
	}
	return &timeBound{b.right, b.left, -b.high, -b.low}
}

// unbounded is the open end of a timeBound.
const unbounded = math.MaxInt64

// findTimeBound looks for conditions that together limit the distance between two time columns in
// both directions, or that narrow a given bound. It returns those that the bound does not imply.
func (t *translator) findTimeBound(left, right relation, conditions []*expr.Expr, given *timeBound) (*timeBound, []*expr.Expr) {
	candidates := []*timeBound{given}
	if given == nil {
		candidates = mapped(conditions, func(condition *expr.Expr) *timeBound {
			limit, _ := t.asTimeLimit(condition, left, right)
			return limit
		})
	}
	for _, candidate := range candidates {
		if candidate == nil || t.failed() {
			continue
		}
		if bound, rest := t.narrowBound(*candidate, left, right, conditions); bound.low != -unbounded && bound.high != unbounded {
			return bound, rest
		}
	}
	return nil, conditions
}

// narrowBound applies to a bound all the conditions on its columns, and returns those that it then
// does not imply.
func (t *translator) narrowBound(bound timeBound, left, right relation, conditions []*expr.Expr) (*timeBound, []*expr.Expr) {
	t.spend(len(conditions))
	var rest []*expr.Expr
	for _, condition := range conditions {
		limit, exact := t.asTimeLimit(condition, left, right)
		applies := limit != nil && limit.left == bound.left && limit.right == bound.right
		if applies {
			bound.low, bound.high = max(bound.low, limit.low), min(bound.high, limit.high)
		}
		if !applies || !exact {
			rest = append(rest, condition)
		}
	}
	if bound.low > bound.high {
		return &timeBound{bound.left, bound.right, 0, 0}, []*expr.Expr{boolean(false)}
	}
	return &bound, rest
}

// asTimeLimit reads a comparison as a bound, perhaps open at one end. If that is not exact it is
// wider than the comparison, which must then be kept. So is an equality, which makes a good key.
func (t *translator) asTimeLimit(condition *expr.Expr, left, right relation) (limit *timeBound, exact bool) {
	op := condition.Name
	if condition.Op != expr.Call || !slices.Contains([]string{"<", "<=", "=", ">=", ">"}, op) {
		return nil, false
	}
	var d difference
	if !t.addTerm(&d, condition.Args[0], false) || !t.addTerm(&d, condition.Args[1], true) || len(d.added) != 1 || len(d.subtracted) != 1 {
		return nil, false
	}
	// The condition is now: added - subtracted + offset op 0.
	added, addedShift := t.timeColumn(d.added[0], left, right)
	subtracted, subtractedShift := t.timeColumn(d.subtracted[0], left, right)
	offset := d.offset + addedShift - subtractedShift
	limit = &timeBound{subtracted, added, -offset - d.doubt, -offset + d.doubt}
	switch op {
	case "<":
		limit.low, limit.high = -unbounded, limit.high-1
	case "<=":
		limit.low = -unbounded
	case ">":
		limit.low, limit.high = limit.low+1, unbounded
	case ">=":
		limit.high = unbounded
	}
	if !left.has(limit.left) {
		limit = limit.mirrored()
	}
	if !left.isTime(limit.left) || !right.isTime(limit.right) || !t.sameScale(limit.left, limit.right) {
		return nil, false
	}
	return limit, d.doubt == 0 && op != "="
}

// timeColumn restates the end of a window as its start plus a shift, so that conditions on either
// bound meet in one column.
func (t *translator) timeColumn(id int, sides ...relation) (column int, shift int64) {
	if bound := t.columns[id].bound; bound != nil && bound.IsEnd {
		for _, side := range sides {
			if start, ok := t.otherBound(side, id); ok && side.has(id) && side.isTime(start) {
				return start, bound.Size
			}
		}
	}
	return id, 0
}

// sameScale reports whether the numbers in two time columns can be compared as they are.
func (t *translator) sameScale(a, b int) bool {
	x, y := t.columns[a].typ, t.columns[b].typ
	return x.Kind == y.Kind || x.IsInteger() && y.IsInteger() || x.IsTimestamp() && y.IsTimestamp() && t.inUTC()
}

// difference is a sum of columns and constants.
type difference struct {
	added, subtracted []int
	offset            int64
	doubt             int64 // how far off offset may be, because days and months vary
}

// maxOffset keeps sums of offsets and times from overflowing.
const maxOffset = 1 << 60

// addTerm adds an expression to a difference, or reports that it is not of that form.
func (t *translator) addTerm(d *difference, e *expr.Expr, negate bool) bool {
	switch {
	case e.Op == expr.Column && negate:
		d.subtracted = append(d.subtracted, e.Index)
	case e.Op == expr.Column:
		d.added = append(d.added, e.Index)
	case len(idsIn(e)) == 0:
		return t.addConstant(d, e, negate)
	case e.Op == expr.Cast || e.Op == expr.Assign:
		from, to := e.Args[0].Type, e.Type
		keepsValue := from.IsInteger() && to.IsInteger() && from.Size() <= to.Size() ||
			from.IsTimestamp() && to.IsTimestamp() && to.Mod() < 0 && t.inUTC()
		return keepsValue && t.addTerm(d, e.Args[0], negate)
	case e.Op == expr.Call && len(e.Args) == 2 && (e.Name == "+" || e.Name == "-"):
		return t.addTerm(d, e.Args[0], negate) && t.addTerm(d, e.Args[1], negate != (e.Name == "-"))
	default:
		return false
	}
	return true
}

func (t *translator) addConstant(d *difference, e *expr.Expr, negate bool) bool {
	if e.Type.Kind != types.Interval && !e.Type.IsInteger() || !isFixed(e) {
		return false
	}
	value, known, err := t.fold(e)
	if !known {
		return true // a parameter of a statement that is only being described
	}
	if err != nil || value.Null {
		return false
	}
	span := value.Interval
	if math.Abs(float64(value.Int))+math.Abs(float64(span.Micros))+
		(math.Abs(float64(span.Days))+31*math.Abs(float64(span.Months)))*float64(datetime.Day) > maxOffset {
		return false
	}
	offset := value.Int + span.Micros + (int64(span.Days)+30*int64(span.Months))*datetime.Day
	if negate {
		offset = -offset
	}
	d.offset += offset
	if span.Months != 0 {
		d.doubt += (max(int64(span.Months), -int64(span.Months)) + 3) * datetime.Day
	} else if span.Days != 0 && !t.inUTC() {
		d.doubt += datetime.Day
	}
	return max(d.offset, -d.offset)+d.doubt <= maxOffset
}
