package translate

import (
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"

	pg "github.com/pganalyze/pg_query_go/v5"
)

const maxArguments = 100

func (b binder) funcCall(call *pg.FuncCall) *expr.Expr {
	name := lastOf(stringsOf(call.Funcname))
	functions, isUsers := b.routines(call.Funcname, catalog.Function), len(b.routines(call.Funcname, catalog.Aggregate)) > 0
	if len(functions) == 0 && !isUsers {
		b.builtinName(call.Funcname, call.Location)
	}
	_, isWindowFunction := windowArities[name]
	isAggregate := isUsers || aggregate.IsAggregate(name)
	switch {
	case len(call.Args) > maxArguments:
		return b.invalid(sqlerr.New(sqlerr.TooManyArguments, "cannot pass more than %d arguments to a function", maxArguments).At(call.Location))
	case len(functions) > 0:
		return b.userCall(functions, call)
	case name == KeepTime && !isUsers:
		return b.invalid(errKeepTime.At(call.Location))
	case b.clause == inFunction && (isAggregate || isWindowFunction || builtin.ReturnsSet(name)):
		return b.invalid(errFunctionBody.At(call.Location))
	case call.FuncVariadic && (isWindowFunction || isAggregate):
		return b.invalid(sqlerr.Unsupported("VARIADIC").At(call.Location))
	case call.Over != nil && (isWindowFunction || isAggregate):
		return b.windowCall(name, call)
	case isAggregate:
		return b.aggregateCall(name, call)
	case slices.Contains(hypotheticals, name) && call.AggWithinGroup:
		return b.aggregateCall(name, call)
	case isWindowFunction:
		return b.invalid(sqlerr.New(sqlerr.WrongObjectType, "window function %s requires an OVER clause", name).At(call.Location))
	case isPopulate(name):
		return b.populateValue(name, call)
	case builtin.ReturnsSet(name):
		return b.selectSet(name, call)
	}
	return b.plainCall(name, call)
}

// IsReserved is true of the names whose calls have rules of their own, and which users cannot overload.
func IsReserved(name string) bool {
	_, takesRows := rowTakers[name]
	return takesRows || windowArities[name] != nil || parameters[name] != "" || builtin.ReturnsSet(name) ||
		aggregate.IsOrderedSet(name) || slices.Contains([]string{"tumble", "hop", "locf", "interpolate", KeepTime}, name)
}

// plainCall resolves the call of a function that is neither an aggregate nor a window function.
func (b binder) plainCall(name string, call *pg.FuncCall) *expr.Expr {
	args := b.arguments(name, call.Args)
	if call.FuncVariadic {
		var isNull bool
		if args, isNull = b.spread(name, args, call.Location); isNull {
			b.checkPlain(name, call)
			return null(b.function(name, call.Location, args...).Type)
		}
	}
	if name == "row_to_json" {
		b.checkPlain(name, call)
		return b.rowToJSON(args, call.Location)
	}
	if name == "pg_typeof" && len(args) == 1 && args[0].Type.Kind == types.Unknown && args[0].Op == expr.Const {
		b.checkPlain(name, call)
		unknown := codec.AppendReference(nil, types.Unknown.OID(), types.Unknown.String())
		return expr.NewConst(train.Value{Type: types.RegType.Type(), Text: string(unknown)})
	}
	if kind, isType := types.ByName(name); isType && kind != types.Unknown && len(args) == 1 && !builtin.Exists(name) {
		b.checkPlain(name, call)
		return b.cast(args[0], kind.Type(), call.Location)
	}
	result := b.function(name, call.Location, args...)
	b.checkPlain(name, call)
	return b.noteReading(result, b.place(call.Location))
}

// spread replaces the array after VARIADIC by its elements, which must be known in number. A NULL
// array makes the result NULL, except that of format.
func (t *translator) spread(name string, args []operand, location int32) (_ []operand, isNull bool) {
	list := args[len(args)-1]
	elements, isKnown := t.constantElements(list.Expr), list.Op == expr.Const
	if list.Op == expr.Call && list.Name == expr.ArrayName {
		elements = list.Args
	}
	switch {
	case !builtin.IsVariadic(name, len(args)):
		t.fail(sqlerr.New(sqlerr.UndefinedFunction, "function %s takes no VARIADIC argument in this place", name).At(location))
	case !list.Type.IsArray() && list.Type.Kind != types.Unknown:
		t.fail(sqlerr.New(sqlerr.DatatypeMismatch, "VARIADIC argument must be an array").At(list.location))
	case len(elements) == 0 && !isKnown || !list.Type.IsArray():
		t.fail(sqlerr.Unsupported("VARIADIC with anything but ARRAY[…] or a constant array").At(list.location))
	case isKnown && list.Value.Null && name != "format":
		return append(args[:len(args)-1], unwritten(null(list.Type.Element()))), true
	case len(elements) == 0 && strings.HasPrefix(name, "concat"): // which needs an argument, and leaves out NULLs
		return append(args[:len(args)-1], unwritten(null(types.Text.Type()))), false
	case len(elements) == 0 && strings.Contains(name, "extract_path"):
		t.fail(sqlerr.Unsupported("an empty path after VARIADIC").At(list.location))
	default:
		return append(args[:len(args)-1], mapped(elements, func(e *expr.Expr) operand { return operand{e, list.location} })...), false
	}
	return args, false
}

// checkPlain refuses what only the call of an aggregate may have.
func (t *translator) checkPlain(name string, call *pg.FuncCall) {
	var extra string
	switch {
	case call.AggStar:
		extra = name + "(*)"
	case call.AggDistinct:
		extra = "DISTINCT"
	case call.AggWithinGroup:
		extra = "WITHIN GROUP"
	case len(call.AggOrder) > 0:
		extra = "ORDER BY"
	case call.AggFilter != nil:
		extra = "FILTER"
	case call.Over != nil:
		extra = "OVER"
	default:
		return
	}
	t.fail(sqlerr.New(sqlerr.WrongObjectType, "%s specified, but %s is not an aggregate function", extra, name).At(call.Location))
}

func (t *translator) function(name string, location int32, args ...operand) *expr.Expr {
	if value := t.drawn(name, location, args); value != nil {
		return value
	}
	signature, err := builtin.Resolve(name, typesOf(args))
	if !t.check(err, location) {
		return null(types.Unknown.Type())
	}
	call := expr.NewCall(signature.Name, signature.Result, t.coerceEach(args, signature.Args)...)
	t.checkRepeatable(call, location)
	return t.adaptToVectors(call)
}

func extremeName(e *pg.MinMaxExpr) string {
	if e.Op == pg.MinMaxOp_IS_GREATEST {
		return "greatest"
	}
	return "least"
}

func (b binder) extreme(e *pg.MinMaxExpr) *expr.Expr {
	name := extremeName(e)
	args, _ := b.unify(strings.ToUpper(name), mapped(e.Args, b.bind))
	return b.function(name, e.Location, mapped(args, unwritten)...)
}

// valueFunctions are the functions that are written without parentheses.
var valueFunctions = map[pg.SQLValueFunctionOp]struct{ keyword, function string }{
	pg.SQLValueFunctionOp_SVFOP_CURRENT_DATE:        {"current_date", "current_date"},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP:   {"current_timestamp", "current_timestamp"},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP_N: {"current_timestamp", "current_timestamp"},
	pg.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP:      {"localtimestamp", "localtimestamp"},
	pg.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP_N:    {"localtimestamp", "localtimestamp"},
	pg.SQLValueFunctionOp_SVFOP_LOCALTIME:           {"localtime", "localtime"},
	pg.SQLValueFunctionOp_SVFOP_LOCALTIME_N:         {"localtime", "localtime"},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_ROLE:        {"current_role", "current_user"},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_USER:        {"current_user", "current_user"},
	pg.SQLValueFunctionOp_SVFOP_USER:                {"user", "current_user"},
	pg.SQLValueFunctionOp_SVFOP_SESSION_USER:        {"session_user", "session_user"},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_CATALOG:     {"current_catalog", "current_database"},
	pg.SQLValueFunctionOp_SVFOP_CURRENT_SCHEMA:      {"current_schema", "current_schema"},
}

func (b binder) valueFunction(f *pg.SQLValueFunction) *expr.Expr {
	known, ok := valueFunctions[f.Op]
	if !ok {
		return b.invalid(sqlerr.Unsupported("type time with time zone").At(f.Location))
	}
	value := b.noteReading(b.function(known.function, f.Location), b.place(f.Location))
	if f.Typmod < 0 {
		return value
	}
	return b.cast(unwritten(value), value.Type.WithMod(min(f.Typmod, maxSecondPrecision)), f.Location)
}
