package routine

import (
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

// supportFunction applies the transition or final function of an aggregate to columns of some types, which
// it must take without conversion.
func (r *Inliner) supportFunction(b bind.Binder, written *pg.TypeName, columns []types.Type) (call *expr.Expr, strict bool) {
	name, args := written.Names, make([]scalar.Operand, len(columns))
	for i, typ := range columns {
		args[i] = scalar.Synthetic(expr.NewColumn(i, typ))
	}
	var function *catalog.Relation
	if overloads := b.Text().Routines(name, catalog.Function); len(overloads) > 0 {
		function = r.choose(b.Text(), lists.Map(overloads, withoutDefaults),
			use{name: name, at: written.Location, names: make([]string, len(columns)), args: columns, builtin: builtinParameters(name, columns), location: diag.Nowhere})
	}
	var taken []types.Type
	if function != nil {
		function = b.Text().Catalog.ByID(function.ID)
		taken = parameterTypes(function.Routine)
		call, strict = r.inline(b, function, r.typer.CoerceEach(args, taken), written.Location), function.Routine.Strict
	} else {
		call, taken, strict = r.builtinSupport(name, args)
	}
	if !slices.EqualFunc(columns, taken, isBinaryCoercible) {
		r.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, "function %s requires run-time type coercion", syntax.LastWord(name)))
	}
	return call, strict
}

// withoutDefaults is a function as an aggregate sees it: the aggregate passes every argument.
func withoutDefaults(function *catalog.Relation) *catalog.Relation {
	changed, routine := *function, *function.Routine
	changed.Routine = &routine
	routine.Parameters = lists.Map(routine.Parameters, func(p catalog.Parameter) catalog.Parameter { return catalog.Parameter{Type: p.Type} })
	return &changed
}

// PostgreSQL has a function, such as int4pl, behind each operator. Only aggregates call them by name.
var (
	operatorFunction = regexp.MustCompile(`^(int[248]|float[48]|numeric_|interval_|text_?)(pl|add|mi|sub|mul|div|cat|larger|smaller)$`)
	operatorWords    = map[string]string{
		"pl": "+", "add": "+", "mi": "-", "sub": "-", "mul": "*", "div": "/", "cat": "||", "larger": "greatest", "smaller": "least",
	}
)

func (r *Inliner) builtinSupport(written []*pg.Node, args []scalar.Operand) (call *expr.Expr, taken []types.Type, strict bool) {
	name, err := syntax.BuiltinName(written)
	r.report.Check(err, diag.Nowhere)
	if parts := operatorFunction.FindStringSubmatch(name); parts != nil {
		kind, _ := types.ByName(strings.TrimSuffix(parts[1], "_"))
		if _, err := builtin.Choose(name, [][]types.Kind{{kind, kind}}, scalar.TypesOf(args)); !r.report.Check(err, diag.Nowhere) {
			return scalar.Null(kind.Type()), nil, false
		}
		taken = []types.Type{kind.Type(), kind.Type()}
		values := r.typer.CoerceEach(args, taken)
		call = r.typer.Call(operatorWords[parts[2]], values...)
		return expr.NewCase(scalar.AnyOf(lists.Map(values, scalar.IsNull)...), scalar.Null(call.Type), call), taken, true
	}
	r.report.Refuse(builtin.ReturnsSet(name), "a set-returning function in an aggregate", diag.Nowhere)
	call = r.typer.Function(name, diag.Nowhere, args...)
	return call, lists.Map(call.Args, func(arg *expr.Expr) types.Type { return arg.Type }), !r.report.Failed() && builtin.IsStrict(call)
}
