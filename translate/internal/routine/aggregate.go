package routine

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/internal/bind"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/scalar"
	"aurora-sql/translate/internal/syntax"
)

// Aggregate is the aggregate that a call means.
type Aggregate struct {
	aggregate.Signature
	// Routine and Fold are nil for a built-in aggregate.
	Routine *catalog.Relation
	Fold    *graph.Fold
}

// ResolveAggregate chooses between the built-in aggregate of a call's name and those of users. It fails if none fits.
func (r *Inliner) ResolveAggregate(b bind.Binder, call *pg.FuncCall, args []types.Type) (_ Aggregate, ok bool) {
	signature, err := aggregate.Resolve(syntax.LastWord(call.Funcname), args)
	overloads := b.Text().Routines(call.Funcname, catalog.Aggregate)
	if len(overloads) == 0 {
		return Aggregate{Signature: signature}, r.report.Check(err, call.Location)
	}
	use := use{name: call.Funcname, at: call.Location, names: make([]string, len(args)), args: args, location: call.Location}
	if err == nil && len(call.Funcname) == 1 {
		use.builtin = append([]types.Type{}, signature.Args...)
	}
	chosen := Aggregate{Signature: signature, Routine: r.choose(b.Text(), overloads, use)}
	if chosen.Routine == nil {
		return chosen, !r.report.Failed()
	}
	routine := chosen.Routine.Routine
	chosen.Signature = aggregate.Signature{Args: parameterTypes(routine), Result: routine.Result}
	r.inDefinition(b, chosen.Routine, call.Location, func(inside bind.Binder, block *sqlfront.CreateBlock) {
		chosen.Fold, _ = r.fold(inside, block, routine)
	})
	if r.report.Failed() {
		return chosen, false
	}
	r.clock.NoteIndirect(chosen.Fold.Step, chosen.Fold.Final)
	return chosen, true
}

func parameterTypes(routine *catalog.Routine) []types.Type {
	return lists.Map(routine.Parameters, func(p catalog.Parameter) types.Type { return p.Type })
}

// fold reads the definition of an aggregate, and also gives the type of its result.
func (r *Inliner) fold(b bind.Binder, block *sqlfront.CreateBlock, routine *catalog.Routine) (*graph.Fold, types.Type) {
	options := r.aggregateOptions(block)
	if r.report.Failed() {
		return nil, types.Text.Type()
	}
	stateType, args := r.valueType(b.Text(), r.optionName(options["stype"])), parameterTypes(routine)
	fold := &graph.Fold{Initial: train.Null(stateType), TimeZone: r.typer.Env().Zone.Name(), Now: r.typer.Env().Now}
	if initial := options["initcond"]; initial != nil {
		fold.Initial = r.typer.Parse(optionText(initial.Arg), stateType, diag.Nowhere).Value
		fold.Initial.Type = stateType
	}
	sfunc := r.optionName(options["sfunc"])
	fold.Step, fold.Strict = r.supportFunction(b, sfunc, append([]types.Type{stateType}, args...))
	fold.Final = expr.NewColumn(0, stateType)
	if final := options["finalfunc"]; final != nil {
		fold.Final, _ = r.supportFunction(b, r.optionName(final), []types.Type{stateType})
	}
	switch {
	case fold.Step.Type.Kind != stateType.Kind:
		r.report.Fail(sqlerr.New(sqlerr.DatatypeMismatch, "return type of transition function %s is not %s", syntax.LastWord(sfunc.Names), stateType))
	case fold.Strict && fold.Initial.Null && (len(args) == 0 || !isBinaryCoercible(args[0], stateType)):
		r.report.Fail(sqlerr.New(sqlerr.InvalidFunctionDefinition,
			"must not omit initial value when transition function is strict and transition type is not compatible with input type"))
	}
	for _, e := range []*expr.Expr{fold.Step, fold.Final} {
		_, needsSession := builtin.NeedsSession(e)
		r.report.Refuse(needsSession || scalar.IsVolatile(e), "an aggregate whose functions are volatile or depend on the session", diag.Nowhere)
		if builtin.ReadsClock(e) { // it gets the time at which the query began
			r.typer.NoteSessionCall("now")
		}
	}
	return fold, fold.Final.Type
}

// isBinaryCoercible reports whether a value of one type is a value of the other without conversion.
func isBinaryCoercible(from, to types.Type) bool {
	return from.Kind == to.Kind || from.Kind == types.Varchar && to.Kind == types.Text
}

func (r *Inliner) aggregateOptions(block *sqlfront.CreateBlock) map[string]*pg.DefElem {
	options := map[string]*pg.DefElem{}
	for _, option := range block.Options {
		name := option.Defname
		r.report.Refuse(!slices.Contains([]string{"sfunc", "stype", "initcond", "finalfunc"}, name), "the option "+name+" of an aggregate", option.Location)
		if options[name] != nil || option.Arg == nil {
			r.report.Fail(sqlerr.New(sqlerr.SyntaxError, "%s requires one value", name).At(option.Location))
		}
		options[name] = option
	}
	for _, name := range []string{"stype", "sfunc"} {
		if options[name] == nil {
			r.report.Fail(sqlerr.New(sqlerr.InvalidFunctionDefinition, "aggregate %s must be specified", name))
		}
	}
	return options
}

// optionName reads the name of a function or a type, which may be written as a string.
func (r *Inliner) optionName(option *pg.DefElem) *pg.TypeName {
	if name := option.Arg.GetTypeName(); name != nil {
		return name
	}
	if option.Arg.GetString_() == nil {
		r.report.Fail(sqlerr.New(sqlerr.SyntaxError, "argument of %s must be a name", option.Defname).At(option.Location))
	}
	return &pg.TypeName{Names: []*pg.Node{pg.MakeStrNode(optionText(option.Arg))}, Location: option.Location}
}

func optionText(node *pg.Node) string {
	if n := node.GetInteger(); n != nil {
		return strconv.Itoa(int(n.Ival))
	}
	return node.GetString_().GetSval() + node.GetFloat().GetFval() + strings.Join(syntax.Words(node.GetTypeName().GetNames()), ".")
}
