package translate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/aggregate"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// aggregateSignature chooses the aggregate that a call means. If it is a user's, the call gets its fold.
func (b binder) aggregateSignature(c *call, node *pg.FuncCall, args []types.Type) (aggregate.Signature, error) {
	signature, err := aggregate.Resolve(c.name, args)
	overloads := b.routines(node.Funcname, catalog.Aggregate)
	if len(overloads) == 0 {
		return signature, err
	}
	var rival []types.Type
	if err == nil && len(node.Funcname) == 1 {
		rival = append([]types.Type{}, signature.Args...)
	}
	chosen := b.chooseRoutine(overloads, rival, make([]string, len(args)), args, node.Location)
	if chosen == nil {
		return signature, b.err
	}
	b.inBlock(chosen, node.Location, func(inside binder, block *sqlfront.CreateBlock) { c.fold, _ = inside.foldOf(block, chosen.Routine) })
	if c.routine = chosen; !b.failed() {
		b.foldExprs = append(b.foldExprs, c.fold.Step, c.fold.Final)
	}
	return aggregate.Signature{Args: parameterTypes(chosen.Routine), Result: chosen.Routine.Result}, b.err
}

// checkFoldIgnoresClock refuses a user's aggregate that reads the clock, over rows that keep coming. Its functions
// run when a result is needed, and again after a change, so they cannot have the time of each row's commit.
func (t *translator) checkFoldIgnoresClock(c *call, in relation) {
	if in.endless() && slices.ContainsFunc([]*expr.Expr{c.fold.Step, c.fold.Final}, builtin.ReadsClock) && !t.env.Eval.Format1 {
		t.fail(sqlerr.New(sqlerr.FeatureNotSupported, "aggregate %s cannot read the clock in a continuous query", c.name).At(c.location).
			WithDetail("Its functions would keep the time at which the query began.").
			WithHint("Pass the time as an argument. " + commitTimeHint))
	}
}

func parameterTypes(routine *catalog.Routine) []types.Type {
	return mapped(routine.Parameters, func(p catalog.Parameter) types.Type { return p.Type })
}

// foldOf reads the definition of an aggregate, and gives the type of its result too.
func (b binder) foldOf(block *sqlfront.CreateBlock, routine *catalog.Routine) (*graph.Fold, types.Type) {
	options := b.aggregateOptions(block)
	if b.failed() {
		return nil, types.Text.Type()
	}
	stateType, args := b.routineType(b.optionName(options["stype"])), parameterTypes(routine)
	fold := &graph.Fold{Initial: train.Null(stateType), TimeZone: b.env.Eval.Zone.Name(), Now: b.env.Eval.Now}
	if initial := options["initcond"]; initial != nil {
		fold.Initial = b.parse(optionText(initial.Arg), stateType, nowhere).Value
		fold.Initial.Type = stateType
	}
	sfunc := b.optionName(options["sfunc"])
	fold.Step, fold.Strict = b.supportFunction(sfunc, append([]types.Type{stateType}, args...))
	fold.Final = expr.NewColumn(0, stateType)
	if final := options["finalfunc"]; final != nil {
		fold.Final, _ = b.supportFunction(b.optionName(final), []types.Type{stateType})
	}
	switch {
	case fold.Step.Type.Kind != stateType.Kind:
		b.fail(sqlerr.New(sqlerr.DatatypeMismatch, "return type of transition function %s is not %s", lastOf(stringsOf(sfunc.Names)), stateType))
	case fold.Strict && fold.Initial.Null && (len(args) == 0 || !sameForm(args[0], stateType)):
		b.fail(sqlerr.New(sqlerr.InvalidFunctionDefinition,
			"must not omit initial value when transition function is strict and transition type is not compatible with input type"))
	}
	for _, e := range []*expr.Expr{fold.Step, fold.Final} {
		_, needsSession := builtin.NeedsSession(e)
		b.refuse(needsSession || isVolatile(e), "an aggregate whose functions are volatile or depend on the session", nowhere)
		if builtin.ReadsClock(e) { // it gets the time at which the query began
			b.sessionCall = "now"
		}
	}
	return fold, fold.Final.Type
}

// sameForm reports whether a value of one type is one of the other as it stands.
func sameForm(from, to types.Type) bool {
	return from.Kind == to.Kind || from.Kind == types.Varchar && to.Kind == types.Text
}

func (t *translator) aggregateOptions(block *sqlfront.CreateBlock) map[string]*pg.DefElem {
	options := map[string]*pg.DefElem{}
	for _, option := range block.Options {
		name := option.Defname
		t.refuse(!slices.Contains([]string{"sfunc", "stype", "initcond", "finalfunc"}, name), "the option "+name+" of an aggregate", option.Location)
		if options[name] != nil || option.Arg == nil {
			t.fail(sqlerr.New(sqlerr.SyntaxError, "%s requires one value", name).At(option.Location))
		}
		options[name] = option
	}
	for _, name := range []string{"stype", "sfunc"} {
		if options[name] == nil {
			t.fail(sqlerr.New(sqlerr.InvalidFunctionDefinition, "aggregate %s must be specified", name))
		}
	}
	return options
}

// optionName reads the name of a function or a type, which may be written as a string.
func (t *translator) optionName(option *pg.DefElem) *pg.TypeName {
	if name := option.Arg.GetTypeName(); name != nil {
		return name
	}
	if option.Arg.GetString_() == nil {
		t.fail(sqlerr.New(sqlerr.SyntaxError, "argument of %s must be a name", option.Defname).At(option.Location))
	}
	return &pg.TypeName{Names: []*pg.Node{pg.MakeStrNode(optionText(option.Arg))}, Location: option.Location}
}

func optionText(node *pg.Node) string {
	if n := node.GetInteger(); n != nil {
		return strconv.Itoa(int(n.Ival))
	}
	return node.GetString_().GetSval() + node.GetFloat().GetFval() + strings.Join(stringsOf(node.GetTypeName().GetNames()), ".")
}

// supportFunction applies an aggregate's function to columns of some types, which it must take as they are.
func (b binder) supportFunction(written *pg.TypeName, columns []types.Type) (call *expr.Expr, strict bool) {
	name, args := written.Names, make([]operand, len(columns))
	for i, typ := range columns {
		args[i] = unwritten(expr.NewColumn(i, typ))
	}
	var function *catalog.Relation
	if overloads := b.routines(name, catalog.Function); len(overloads) > 0 {
		overloads = mapped(overloads, withoutDefaults)
		function = b.chooseRoutine(overloads, rivalFunction(name, columns), make([]string, len(columns)), columns, nowhere)
	}
	var taken []types.Type
	if function != nil {
		function = b.env.Catalog.ByID(function.ID)
		taken = parameterTypes(function.Routine)
		call, strict = b.inline(function, b.coerceEach(args, taken), written.Location), function.Routine.Strict
	} else {
		call, taken, strict = b.builtinSupport(b.builtinName(name, nowhere), args)
	}
	if !slices.EqualFunc(columns, taken, sameForm) {
		b.fail(sqlerr.New(sqlerr.DatatypeMismatch, "function %s requires run-time type coercion", lastOf(stringsOf(name))))
	}
	return call, strict
}

// withoutDefaults is a function as an aggregate sees it, which passes every argument.
func withoutDefaults(function *catalog.Relation) *catalog.Relation {
	changed, routine := *function, *function.Routine
	changed.Routine = &routine
	routine.Parameters = mapped(routine.Parameters, func(p catalog.Parameter) catalog.Parameter { return catalog.Parameter{Type: p.Type} })
	return &changed
}

// PostgreSQL has a function behind each operator, and aggregates are where those are named.
var (
	operatorFunction = regexp.MustCompile(`^(int[248]|float[48]|numeric_|interval_|text_?)(pl|add|mi|sub|mul|div|cat|larger|smaller)$`)
	operatorWords    = map[string]string{
		"pl": "+", "add": "+", "mi": "-", "sub": "-", "mul": "*", "div": "/", "cat": "||", "larger": "greatest", "smaller": "least",
	}
)

func (t *translator) builtinSupport(name string, args []operand) (call *expr.Expr, taken []types.Type, strict bool) {
	if parts := operatorFunction.FindStringSubmatch(name); parts != nil {
		kind, _ := types.ByName(strings.TrimSuffix(parts[1], "_"))
		if _, err := builtin.Choose(name, [][]types.Kind{{kind, kind}}, typesOf(args)); !t.check(err, nowhere) {
			return null(kind.Type()), nil, false
		}
		taken = []types.Type{kind.Type(), kind.Type()}
		values := t.coerceEach(args, taken)
		call = t.function(operatorWords[parts[2]], nowhere, mapped(values, unwritten)...)
		return expr.NewCase(anyOf(mapped(values, isNull)...), null(call.Type), call), taken, true
	}
	t.refuse(builtin.ReturnsSet(name), "a set-returning function in an aggregate", nowhere)
	call = t.function(name, nowhere, args...)
	return call, mapped(call.Args, func(arg *expr.Expr) types.Type { return arg.Type }), !t.failed() && builtin.IsStrict(call)
}
