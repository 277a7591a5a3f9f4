package predicate

import (
	"math"
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Same reports whether two expressions compute the same, whether or not either casts a varchar to text.
func Same(a, b *expr.Expr) bool {
	switch a, b = under(a, isRelabelling), under(b, isRelabelling); {
	case a.Op == expr.Column || b.Op == expr.Column:
		return a.Op == b.Op && a.Index == b.Index
	case isCast(a) && isCast(b) && a.Type.Mod() < 0: // the two kinds of cast differ only in how they apply a length
	case a.Op != b.Op || a.Index != b.Index || a.Name != b.Name || !a.Value.Identical(b.Value):
		return false
	}
	return a.Type == b.Type && slices.EqualFunc(a.Args, b.Args, Same)
}

// IsKey reports whether an expression has the very keys of another, and so its order.
func IsKey(e, key *expr.Expr) bool {
	return Same(e, key) || Same(under(e, keepsKeys), key)
}

// follows is IsKey, but also sees through the casts that a comparison with another type brings.
func follows(e, key *expr.Expr) bool {
	return IsKey(e, key) || Same(under(e, func(from, to types.Type) bool { return keepsKeys(from, to) || widens(from, to) }), key)
}

// SameKeys reports whether equal values of two types have the same key.
func SameKeys(a, b types.Type) bool {
	if !keys.Sorts(a) {
		return a == b
	}
	return heldAlike(a.Kind, b.Kind) || a.Layout() == types.Floats && b.Layout() == types.Floats
}

func isCast(e *expr.Expr) bool { return e.Op == expr.Cast || e.Op == expr.Assign }

// under gives what lies under the casts that pass a test.
func under(e *expr.Expr, passes func(from, to types.Type) bool) *expr.Expr {
	for isCast(e) && passes(e.Args[0].Type, e.Type) {
		e = e.Args[0]
	}
	return e
}

func isRelabelling(from, to types.Type) bool {
	return (from.Kind == types.Varchar || from.Kind == types.Text) && to == types.Text.Type()
}

func keepsKeys(from, to types.Type) bool {
	return isRelabelling(from, to) || from.IsInteger() && to.IsInteger() || from.Kind == types.Float4 && to.Kind == types.Float8
}

// widens is true of the casts that enclose can undo.
func widens(from, to types.Type) bool {
	switch {
	case to.Mod() >= 0:
		return false
	case from.IsInteger():
		return to.Kind == types.Numeric || to.Kind == types.Float8
	}
	return from.Kind == types.Date && to.IsTimestamp() || from.Kind == types.Timestamp && to.Kind == types.Timestamptz
}

// enclose finds values of a type, close together, such that all those below low are less than a value of a wider type,
// and all those above high are greater.
func (a Analyzer) enclose(value train.Value, as types.Type) (low, high train.Value, ok bool) {
	low, high = train.Value{Type: as}, train.Value{Type: as}
	switch {
	case as.IsInteger():
		low.Int, high.Int, ok = integersAround(value)
	case as.Kind == types.Date || as.Kind == types.Timestamp:
		if low.Int, high.Int, ok = a.localTimesAround(value); as.Kind == types.Date {
			low.Int, high.Int = floorDiv(low.Int, datetime.Day), floorDiv(high.Int, datetime.Day)
		}
	}
	return low, high, ok
}

func integersAround(value train.Value) (floor, ceiling int64, ok bool) {
	switch value.Type.Layout() {
	case types.Floats:
		const exactUpTo = 1 << 53
		return int64(math.Floor(value.Float)), int64(math.Ceil(value.Float)), math.Abs(value.Float) < exactUpTo
	case types.Decimals:
		if !value.Decimal.IsFinite() {
			return 0, 0, false
		}
		down, downErr := value.Decimal.Floor()
		up, upErr := value.Decimal.Ceil()
		floor, floorFits := down.Int64()
		ceiling, ceilingFits := up.Int64()
		return floor, ceiling, downErr == nil && upErr == nil && floorFits && ceilingFits
	}
	return 0, 0, false
}

// localTimesAround reads a moment by each offset that the time zone has within two days of it.
func (a Analyzer) localTimesAround(value train.Value) (earliest, latest int64, ok bool) {
	switch {
	case !value.Type.IsTimestamp() || value.Int == datetime.Infinity || value.Int == datetime.NegInfinity:
		return 0, 0, false
	case value.Type.Kind == types.Timestamp:
		return value.Int, value.Int, true
	}
	earliest, latest = math.MaxInt64, math.MinInt64
	for days := int64(-2); days <= 2; days++ {
		moment := expr.NewConst(train.Int(types.Timestamptz, value.Int+days*datetime.Day))
		local, known := a.constant(&expr.Expr{Op: expr.Cast, Type: types.Timestamp.Type(), Args: []*expr.Expr{moment}})
		if !known {
			return 0, 0, false
		}
		earliest, latest = min(earliest, local.Int-days*datetime.Day), max(latest, local.Int-days*datetime.Day)
	}
	return earliest, latest, true
}

func floorDiv(n, divisor int64) int64 {
	if n%divisor < 0 {
		return n/divisor - 1
	}
	return n / divisor
}
