package aggregate

import (
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/types"
)

// Signature is one overload of an aggregate function.
type Signature struct {
	Args   []types.Type // the types to which the arguments must be cast
	Result types.Type
}

// IsAggregate reports whether a name is that of an aggregate function.
func IsAggregate(name string) bool { return functions[name] != nil }

// IsOrderedSet reports whether an aggregate takes WITHIN GROUP. What that sorts is its last argument,
// and also the call's Order.
func IsOrderedSet(name string) bool { return IsAggregate(name) && functions[name][0].has(withinGroup) }

// Resolve chooses the overload of a function for arguments of the given types; count(*) has none.
func Resolve(name string, args []types.Type) (Signature, error) {
	if name == "array_agg" && len(args) == 1 && args[0].IsArray() {
		return Signature{}, array.ErrDimensions
	}
	f, err := chooseOverload(name, args)
	if err != nil {
		return Signature{}, err
	}
	actual, result := builtin.Instantiate(f.args, f.result, args)
	return Signature{actual, result}, nil
}

func chooseOverload(name string, args []types.Type) (overload, error) {
	var candidates [][]types.Kind
	for _, f := range functions[name] {
		candidates = append(candidates, f.args)
	}
	i, err := builtin.Choose(name, candidates, args)
	if err != nil {
		return overload{}, err
	}
	return functions[name][i], nil
}

// prepare finds the overload of a call, and drops from the call what cannot change its result.
func (a *arguments) prepare() (overload, error) {
	if a.Fold != nil {
		return foldOverload(*a)
	}
	if a.Merges {
		return mergingOverload(*a), nil
	}
	given := make([]types.Type, len(a.Args))
	for i := range given {
		given[i] = a.typeOf(i)
	}
	f, err := chooseOverload(a.Name, given)
	if err != nil && a.Name == "min" {
		// SQL has min for only some types, but a box uses it to choose among equal keys of any type.
		f, err = overload{[]types.Kind{builtin.AnyKind}, builtin.AnyKind, newExtreme(-1), least, ignoresOrder}, nil
	}
	if f.has(needsTime) && len(a.Order) == 0 {
		err = sqlerr.New(sqlerr.WindowingError, "%s needs a time column", a.Name)
	}
	if f.has(ignoresOrder) {
		a.Order = nil
	}
	a.Distinct = a.Distinct && !f.has(ignoresRepeats)
	return f, err
}

// sorts reports whether a call's function has to be given the rows in some order.
func (f overload) sorts(a arguments) bool {
	return (a.Distinct || len(a.Order) > 0) && !f.has(ordersItself|ignoresOrder)
}

func (f overload) accumulator(a arguments) accumulator {
	switch {
	case a.Distinct && a.Name == "count" && a.Fold == nil && a.typeOf(0).Layout() == types.Ints:
		return &distinctInts{column: a.Args[0]}
	case a.Distinct || f.sorts(a):
		return newHeldRows(a, f)
	}
	return f.start(a)
}

func (s *Set) addCall(a arguments) error {
	f, err := a.prepare()
	if err != nil {
		return err
	}
	s.include(a, f, f.accumulator(a))
	s.holdsRows = s.holdsRows || a.Distinct || f.sorts(a) || f.has(growsWithRows)
	s.resamples = s.resamples || f.has(needsTime)
	return nil
}
