// Package routine translates users' functions and aggregates. Each is stored as the statement that made it,
// and is translated again wherever it is used: a function is inlined, and an aggregate becomes a graph.Fold.
package routine

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/present"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
	"aurora-sql/translate/internal/typing"
)

// Columns allots the ids that stand for parameters while a body is read.
type Columns interface {
	NewOf(name string, typ types.Type, sources ...*expr.Expr) int
	Ref(id int) *expr.Expr
}

// Inliner translates the routines that one statement uses.
type Inliner struct {
	report   *diag.Reporter
	typer    *typing.Typer
	clock    *present.Tracker
	library  *resolve.Library
	columns  Columns
	bodies   map[instance]*expr.Expr // of the functions that have been called, over their arguments as columns
	bindings int                     // counts the arguments that have been bound by an expr.Let
}

// instance is a function under the collation of its arguments, which its body may depend on.
type instance struct {
	function  uint64
	collation string
}

// NewInliner makes an Inliner.
func NewInliner(report *diag.Reporter, typer *typing.Typer, clock *present.Tracker, library *resolve.Library, columns Columns) *Inliner {
	return &Inliner{report: report, typer: typer, clock: clock, library: library, columns: columns, bodies: map[instance]*expr.Expr{}}
}

// inDefinition calls translate in the text of a stored routine, which sees none of the names around its use.
func (r *Inliner) inDefinition(b bind.Binder, stored *catalog.Relation, location int32, translate func(bind.Binder, *sqlfront.CreateBlock)) {
	r.library.InBlock(stored, b.Place(location), func(text resolve.Text, block *sqlfront.CreateBlock) {
		translate(b.Open(text, nil, nil), block)
	})
}

// Call implements bind.Routines. The call may turn out to mean a built-in function of the same name.
func (r *Inliner) Call(b bind.Binder, overloads []*catalog.Relation, call *pg.FuncCall) *expr.Expr {
	name := syntax.LastWord(call.Funcname)
	r.report.Refuse(call.FuncVariadic, "VARIADIC", call.Location)
	names, nodes := SplitArguments(call.Args, r.report)
	args := lists.Map(nodes, b.Bind)
	use := use{name: call.Funcname, at: call.Location, names: names, args: scalar.TypesOf(args), location: call.Location}
	if len(names) == 0 || names[len(names)-1] == "" {
		use.builtin = builtinParameters(call.Funcname, use.args)
	}
	function := r.choose(b.Text(), overloads, use)
	if r.report.Check(syntax.CheckPlainCall(name, call), call.Location); function == nil {
		return r.clock.NoteCall(r.typer.Function(name, call.Location, args...), b.Place(call.Location))
	}
	parameters := function.Routine.Parameters
	values := make([]*expr.Expr, len(parameters))
	places, _ := MatchArguments(parameters, names)
	for i, at := range places {
		values[at] = r.typer.Coerce(args[i], parameters[at].Type)
	}
	if len(places) < len(values) {
		r.inDefinition(b, function, call.Location, func(inside bind.Binder, block *sqlfront.CreateBlock) {
			for _, at := range lists.Without(lists.UpTo[int](len(values)), places) {
				values[at] = r.Default(inside, block.Parameters[at], parameters[at].Type)
			}
		})
	}
	return r.inline(b, function, values, call.Location)
}

// Default reads the default of a parameter.
func (r *Inliner) Default(b bind.Binder, p sqlfront.Parameter, typ types.Type) *expr.Expr {
	return r.typer.Require(b.In("the default of a parameter", 0).Bind(p.Default), typ, "DEFAULT")
}

// inline substitutes arguments into the body of a function. A volatile argument is evaluated only once.
func (r *Inliner) inline(b bind.Binder, function *catalog.Relation, args []*expr.Expr, location int32) *expr.Expr {
	if r.report.Failed() {
		return scalar.Null(function.Routine.Result)
	}
	key := instance{function.ID, scalar.CollationOf(args...).Name}
	body := r.bodies[key]
	if body == nil {
		r.inDefinition(b, function, location, func(inside bind.Binder, block *sqlfront.CreateBlock) {
			body = r.body(inside, block, function.Routine, args)
		})
	}
	if r.report.Failed() {
		return scalar.Null(function.Routine.Result)
	}
	// A body is read again for each call if that call needs a random() of its own, or its own entries in a survey.
	if body = r.report.Reuse(body); !scalar.IsVolatile(body) && !r.typer.HasIntrinsics() && !r.clock.IsSurveying() {
		r.bodies[key] = body
	}
	substitutes := slices.Clone(args)
	for i, arg := range args {
		if scalar.IsVolatile(arg) {
			r.bindings++
			substitutes[i] = &expr.Expr{Op: expr.Bound, Type: arg.Type, Index: r.bindings}
		}
	}
	result := body.Replace(func(node *expr.Expr) *expr.Expr {
		if node.Op != expr.Column {
			return nil
		}
		return r.report.Reuse(substitutes[node.Index])
	})
	for i, arg := range slices.Backward(args) {
		if substitutes[i] != arg {
			result = &expr.Expr{Op: expr.Let, Type: result.Type, Index: substitutes[i].Index, Args: []*expr.Expr{arg, result}}
		}
	}
	if !r.report.ChargeHeight(scalar.Height(result)) {
		return scalar.Null(result.Type)
	}
	return scalar.KeepingCollation(expr.NewCall(function.Name, result.Type, args...), result)
}
