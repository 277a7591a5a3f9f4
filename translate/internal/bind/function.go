package bind

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

// MaxArguments is PostgreSQL's limit on the arguments of a function.
const MaxArguments = 100

// KeepTime is the pseudo-function that ends the select list of a WITH query or a superbox which is to pass
// on its input's hidden time columns. It is an error anywhere else.
const KeepTime = "keep_time"

var errKeepTime = sqlerr.New(sqlerr.SyntaxError, "keep_time() is not allowed here").
	WithHint("It takes no arguments and no name, and ends the select list of a WITH query or a superbox that has no plain DISTINCT.")

// ErrFunctionBody refuses a user's function that would need boxes of its own.
var ErrFunctionBody = sqlerr.Unsupported("a function that is more than one expression").
	WithHint("Write RETURN expression, or SELECT expression. Read relations in a view or a superbox.")

// WindowFunctions has the argument lists of each window function that is not an aggregate.
var WindowFunctions = map[string][][]types.Kind{
	"row_number": {{}}, "rank": {{}}, "dense_rank": {{}}, "percent_rank": {{}}, "cume_dist": {{}},
	"ntile":       {{types.Int4}},
	"first_value": {{builtin.AnyKind}}, "last_value": {{builtin.AnyKind}},
	"nth_value": {{builtin.AnyKind, types.Int4}},
	"lag":       neighbourForms, "lead": neighbourForms,
}

var neighbourForms = [][]types.Kind{{builtin.AnyKind}, {builtin.AnyKind, types.Int4}, {builtin.AnyKind, types.Int4, builtin.AnyKind}}

// Hypotheticals are the window functions that, with WITHIN GROUP, rank a row that is not in the group.
var Hypotheticals = []string{"rank", "dense_rank", "percent_rank", "cume_dist"}

// IsReserved reports whether calls of a name have rules of their own, so that users cannot overload it.
func IsReserved(name string) bool {
	return slices.Contains(needTypes, name) || WindowFunctions[name] != nil || namedParameters[name] != "" || builtin.ReturnsSet(name) ||
		aggregate.IsOrderedSet(name) || slices.Contains([]string{"tumble", "hop", "locf", "interpolate", KeepTime}, name)
}

// funcCall finds out what kind of function a call means, and hands it on.
func (b Binder) funcCall(call *pg.FuncCall) *expr.Expr {
	name, notBuiltin := syntax.BuiltinName(call.Funcname)
	functions := b.text.Routines(call.Funcname, catalog.Function)
	isUserAggregate := len(b.text.Routines(call.Funcname, catalog.Aggregate)) > 0
	if len(functions) == 0 && !isUserAggregate {
		b.report.Check(cmp.Or(b.text.CheckSchemaOf(call.Funcname), notBuiltin), call.Location)
	}
	b.text.Mentions().NoteCall(call)
	isWindowFunction, isAggregate := WindowFunctions[name] != nil, isUserAggregate || aggregate.IsAggregate(name)
	invalid := func(err *sqlerr.Error) *expr.Expr { return b.report.Invalid(err.At(call.Location)) }
	switch {
	case len(call.Args) > MaxArguments:
		return invalid(sqlerr.New(sqlerr.TooManyArguments, "cannot pass more than %d arguments to a function", MaxArguments))
	case len(functions) > 0:
		return b.routines.Call(b, functions, call)
	case name != strings.ToLower(name) && !isUserAggregate && builtin.Exists(name): // such names are for the translator's own calls
		return invalid(sqlerr.New(sqlerr.UndefinedFunction, "function %s does not exist", name))
	case name == KeepTime && !isUserAggregate:
		return invalid(errKeepTime)
	case b.clause == FunctionBody && (isAggregate || isWindowFunction || builtin.ReturnsSet(name)):
		return invalid(ErrFunctionBody)
	case call.FuncVariadic && (isWindowFunction || isAggregate):
		return invalid(sqlerr.Unsupported("VARIADIC"))
	case call.Over != nil && (isWindowFunction || isAggregate):
		return b.windowCall(name, call)
	case isAggregate || call.AggWithinGroup && slices.Contains(Hypotheticals, name):
		if b.allows&AllowAggregates == 0 {
			return invalid(sqlerr.New(sqlerr.GroupingError, "aggregate functions are not allowed in %s", b.clause))
		}
		return b.collector.Aggregate(b, name, call)
	case isWindowFunction:
		return invalid(sqlerr.New(sqlerr.WrongObjectType, "window function %s requires an OVER clause", name))
	case IsPopulate(name):
		return b.populateValue(name, call)
	case builtin.ReturnsSet(name):
		set := b.BuiltinCall(name, call)
		b.report.Refuse(set.Type == types.Record.Type() && len(builtin.SetColumns(set)) == 0, name+" outside FROM", call.Location)
		return b.setFunction(set, nil, call.Location)
	}
	return b.BuiltinCall(name, call)
}

func (b Binder) windowCall(name string, call *pg.FuncCall) *expr.Expr {
	if b.allows&AllowWindowFunctions != 0 {
		return b.collector.WindowFunction(b, name, call)
	}
	code := sqlerr.WindowingError
	if b.allows&InAggregate != 0 {
		code = sqlerr.GroupingError
	}
	return b.report.Invalid(sqlerr.New(code, "window functions are not allowed in %s", b.clause).At(call.Location))
}

func (b Binder) setFunction(call *expr.Expr, columns []builtin.Column, location int32) *expr.Expr {
	if b.allows&AllowSetFunctions == 0 {
		return b.report.Invalid(sqlerr.New(sqlerr.FeatureNotSupported, "set-returning functions are not allowed in %s", b.clause).At(location))
	}
	return b.collector.SetFunction(call, columns, location)
}

// BuiltinCall resolves the call of a built-in function that is neither an aggregate nor a window function.
func (b Binder) BuiltinCall(name string, call *pg.FuncCall) *expr.Expr {
	args, isNull := b.Arguments(name, call.Args), false
	if call.FuncVariadic {
		args, isNull = b.typer.Spread(name, args, call.Location)
	}
	kind, isType := types.ByName(name)
	checkPlain := func() { b.report.Check(syntax.CheckPlainCall(name, call), call.Location) }
	switch {
	case isNull:
		checkPlain()
		return scalar.Null(b.typer.Function(name, call.Location, args...).Type)
	case name == "pg_typeof" && len(args) == 1 && args[0].Type.Kind == types.Unknown && args[0].Op == expr.Const:
		checkPlain()
		unknown := codec.AppendReference(nil, types.Unknown.OID(), types.Unknown.String())
		return expr.NewConst(train.Value{Type: types.RegType.Type(), Text: string(unknown)})
	case isType && kind != types.Unknown && kind.Element() != types.Enum && len(args) == 1 && !builtin.Exists(name): // as in int4(x)
		checkPlain()
		return b.typer.Cast(args[0], kind.Type(), call.Location)
	}
	result := b.typer.Function(name, call.Location, args...)
	checkPlain()
	return b.clock.NoteCall(result, b.Place(call.Location))
}

// Filter reads the FILTER of an aggregate.
func (b Binder) Filter(node *pg.Node) *expr.Expr {
	return b.In("FILTER", b.allows&^AllowAggregates).BindAs(node, types.Bool, "FILTER")
}

// valueFunction reads a function that is written without parentheses, such as CURRENT_DATE.
func (b Binder) valueFunction(f *pg.SQLValueFunction) *expr.Expr {
	name := syntax.ValueFunctionName(f)
	if name == "" {
		return b.report.Invalid(sqlerr.Unsupported("type time with time zone").At(f.Location))
	}
	value := b.clock.NoteCall(b.typer.Function(name, f.Location), b.Place(f.Location))
	if f.Typmod < 0 {
		return value
	}
	return b.typer.Cast(scalar.Synthetic(value), value.Type.WithMod(min(f.Typmod, syntax.MaxSecondPrecision)), f.Location)
}
