package routine

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/diag"
	"aurora-sql/translate/internal/resolve"
	"aurora-sql/translate/internal/syntax"
)

// SplitArguments gives the name of each argument, or "", and its value.
func SplitArguments(nodes []*pg.Node, report *diag.Reporter) (names []string, values []*pg.Node) {
	for i, node := range nodes {
		named := node.GetNamedArgExpr()
		switch {
		case named == nil && i > 0 && names[i-1] != "":
			report.Fail(sqlerr.New(sqlerr.SyntaxError, "positional argument cannot follow named argument").At(syntax.Location(node)))
		case named == nil:
		case slices.Contains(names, named.Name):
			report.Fail(sqlerr.New(sqlerr.SyntaxError, "argument name %q used more than once", named.Name).At(named.Location))
		default:
			node = named.Arg
		}
		names, values = append(names, named.GetName()), append(values, node)
	}
	return names, values
}

// MatchArguments finds the parameter for each argument, given its name or "". It reports false if an
// argument has no parameter, or if a parameter has neither an argument nor a default.
func MatchArguments(parameters []catalog.Parameter, names []string) (places []int, ok bool) {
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

// use is a call for which an overload is to be chosen.
type use struct {
	name     []*pg.Node // of the routine, as it is written
	at       int32      // where that is
	names    []string   // of the arguments; "" for a positional one
	args     []types.Type
	builtin  []types.Type // the parameters of the built-in routine that it could mean, or nil
	location int32
}

// builtinParameters gives the parameters of the built-in function that a call could mean, or nil.
func builtinParameters(name []*pg.Node, args []types.Type) []types.Type {
	signature, err := builtin.Resolve(syntax.LastWord(name), args)
	if err != nil || len(name) > 1 {
		return nil
	}
	return append([]types.Type{}, signature.Args...)
}

// choose picks among users' overloads and the built-in routine. It gives nil for the built-in one, which
// wins a tie as it does in PostgreSQL.
func (r *Inliner) choose(text resolve.Text, overloads []*catalog.Relation, call use) *catalog.Relation {
	var fitting []*catalog.Relation
	var candidates [][]types.Kind
	if call.builtin != nil {
		fitting, candidates = append(fitting, nil), append(candidates, lists.Map(call.builtin, func(t types.Type) types.Kind { return t.Kind }))
	}
	r.report.Charge(len(overloads) * (1 + len(call.args)))
	for _, overload := range overloads {
		places, ok := MatchArguments(overload.Routine.Parameters, call.names)
		kinds := lists.Map(places, func(at int) types.Kind { return overload.Routine.Parameters[at].Type.Kind })
		for i, at := range places { // the kinds do not tell one enum or record from another
			if wanted := overload.Routine.Parameters[at].Type; wanted.IsNamed() {
				ok = ok && builtin.CanCast(call.args[i], wanted, builtin.Implicit)
			}
		}
		if ok && (call.builtin == nil || !slices.Equal(kinds, candidates[0])) {
			fitting, candidates = append(fitting, overload), append(candidates, kinds)
		}
	}
	name := syntax.LastWord(call.name)
	chosen, err := builtin.Choose(name, candidates, call.args)
	if !r.report.Check(err, call.location) || fitting[chosen] == nil {
		return nil
	}
	for i, kinds := range candidates { // defaults and names can make two overloads alike
		if i != chosen && slices.Equal(kinds, candidates[chosen]) {
			r.report.Fail(sqlerr.New(sqlerr.AmbiguousFunction, "function %s is not unique", name).At(call.location).
				WithDetail("The call fits both %s and %s.", fitting[chosen].Name, fitting[i].Name))
		}
	}
	text.UseCalled(call.name, call.at, fitting[chosen])
	return fitting[chosen]
}
