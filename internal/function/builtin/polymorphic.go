package builtin

import (
	"cmp"
	"slices"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

// The polymorphic kinds, which a declaration may have in place of a real one. All the AnyElement and AnyArray arguments
// of one call are coerced to the same kind of element, like PostgreSQL's anycompatible. So are those that are declared
// as types.Enum, which is an AnyElement that has to be an enum.
const (
	AnyKind    types.Kind = 255 - iota // any type, whatever the other arguments are
	AnyElement                         // any type but an array
	AnyArray
)

func isPolymorphic(kind types.Kind) bool { return kind >= AnyArray }

// isElementwise is true of the declared kinds that stand for the common element of a call, or for its array.
func isElementwise(kind types.Kind) bool {
	return kind == AnyArray || kind == AnyElement || kind == types.Enum
}

func coercible(from, to types.Kind) bool {
	if isPolymorphic(to) {
		return from == types.Unknown || fits(from, to) || to == AnyArray && from.IsVector()
	}
	return CanCast(from.Type(), to.Type(), Implicit)
}

// fits reports whether an argument can be passed as it is.
func fits(arg, declared types.Kind) bool {
	switch declared {
	case AnyKind:
		return true
	case AnyElement:
		return !arg.IsArray()
	case AnyArray:
		return arg.IsArray()
	}
	return arg == declared || declared == types.Text && arg.IsString()
}

// commonElement finds what AnyElement means in a call, if its arguments agree on that.
func commonElement(declared []types.Kind, args []types.Type) (element types.Type, ok bool) {
	var list []types.Type
	for i, kind := range declared {
		switch {
		case kind == AnyArray && args[i].IsVector():
			list = append(list, args[i].AsArray().Element().Type())
		case isElementwise(kind):
			list = append(list, args[i].Element().Bare())
		}
	}
	common, err := CommonType("", list)
	return common, err == nil && !slices.ContainsFunc(list, func(t types.Type) bool { return !CanCast(t, common, Implicit) })
}

// arraysAgree reports whether the arguments for AnyArray are all of one kind, where they have any.
func arraysAgree(declared []types.Kind, args []types.Type) bool {
	first := types.Unknown
	for i, kind := range declared {
		if kind == AnyArray && args[i].Kind != types.Unknown {
			if first = cmp.Or(first, args[i].Kind); first != args[i].Kind {
				return false
			}
		}
	}
	return true
}

var errIndeterminate = sqlerr.New(sqlerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown").
	WithHint("Cast the argument, as in '{1,2}'::integer[].")

// isIndeterminate reports whether a call involves AnyArray, and has no argument that says of what.
func isIndeterminate(declared []types.Kind, result types.Kind, args []types.Type) bool {
	for i, kind := range declared {
		if isElementwise(kind) && args[i].Kind != types.Unknown {
			return false
		}
	}
	return result == AnyArray || slices.Contains(declared, AnyArray) || slices.Contains(declared, types.Enum)
}

// Instantiate gives the types of the arguments and of the result in a call of the overload that was
// chosen for it. A result of AnyKind has the type of the first such argument.
func Instantiate(declared []types.Kind, result types.Kind, args []types.Type) ([]types.Type, types.Type) {
	element, _ := commonElement(declared, args)
	actual := func(kind types.Kind, arg int) types.Type {
		switch {
		case kind == AnyElement || kind == types.Enum:
			return element
		case kind == AnyArray:
			return element.Array()
		case kind == types.Record && arg >= 0 && args[arg].Kind == kind:
			return args[arg]
		case kind != AnyKind:
			return kind.Type()
		case args[arg].Kind == types.Unknown:
			return types.Text.Type()
		}
		return args[arg]
	}
	list := make([]types.Type, len(declared))
	for i, kind := range declared {
		list[i] = actual(kind, i)
	}
	if result == AnyKind {
		return list, list[slices.Index(declared, AnyKind)]
	}
	return list, actual(result, -1)
}

// declaredName is the name of a declared kind in the manual.
func declaredName(kind types.Kind) string {
	switch kind {
	case AnyKind:
		return "any"
	case AnyElement:
		return "anyelement"
	case AnyArray:
		return "anyarray"
	}
	return kind.String()
}
