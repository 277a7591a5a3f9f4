package builtin

import (
	"slices"
	"strings"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

// Signature is the overload that a call means. Its arguments are to be coerced to Args, of which
// there is one for each argument given, and none of which is Unknown.
type Signature struct {
	Name   string
	Args   []types.Type
	Result types.Type
	// UsesLetters says that the collation of the arguments may call for its twin: see expr.ASCIIOnly.
	UsesLetters bool
}

// Resolve chooses the function that a call means. It knows GREATEST and LEAST as functions.
func Resolve(name string, args []types.Type) (Signature, error) {
	if name == "greatest" || name == "least" {
		common, err := CommonType(strings.ToUpper(name), args)
		if err != nil {
			return Signature{}, err
		}
		return Signature{Name: name, Args: slices.Repeat([]types.Type{common}, len(args)), Result: common}, nil
	}
	overloads, candidates := candidatesFor(name, args)
	chosen, err := Choose(name, candidates, args)
	if err != nil {
		return Signature{}, err
	}
	if name == Unnest && args[0].Kind == types.Unknown { // PostgreSQL has others, for types that are absent here
		return Signature{}, sqlerr.New(sqlerr.AmbiguousFunction, "function unnest(unknown) is not unique").
			WithHint("Cast the argument to an array type, as in $1::bigint[].")
	}
	return overloads[chosen].signature(candidates[chosen], args)
}

// ResolveOperator chooses the operator that has the given operands: two, or one if it is a prefix.
func ResolveOperator(op string, args []types.Type) (Signature, error) {
	overloads, candidates := candidatesFor(op, args)
	kinds := kindsOf(args)
	if len(kinds) == 2 && (kinds[0] == types.Unknown) != (kinds[1] == types.Unknown) {
		known := max(kinds[0], kinds[1])
		if i := indexOf(candidates, []types.Kind{known, known}); i >= 0 {
			return overloads[i].signature(candidates[i], args)
		}
	}
	best := bestCandidates(candidates, args)
	if len(best) == 1 {
		return overloads[best[0]].signature(candidates[best[0]], args)
	}
	call := op + " " + args[len(args)-1].Bare().String()
	hint := "No operator matches the given name and argument type. You might need to add an explicit type cast."
	if len(kinds) == 2 {
		call = args[0].Bare().String() + " " + call
		hint = "No operator matches the given name and argument types. You might need to add explicit type casts."
	}
	if len(best) == 0 {
		return Signature{}, sqlerr.New(sqlerr.UndefinedFunction, "operator does not exist: %s", call).WithHint("%s", hint)
	}
	return Signature{}, sqlerr.New(sqlerr.AmbiguousFunction, "operator is not unique: %s", call).
		WithHint("Could not choose a best candidate operator. You might need to add explicit type casts.")
}

// Choose gives the index of the overload that a call of a function means. Each candidate is a list of declared kinds,
// among which may be polymorphic ones such as AnyKind.
func Choose(name string, candidates [][]types.Kind, args []types.Type) (int, error) {
	best := bestCandidates(candidates, args)
	if len(best) == 1 {
		return best[0], nil
	}
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = arg.Bare().String()
	}
	call := name + "(" + strings.Join(names, ", ") + ")"
	if len(best) == 0 {
		return 0, sqlerr.New(sqlerr.UndefinedFunction, "function %s does not exist", call).
			WithHint("No function matches the given name and argument types. You might need to add explicit type casts.")
	}
	return 0, sqlerr.New(sqlerr.AmbiguousFunction, "function %s is not unique", call).
		WithHint("Could not choose a best candidate function. You might need to add explicit type casts.")
}

// unresolvable are the functions whose arguments only the planner can get right.
var unresolvable = []string{expr.RowName, expr.FieldName, expr.PopulateName, expr.PopulateRowName, expr.PopulateRowsName}

func candidatesFor(name string, args []types.Type) (overloads []function, candidates [][]types.Kind) {
	if name == castName || slices.Contains(unresolvable, name) {
		return nil, nil
	}
	all := registry()[name]
	overloads, candidates = slices.Grow(overloads, len(all)), slices.Grow(candidates, len(all))
	for _, f := range all {
		if declared, ok := f.parameters(len(args)); ok && (f.converts || arraysAgree(declared, args)) {
			overloads, candidates = append(overloads, f), append(candidates, declared)
		}
	}
	return overloads, candidates
}

func (f *function) signature(declared []types.Kind, args []types.Type) (Signature, error) {
	actual, result := Instantiate(declared, f.result, args)
	if !f.converts && isIndeterminate(declared, f.result, args) {
		return Signature{}, errIndeterminate
	}
	if comparisonOperators[f.name] != 0 && declared[0] == types.Record {
		common, err := comparedRecords(args[0], args[1])
		return Signature{Name: f.name, Args: []types.Type{common, common}, Result: result}, err
	}
	return Signature{f.name, actual, result, f.usesLetters}, nil
}

func kindsOf(list []types.Type) []types.Kind {
	kinds := make([]types.Kind, len(list))
	for i, t := range list {
		kinds[i] = t.Kind
	}
	return kinds
}

func indexOf(candidates [][]types.Kind, kinds []types.Kind) int {
	return slices.IndexFunc(candidates, func(declared []types.Kind) bool { return slices.Equal(declared, kinds) })
}

// CommonType is the type to which the branches of a construct, such as CASE or UNION, are brought.
func CommonType(context string, list []types.Type) (types.Type, error) {
	var common types.Type
	for _, t := range list {
		switch {
		case t.Kind == types.Unknown || t.Is(common):
		case common.Kind == types.Unknown:
			common = t
		case categoryOf(t.Kind) != categoryOf(common.Kind):
			return types.Type{}, errUnmatched(context, common, t)
		case t.Kind == types.Record:
			var err error
			if common, err = commonRecord(context, common, t); err != nil {
				return common, err
			}
		case !preferred(common.Kind) && coercible(common.Kind, t.Kind) && !coercible(t.Kind, common.Kind):
			common = t
		}
	}
	if common.Kind == types.Unknown {
		return types.Text.Type(), nil
	}
	if !slices.ContainsFunc(list, func(t types.Type) bool { return t != list[0] }) {
		return list[0], nil // with its modifier
	}
	return common.Bare(), nil
}

func errUnmatched(context string, a, b types.Type) error {
	return sqlerr.New(sqlerr.DatatypeMismatch, "%s types %s and %s cannot be matched", context, a.Bare(), b.Bare())
}
