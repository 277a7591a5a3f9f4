// Package constant evaluates the arguments of clauses and options that must be known before a query runs:
// counts, lengths of time and the like.
package constant

import (
	"math"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/syntax"
	"aurora-sql/translate/internal/typing"
)

// MaxDuration is about 36,000 years. It keeps sums of times and durations from overflowing.
const MaxDuration = 1 << 60

// maxRetentionMonths keeps the end of a period within the range of a timestamp.
const maxRetentionMonths = 10_000 * 12

// Arg is an argument, and what messages call it.
type Arg struct {
	Node *pg.Node
	Name string
}

// Named pairs an argument with its name.
func Named(node *pg.Node, name string) Arg { return Arg{node, name} }

// Evaluator evaluates arguments at one place in a statement.
type Evaluator struct {
	report *diag.Reporter
	typer  *typing.Typer
	binder bind.Binder
}

// NewEvaluator makes an Evaluator for the place of a Binder.
func NewEvaluator(report *diag.Reporter, typer *typing.Typer, binder bind.Binder) Evaluator {
	return Evaluator{report, typer, binder}
}

// Argument evaluates the argument of a standard clause such as LIMIT, which may be NULL.
func (e Evaluator) Argument(arg Arg, kind types.Kind) train.Value {
	return e.typer.Constant(e.binder.In(arg.Name, 0).BindAs(arg.Node, kind, arg.Name), "argument of "+arg.Name, syntax.Location(arg.Node))
}

// Option evaluates the argument of a streaming clause or an option, which must not be NULL.
func (e Evaluator) Option(arg Arg, kind types.Kind) train.Value {
	o := e.binder.In(arg.Name, 0).Bind(arg.Node)
	if !builtin.CanCast(o.Type, kind.Type(), builtin.Implicit) {
		err := sqlerr.New(sqlerr.DatatypeMismatch, "%s must be of type %s, not %s", arg.Name, kind, o.Type.Kind).At(o.Location)
		if kind == types.Interval {
			err = err.WithHint("Write it with a unit, as in '5 seconds'.")
		}
		e.report.Fail(err)
	}
	value := e.typer.Constant(e.typer.Coerce(o, kind.Type()), arg.Name, syntax.Location(arg.Node))
	if value.Null {
		e.report.Fail(sqlerr.New(sqlerr.NullValueNotAllowed, "%s must not be null", arg.Name).At(o.Location))
	}
	return value
}

// Reject fails because of the value of an argument. problem completes a sentence about it.
func (e Evaluator) Reject(arg Arg, problem string) {
	e.report.Fail(sqlerr.New(sqlerr.InvalidParameterValue, "%s %s", arg.Name, problem).At(syntax.Location(arg.Node)))
}

// Positive checks that the value of an argument is greater than zero, and gives it.
func (e Evaluator) Positive(arg Arg, n int64) int64 {
	if n <= 0 {
		e.Reject(arg, "must be greater than zero")
	}
	return n
}

func (e Evaluator) notNegative(arg Arg, n int64) int64 {
	if n < 0 {
		e.Reject(arg, "must not be negative")
	}
	return n
}

// Count evaluates a whole number that is not negative.
func (e Evaluator) Count(arg Arg) int64 { return e.notNegative(arg, e.Option(arg, types.Int8).Int) }

// Interval evaluates an interval or, where the time column is an integer, a number that stands for one.
func (e Evaluator) Interval(arg Arg, timeKind types.Kind) datetime.Interval {
	if timeKind.IsInteger() {
		return datetime.Interval{Micros: e.Option(arg, types.Int8).Int}
	}
	return e.Option(arg, types.Interval).Interval
}

// Length converts the interval that an argument gave to the units of the time column. A day is 24 hours, and months are refused.
func (e Evaluator) Length(arg Arg, span datetime.Interval) int64 {
	switch {
	case span.Months != 0:
		e.report.Fail(sqlerr.New(sqlerr.InvalidParameterValue, "%s cannot be in months or years, whose lengths vary", arg.Name).
			At(syntax.Location(arg.Node)).WithHint("Write it in days."))
	case math.Abs(float64(span.Micros))+math.Abs(float64(span.Days))*float64(datetime.Day) > MaxDuration:
		e.Reject(arg, "is too long")
	}
	return span.Micros + int64(span.Days)*datetime.Day
}

// SignedDuration evaluates a length of time, in the units of a time column of the given kind.
func (e Evaluator) SignedDuration(arg Arg, timeKind types.Kind) int64 {
	return e.Length(arg, e.Interval(arg, timeKind))
}

// Duration is SignedDuration for one that must not be negative.
func (e Evaluator) Duration(arg Arg, timeKind types.Kind) int64 {
	return e.notNegative(arg, e.SignedDuration(arg, timeKind))
}

// PositiveDuration is SignedDuration for one that must be greater than zero.
func (e Evaluator) PositiveDuration(arg Arg, timeKind types.Kind) int64 {
	return e.Positive(arg, e.SignedDuration(arg, timeKind))
}

// Retention evaluates how long rows are kept. Unlike a duration, it may have months.
func (e Evaluator) Retention(arg Arg) retention.Period {
	span := e.Interval(arg, types.Timestamptz)
	period := retention.Period{Months: span.Months, Micros: e.Length(arg, datetime.Interval{Days: span.Days, Micros: span.Micros})}
	switch {
	case period.Months < 0 || period.Micros < 0:
		e.Reject(arg, "must not be negative")
	case period == retention.Off:
		e.Reject(arg, "must be greater than zero")
	case period.Months > maxRetentionMonths:
		e.Reject(arg, "is too long")
	}
	return period
}
