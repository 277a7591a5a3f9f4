package translate

import (
	"math"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// maxDuration, about 36,000 years, keeps sums of times and durations from overflowing.
const maxDuration = 1 << 60

// Constant evaluates an argument of a statement as a value of a type.
func Constant(node *pg.Node, typ types.Type, env *Env) (train.Value, error) {
	b := newTranslator(env, fromHistory).binder(nil).in("this statement", 0)
	o := b.bind(node)
	if !canCast(o.Type, typ, builtin.Assignment) {
		return train.Value{}, sqlerr.New(sqlerr.DatatypeMismatch, "a value of type %s is needed, not of type %s", typ.Kind, o.Type.Kind).
			At(o.location).WithHint("You will need to rewrite or cast the expression.")
	}
	value := b.constantOf(b.coerce(o, typ), node, "argument")
	return value, b.err
}

// Duration evaluates a length of time, in the units of a time column of the given kind.
func Duration(node *pg.Node, timeKind types.Kind, env *Env) (int64, error) {
	b := newTranslator(env, fromHistory).binder(nil)
	d := b.duration(node, timeKind, "a duration")
	return d, b.err
}

// fold evaluates an expression that names no column. Its value is not known if it has a parameter
// that is yet to be bound.
func (t *translator) fold(e *expr.Expr) (value train.Value, known bool, err error) {
	if t.failed() || e.Any(func(node *expr.Expr) bool { return node.Op == expr.Param }) {
		return train.Value{}, false, nil
	}
	value, err = eval.Constant(e, t.env.Eval)
	return value, true, err
}

// constantOf evaluates an expression that must name no column. Where the value is not known it
// gives a small positive one, which suits every use.
func (t *translator) constantOf(e *expr.Expr, node *pg.Node, what string) train.Value {
	if !namesNoColumn(e) {
		t.fail(sqlerr.New(sqlerr.InvalidColumnReference, "%s must not contain variables", what).At(locationOf(node)))
	}
	t.checkNotFrozen(e)
	value, known, err := t.fold(e)
	if t.check(err, nowhere) && known {
		return value
	}
	return train.Value{Type: e.Type, Int: 1, Interval: datetime.Interval{Micros: 1}}
}

// setting evaluates the value of a streaming clause or option, which cannot be NULL.
func (b binder) setting(node *pg.Node, kind types.Kind, what string) train.Value {
	o := b.in(what, 0).bind(node)
	if !canCast(o.Type, kind.Type(), builtin.Implicit) {
		err := sqlerr.New(sqlerr.DatatypeMismatch, "%s must be of type %s, not %s", what, kind, o.Type.Kind).At(o.location)
		if kind == types.Interval {
			err = err.WithHint("Write it with a unit, as in '5 seconds'.")
		}
		b.fail(err)
	}
	value := b.constantOf(b.coerce(o, kind.Type()), node, what)
	if value.Null {
		b.fail(sqlerr.New(sqlerr.NullValueNotAllowed, "%s must not be null", what).At(o.location))
	}
	return value
}

func (t *translator) outOfRange(node *pg.Node, what, problem string) {
	t.fail(sqlerr.New(sqlerr.InvalidParameterValue, "%s %s", what, problem).At(locationOf(node)))
}

// count evaluates a whole number that is not negative.
func (b binder) count(node *pg.Node, what string) int64 {
	n := b.setting(node, types.Int8, what).Int
	if n < 0 {
		b.outOfRange(node, what, "must not be negative")
	}
	return n
}

// signedDuration evaluates a length of time, in which a day is 24 hours.
func (b binder) signedDuration(node *pg.Node, timeKind types.Kind, what string) int64 {
	return b.lengthOf(b.span(node, timeKind, what), node, what)
}

// span evaluates an interval, or a number that stands for one where time is an integer.
func (b binder) span(node *pg.Node, timeKind types.Kind, what string) datetime.Interval {
	if timeKind.IsInteger() {
		return datetime.Interval{Micros: b.setting(node, types.Int8, what).Int}
	}
	return b.setting(node, types.Interval, what).Interval
}

func (t *translator) lengthOf(span datetime.Interval, node *pg.Node, what string) int64 {
	switch {
	case span.Months != 0:
		t.fail(sqlerr.New(sqlerr.InvalidParameterValue, "%s cannot be in months or years, whose lengths vary", what).
			At(locationOf(node)).WithHint("Write it in days."))
	case math.Abs(float64(span.Micros))+math.Abs(float64(span.Days))*float64(datetime.Day) > maxDuration:
		t.outOfRange(node, what, "is too long")
	}
	return span.Micros + int64(span.Days)*datetime.Day
}

func (b binder) duration(node *pg.Node, timeKind types.Kind, what string) int64 {
	d := b.signedDuration(node, timeKind, what)
	if d < 0 {
		b.outOfRange(node, what, "must not be negative")
	}
	return d
}

func (b binder) positiveDuration(node *pg.Node, timeKind types.Kind, what string) int64 {
	return b.positive(b.signedDuration(node, timeKind, what), node, what)
}

func (t *translator) positive(n int64, node *pg.Node, what string) int64 {
	if n <= 0 {
		t.outOfRange(node, what, "must be greater than zero")
	}
	return n
}

func (t *translator) inUTC() bool { return t.env.Eval.Zone.Name() == "UTC" }
