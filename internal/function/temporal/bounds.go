package temporal

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// bounds holds expressions for the least and the greatest value that an expression takes between now and a later
// instant. They are the same node if the value does not change, and nil if they are not known.
type bounds struct{ low, high *expr.Expr }

func (b bounds) known() bool { return b.low != nil }

func (b bounds) moves() bool { return b.low != b.high }

func (b bounds) reversed() bounds { return bounds{b.high, b.low} }

// boundsOf bounds an expression from now until an instant. The expression may read the clock only through now(). The
// comparisons inside it count as constants, because each has a Forecast of its own.
func boundsOf(e, until *expr.Expr) bounds {
	switch {
	case builtin.IsNow(e):
		return bounds{e, until}
	case isComparison(e):
		return bounds{e, e}
	}
	args := make([]bounds, len(e.Args))
	for i, arg := range e.Args {
		if args[i] = boundsOf(arg, until); !args[i].known() {
			return bounds{}
		}
	}
	if !slices.ContainsFunc(args, bounds.moves) {
		return bounds{e, e}
	}
	switch e.Op {
	case expr.Case, expr.Coalesce:
		return monotonic(e, args...)
	case expr.Cast, expr.Assign:
		return castBounds(e, args[0])
	case expr.Call:
		return callBounds(e, args)
	default:
		return bounds{}
	}
}

// monotonic bounds an operation that never decreases as its arguments increase.
func monotonic(e *expr.Expr, args ...bounds) bounds {
	var lows, highs []*expr.Expr
	for _, arg := range args {
		lows, highs = append(lows, arg.low), append(highs, arg.high)
	}
	return bounds{withArgs(e, lows...), withArgs(e, highs...)}
}

// monotonicIn bounds an operation that is monotonic in one argument. The others must not change.
func monotonicIn(place int, e *expr.Expr, args []bounds) bounds {
	for i, arg := range args {
		if i != place && arg.moves() {
			return bounds{}
		}
	}
	return monotonic(e, args...)
}

// calendar bounds the arithmetic that builtin.LeastResult describes.
func calendar(result types.Kind, times bounds, more ...*expr.Expr) bounds {
	args := append([]*expr.Expr{times.low, times.high}, more...)
	return bounds{expr.NewCall(builtin.LeastResult, result.Type(), args...), expr.NewCall(builtin.GreatestResult, result.Type(), args...)}
}

// converted converts bounds to timestamp or to timestamptz, in the session's zone.
func converted(times bounds, to types.Kind) bounds {
	switch {
	case times.low.Type.Kind == to:
		return times
	case !times.moves():
		same := cast(times.low, to)
		return bounds{same, same}
	}
	return calendar(to, times)
}

func isNumber(kind types.Kind) bool {
	return kind.IsInteger() || kind == types.Numeric || kind.Layout() == types.Floats
}

func isDated(kind types.Kind) bool { return kind == types.Date || kind.IsTimestamp() }

func castBounds(e *expr.Expr, arg bounds) bounds {
	switch from, to := e.Args[0].Type.Kind, e.Type.Kind; {
	case from.IsTimestamp() && to.IsTimestamp():
		return monotonic(e, converted(arg, to))
	case from.IsTimestamp() && to == types.Time:
		// A range that includes a midnight includes every time of day.
		local := converted(arg, types.Timestamp)
		sameDay, ends := compare(cast(local.low, types.Date), "=", cast(local.high, types.Date)), monotonic(e, local)
		return bounds{
			expr.NewCase(sameDay, ends.low, expr.NewConst(train.Int(types.Time, 0))),
			expr.NewCase(sameDay, ends.high, expr.NewConst(train.Int(types.Time, datetime.Day))),
		}
	case isDated(from) && isDated(to), isNumber(from) && isNumber(to), from == to && (to == types.Time || to == types.Interval):
		return monotonic(e, arg) // no zone still sets its clocks back to the day before
	}
	return bounds{}
}

func callBounds(e *expr.Expr, args []bounds) bounds {
	switch e.Name {
	case "+", "-":
		return sumBounds(e, args)
	case "*", "/":
		if args[1].moves() && (args[0].moves() || e.Name == "/") {
			return bounds{}
		}
		ends := monotonic(e, args...) // or falling, if the factor is negative
		return bounds{expr.NewCall("least", e.Type, ends.low, ends.high), expr.NewCall("greatest", e.Type, ends.low, ends.high)}
	case "least", "greatest":
		return monotonic(e, args...)
	case "date", "floor", "ceil", "ceiling", "round", "trunc", "to_timestamp":
		return monotonicIn(0, e, args)
	case "date_trunc", "date_bin":
		return monotonicIn(1, e, args)
	case "time_bucket":
		if len(args) == 2 || e.Args[2].Type.Kind == e.Type.Kind {
			return monotonicIn(1, e, args)
		}
	case "extract", "date_part":
		if fieldIsMonotonic(e.Args[0], e.Args[1]) {
			return monotonicIn(1, e, args)
		}
	case "timezone":
		if e.Args[0].Type.Kind == types.Interval || args[0].moves() {
			return monotonicIn(1, e, args)
		}
		return calendar(e.Type.Kind, args[1], e.Args[0])
	case "age":
		return ageBounds(e, converted(args[0], types.Timestamp), converted(args[1], types.Timestamp))
	}
	return bounds{}
}

func sumBounds(e *expr.Expr, args []bounds) bounds {
	if e.Type.Kind == types.Time {
		return bounds{} // it wraps at midnight
	}
	if at := slices.IndexFunc(e.Args, func(arg *expr.Expr) bool { return arg.Type.Kind == types.Interval }); at >= 0 && e.Type.IsTimestamp() {
		step := e.Args[at]
		isExact := step.Op == expr.Const && step.Value.Interval.Months == 0 && step.Value.Interval.Days == 0
		if e.Name == "-" {
			step = expr.NewCall("-", step.Type, step)
		}
		switch {
		case args[at].moves():
			return bounds{}
		case !isExact && e.Args[1-at].Type.IsTimestamp():
			return calendar(e.Type.Kind, args[1-at], step)
		}
	}
	if e.Name == "-" {
		args[len(args)-1] = args[len(args)-1].reversed()
	}
	return monotonic(e, args...)
}

// fieldIsMonotonic is true of the fields that never wrap around, unlike the hour at midnight.
func fieldIsMonotonic(name, of *expr.Expr) bool {
	unit, ok := datetime.ParseUnit(name.Value.Text)
	isElapsed := of.Op == expr.Call && of.Name == "-" && of.Type.Kind == types.Interval && of.Args[0].Type.IsTimestamp()
	return ok && (unit.Grows() || unit == datetime.Days && isElapsed)
}

// ageBounds allows for months of different lengths. Intervals are compared as if each had 30 days, so an age may
// fall by a few days when it gains a month, or when the calendar's month changes.
func ageBounds(e *expr.Expr, later, earlier bounds) bounds {
	sameMonth := func(b bounds) *expr.Expr {
		month := func(of *expr.Expr) *expr.Expr {
			return expr.NewCall("date_trunc", of.Type, expr.NewConst(train.Text("month")), of)
		}
		return compare(month(b.low), "=", month(b.high))
	}
	ends := monotonic(e, later, earlier.reversed())
	isSmooth := expr.NewTest(expr.And, sameMonth(ends), sameMonth(later), sameMonth(earlier))
	margin := expr.NewConst(train.Value{Type: e.Type, Interval: datetime.Interval{Days: 7}})
	return bounds{
		expr.NewCase(isSmooth, ends.low, expr.NewCall("-", e.Type, ends.low, margin)),
		expr.NewCase(isSmooth, ends.high, expr.NewCall("+", e.Type, ends.high, margin)),
	}
}
