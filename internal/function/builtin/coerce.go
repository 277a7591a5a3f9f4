package builtin

import (
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

// Coercion is the context in which a value changes type. Each allows all that those before it do.
type Coercion uint8

// The contexts.
const (
	Implicit   Coercion = iota // in any expression
	Assignment                 // on the way into a column
	Explicit                   // in a cast that is written out
)

// CanCast reports whether a context converts one type to another.
func CanCast(from, to types.Type, context Coercion) bool {
	switch {
	case from.Is(to) || from.Kind == types.Unknown:
		return true
	case from.Kind == to.Kind && from.IsNamed() && to.IsNamed():
		return false
	case from.Kind == to.Kind: // the planner converts a record field by field, but not those in an array
		return to.Kind == types.Record || from.IsLike(to)
	}
	f, err := lookupCast(from, to, false)
	return err == nil && f.coercion <= context
}

// lookupCast finds the conversion between two kinds or, if they are the same, what applies the
// modifier.
func lookupCast(from, to types.Type, explicit bool) (*function, error) {
	if from.IsArray() && to.IsArray() {
		return arrayCast(from, to, explicit)
	}
	casts := registry()[castName]
	for i := range casts {
		if casts[i].args[0] == from.Kind && casts[i].result == to.Kind {
			return &casts[i], nil
		}
	}
	if f, ok := stringCast(from.Kind, to.Kind, explicit); ok {
		return &f, nil
	}
	return nil, cannotCast(from, to)
}

func cannotCast(from, to types.Type) error {
	return sqlerr.New(sqlerr.CannotCoerce, "cannot cast type %s to %s", from.Bare(), to.Bare())
}

// CastSteps splits a Cast or Assign node into nodes that Bind takes, each to be applied to the
// result of the one before: a change of kind, and then a modifier. There are none when the values
// stay as they are.
func CastSteps(e *expr.Expr) []*expr.Expr {
	var steps []*expr.Expr
	from, to := e.Args[0], e.Type
	if from.Type.Kind == types.Unknown && !to.IsString() && to.Kind != types.Bpchar {
		return []*expr.Expr{e} // the modifier of an interval says how its literal is read
	}
	bare := to.Bare()
	if !sameValues(from.Type.Kind, to.Kind) {
		steps = append(steps, &expr.Expr{Op: e.Op, Type: bare, Args: e.Args})
	}
	if to.Mod() >= 0 && to != from.Type {
		converted := &expr.Expr{Op: e.Op, Type: bare, Args: e.Args}
		steps = append(steps, &expr.Expr{Op: e.Op, Type: to, Args: []*expr.Expr{converted}})
	}
	return steps
}

// sameValues reports whether every value of one kind is, as a vector holds it, the same value of
// another.
func sameValues(from, to types.Kind) bool {
	if from.IsArray() && to.IsArray() {
		from, to = from.Element(), to.Element()
	}
	return from == to || from.IsInteger() && to.IsInteger() && from.Size() < to.Size() ||
		from == types.Float4 && to == types.Float8 || from.IsString() && (to.IsString() && to != types.Name || to == types.Bpchar)
}
