package translate

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// Calls of users' functions, which are inlined.

// routines lists the users' functions or aggregates that a name may mean.
func (b binder) routines(name []*pg.Node, kind catalog.Kind) []*catalog.Relation {
	words := stringsOf(name)
	found, _ := lists.Partition(b.env.Catalog.Routines(lastOf(words)), func(r *catalog.Relation) bool { return r.Kind == kind && b.canSee(words, r) })
	return found
}

// argumentNames gives the name of each argument, or "", and its value.
func (t *translator) argumentNames(nodes []*pg.Node) (names []string, values []*pg.Node) {
	for i, node := range nodes {
		named := node.GetNamedArgExpr()
		switch {
		case named == nil && i > 0 && names[i-1] != "":
			t.fail(sqlerr.New(sqlerr.SyntaxError, "positional argument cannot follow named argument").At(locationOf(node)))
		case named == nil:
		case slices.Contains(names, named.Name):
			t.fail(sqlerr.New(sqlerr.SyntaxError, "argument name %q used more than once", named.Name).At(named.Location))
		default:
			node = named.Arg
		}
		names, values = append(names, named.GetName()), append(values, node)
	}
	return names, values
}

// placeArguments finds the parameter for each argument. It fails if one is left that has no default.
func placeArguments(parameters []catalog.Parameter, names []string) (places []int, ok bool) {
	for at, name := range names {
		if name != "" {
			at = slices.IndexFunc(parameters, func(p catalog.Parameter) bool { return p.Name == name })
		}
		if at < 0 || at >= len(parameters) || slices.Contains(places, at) {
			return nil, false
		}
		places = append(places, at)
	}
	for at, p := range parameters {
		if p.Default == "" && !slices.Contains(places, at) {
			return nil, false
		}
	}
	return places, true
}

// chooseRoutine picks among users' overloads and the built-in one, if there is one, whose parameters are
// rival. It gives nil for that one, which wins a tie as it does in PostgreSQL.
func (b binder) chooseRoutine(overloads []*catalog.Relation, rival []types.Type, names []string, args []types.Type, location int32) *catalog.Relation {
	var fitting []*catalog.Relation
	var candidates [][]types.Kind
	if rival != nil {
		fitting, candidates = append(fitting, nil), append(candidates, mapped(rival, func(t types.Type) types.Kind { return t.Kind }))
	}
	b.spend(len(overloads) * (1 + len(args)))
	for _, r := range overloads {
		places, ok := placeArguments(r.Routine.Parameters, names)
		kinds := mapped(places, func(at int) types.Kind { return r.Routine.Parameters[at].Type.Kind })
		if ok && (rival == nil || !slices.Equal(kinds, candidates[0])) {
			fitting, candidates = append(fitting, r), append(candidates, kinds)
		}
	}
	chosen, err := builtin.Choose(overloads[0].Routine.Name, candidates, args)
	if !b.check(err, location) || fitting[chosen] == nil {
		return nil
	}
	for i, kinds := range candidates { // defaults and names can make two overloads alike
		if i != chosen && slices.Equal(kinds, candidates[chosen]) {
			b.fail(sqlerr.New(sqlerr.AmbiguousFunction, "function %s is not unique", overloads[0].Routine.Name).At(location).
				WithDetail("The call fits both %s and %s.", fitting[chosen].Name, fitting[i].Name))
		}
	}
	b.use(fitting[chosen])
	return fitting[chosen]
}

// rivalFunction gives the parameters of the built-in function that a call could mean, or nil.
func rivalFunction(name []*pg.Node, args []types.Type) []types.Type {
	signature, err := builtin.Resolve(lastOf(stringsOf(name)), args)
	if err != nil || len(name) > 1 {
		return nil
	}
	return append([]types.Type{}, signature.Args...)
}

// userCall reads a call that may be of a user's function.
func (b binder) userCall(overloads []*catalog.Relation, call *pg.FuncCall) *expr.Expr {
	name := overloads[0].Routine.Name
	b.refuse(call.FuncVariadic, "VARIADIC", call.Location)
	b.refuse(b.clause == inDefault, "a user-defined function in the default of a column", call.Location)
	names, nodes := b.argumentNames(call.Args)
	args := mapped(nodes, b.bind)
	var rival []types.Type
	if len(names) == 0 || lastOf(names) == "" {
		rival = rivalFunction(call.Funcname, typesOf(args))
	}
	function := b.chooseRoutine(overloads, rival, names, typesOf(args), call.Location)
	if b.checkPlain(name, call); function == nil {
		return b.noteReading(b.function(name, call.Location, args...), b.place(call.Location))
	}
	parameters := function.Routine.Parameters
	values := make([]*expr.Expr, len(parameters))
	places, _ := placeArguments(parameters, names)
	for i, at := range places {
		values[at] = b.coerce(args[i], parameters[at].Type)
	}
	if len(places) < len(values) {
		b.inBlock(function, call.Location, func(inside binder, block *sqlfront.CreateBlock) {
			for _, at := range without(upTo(len(values)), places) {
				values[at] = inside.parameterDefault(block.Parameters[at], parameters[at].Type)
			}
		})
	}
	return b.inline(function, values, call.Location)
}

func (b binder) parameterDefault(p sqlfront.Parameter, typ types.Type) *expr.Expr {
	return b.coerce(unwritten(b.demand(b.in("the default of a parameter", 0).bind(p.Default), typ.Kind, "DEFAULT")), typ)
}

// inline gives the body of a function for some arguments. One that is volatile is evaluated once.
func (b binder) inline(function *catalog.Relation, args []*expr.Expr, location int32) *expr.Expr {
	body := b.inlined[function.ID]
	if body == nil {
		b.inBlock(function, location, func(inside binder, block *sqlfront.CreateBlock) { body = inside.functionBody(block, function.Routine) })
	}
	if b.failed() {
		return null(function.Routine.Result)
	}
	if body = b.reuse(body); !isVolatile(body) && b.generation == nil && b.survey == nil { // each call has a random() of its own
		b.inlined[function.ID] = body
	}
	standIns := slices.Clone(args)
	for i, arg := range args {
		if isVolatile(arg) {
			b.bindings++
			standIns[i] = &expr.Expr{Op: expr.Bound, Type: arg.Type, Index: b.bindings}
		}
	}
	result := body.Replace(func(node *expr.Expr) *expr.Expr {
		if node.Op != expr.Column {
			return nil
		}
		return b.reuse(standIns[node.Index])
	})
	for i, arg := range slices.Backward(args) {
		if standIns[i] != arg {
			result = &expr.Expr{Op: expr.Let, Type: result.Type, Index: standIns[i].Index, Args: []*expr.Expr{arg, result}}
		}
	}
	if b.spend(heightOf(result)); heightOf(result) > maxDepth {
		b.spend(maxWork)
		return null(result.Type)
	}
	return result
}

func heightOf(e *expr.Expr) (height int) {
	for _, arg := range e.Args {
		height = max(height, heightOf(arg))
	}
	return height + 1
}
