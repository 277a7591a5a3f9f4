package aggregate

import (
	"slices"

	"aurora-sql/internal/builtin"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/types"
)

// Signature is one form of an aggregate function.
type Signature struct {
	Args   []types.Kind // the kinds to which the arguments must be cast
	Result types.Type
}

// IsAggregate reports whether a name is that of an aggregate function.
func IsAggregate(name string) bool { return functions[name] != nil }

// Resolve chooses the form of a function for arguments of the given types; count(*) has none.
func Resolve(name string, args []types.Type) (Signature, error) {
	f, err := chooseForm(name, args)
	if err != nil {
		return Signature{}, err
	}
	signature := Signature{Args: slices.Clone(f.args), Result: f.result.Type()}
	if slices.Contains(f.args, builtin.AnyKind) {
		given := args[0]
		if given.Kind == types.Unknown {
			given = types.Text.Type()
		}
		signature.Args[0] = given.Kind
		if f.result == builtin.AnyKind {
			signature.Result = given
		}
	}
	return signature, nil
}

func chooseForm(name string, args []types.Type) (form, error) {
	var candidates [][]types.Kind
	for _, f := range functions[name] {
		candidates = append(candidates, f.args)
	}
	i, err := builtin.Choose(name, candidates, args)
	if err != nil {
		return form{}, err
	}
	return functions[name][i], nil
}

func (s *Set) addCall(a arguments) error {
	given := make([]types.Type, len(a.Args))
	for i := range given {
		given[i] = a.typeOf(i)
	}
	f, err := chooseForm(a.Name, given)
	if err != nil {
		return err
	}
	if f.traits&needsTime != 0 && len(a.Order) == 0 {
		return sqlerr.New(sqlerr.WindowingError, "%s needs a time column", a.Name)
	}
	c := call{filter: a.Filter, strict: a.Args}
	if f.traits&seesNulls != 0 {
		c.strict = nil
	} else if f.traits&nullableSecond != 0 {
		c.strict = a.Args[:1]
	}
	holds := (a.Distinct || len(a.Order) > 0) && f.traits&ordersItself == 0
	if !holds {
		c.accumulator = f.start(a)
	} else if c.accumulator, err = newHeldRows(a); err != nil {
		return err
	}
	s.calls = append(s.calls, c)
	s.holdsRows = s.holdsRows || holds || f.traits&growsWithRows != 0
	s.resamples = s.resamples || f.traits&needsTime != 0
	return nil
}
