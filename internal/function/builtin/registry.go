// Package builtin holds the scalar functions, operators and casts, and PostgreSQL's rules for
// choosing among them.
//
// Each file offers a plain table of functions, and registry.go joins the tables. The planner calls
// Resolve to learn which overload a call means. Package eval then calls Bind, which gives the call
// site its kernel: a loop over the rows of a train. Most kernels are a function of one row, lifted
// by one of the helpers in lift.go; the hottest are written out.
//
// An error belongs to a row. The kernel makes that row NULL, records why, and goes on.
package builtin

import (
	"cmp"
	"slices"
	"sync"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/types"
)

// Volatility says what a result depends on.
type Volatility uint8

// The volatilities, from least to most.
const (
	Immutable Volatility = iota // its arguments alone
	Stable                      // also the Env
	Volatile                    // it may differ at each call
)

// function is one overload of a function or operator, or one cast.
type function struct {
	name           string
	args           []types.Kind
	result         types.Kind
	implementation implementation
	volatility     Volatility
	coercion       Coercion // of a cast: the weakest context that applies it
	repeats        bool     // the last argument may be given any number of times, but at least once
	seesNulls      bool     // a NULL argument does not make the result NULL
	session        bool     // it uses Env.Session
	converts       bool     // its AnyElement and AnyArray arguments need only have a common type
	usesLetters    bool     // it asks which characters are letters, and so has a twin: see expr.ASCIIOnly
	columns        []Column // of a set-returning function, if they have names
}

// def declares a strict, immutable function or operator. A prefix operator has one argument.
func def(name string, result types.Kind, impl implementation, args ...types.Kind) function {
	return function{name: name, args: args, result: result, implementation: impl}
}

// castName is what casts are filed under.
const castName = "::"

// cast declares a conversion between kinds. One from a kind to itself applies the modifier of
// c.out.Type, and runs only when there is one. Casts to and from strings need no declaration.
func cast(from, to types.Kind, coercion Coercion, impl implementation) function {
	f := def(castName, to, impl, from)
	f.coercion = coercion
	return f
}

func (f function) stable() function    { f.volatility = Stable; return f }
func (f function) volatile() function  { f.volatility = Volatile; return f }
func (f function) variadic() function  { f.repeats = true; return f }
func (f function) nonStrict() function { f.seesNulls = true; return f }

// compatible marks a function whose polymorphic kinds are PostgreSQL's anycompatible, and not its anyelement.
func (f function) compatible() function { f.converts = true; return f }

// lettered marks a function that asks which characters are letters, or what their case is.
func (f function) lettered() function { f.usesLetters = true; return f }

func (f *function) isASCIIOnly() bool { return f.name != expr.PlainName(f.name) }

// inSession marks a function that uses Env.Session.
func (f function) inSession() function {
	f.session, f.volatility = true, max(f.volatility, Stable)
	return f
}

// registry has the overloads of each name.
var registry = sync.OnceValue(func() map[string][]function {
	byName := map[string][]function{}
	for _, f := range slices.Concat(
		comparisonFunctions(), logicFunctions(), numberCasts(),
		integerFunctions(), floatOperators(), floatFunctions(), numericFunctions(), histogramFunctions(), randomFunctions(),
		characterFunctions(), substringFunctions(), concatFunctions(), likeFunctions(), regexpFunctions(),
		numberTemplateFunctions(), timeFunctions(), sessionFunctions(), sequenceFunctions(), arrayFunctions(),
		seriesFunctions(), recordFunctions(), regexpListFunctions(), splitFunctions(), unicodeFunctions(), degreeFunctions(),
		arraySearchFunctions(), arrayShapeFunctions(), overlapFunctions(),
		oidFunctions(), rowIDFunctions(), catalogFunctions(), catalogSetFunctions(),
		jsonFunctions(), byteaFunctions(), paddedFunctions(), inetFunctions(), enumFunctions(),
	) {
		if byName[f.name] = append(byName[f.name], f); f.usesLetters {
			f.name = expr.ASCIIOnly(f.name)
			byName[f.name] = append(byName[f.name], f)
		}
	}
	return byName
})

// parameters gives the declared kinds for a call with so many arguments, if that number will do.
func (f *function) parameters(count int) ([]types.Kind, bool) {
	if !f.repeats || count <= len(f.args) {
		return f.args, count == len(f.args)
	}
	return slices.Concat(f.args, slices.Repeat(f.args[len(f.args)-1:], count-len(f.args))), true
}

// lookup finds the function of a node that Bind takes.
func lookup(e *expr.Expr) (*function, error) {
	if f, ok := testOf(e); ok {
		return &f, nil
	}
	if e.Op != expr.Call {
		return lookupCast(e.Args[0].Type, e.Type, e.Op == expr.Cast)
	}
	if op, all, ok := e.Quantifier(); ok {
		return quantify(op, !all, e.Args[0].Type, e.Args[1].Type)
	}
	overloads := registry()[e.Name]
	for i := range overloads {
		declared, ok := overloads[i].parameters(len(e.Args))
		if ok && slices.EqualFunc(declared, e.Args, func(kind types.Kind, arg *expr.Expr) bool { return fits(arg.Type.Kind, kind) }) {
			return &overloads[i], nil
		}
	}
	return nil, sqlerr.New(sqlerr.InternalError, "no overload of %s takes the planned arguments", e.Name)
}

// Exists reports whether some function or operator has a name.
func Exists(name string) bool { return len(registry()[name]) > 0 }

// IsVariadic reports whether a function takes any number of arguments from a place on, counted from 1.
func IsVariadic(name string, place int) bool {
	return slices.ContainsFunc(registry()[name], func(f function) bool { return f.repeats && len(f.args) == place })
}

// NodeVolatility is the volatility of what one node does, whatever its arguments.
func NodeVolatility(e *expr.Expr) Volatility {
	if e.Op != expr.Call && e.Op != expr.Cast && e.Op != expr.Assign {
		return Immutable
	}
	f, err := lookup(e)
	if err != nil {
		return Immutable
	}
	zoned := func(arg *expr.Expr) bool { return IsZoned(arg.Type) }
	if f.result == types.Text && slices.ContainsFunc(f.args, isPolymorphic) && slices.ContainsFunc(e.Args, zoned) {
		return max(f.volatility, Stable) // it may show that argument in the session's zone
	}
	return f.volatility
}

// IsZoned reports whether the text of a type's values depends on the time zone.
func IsZoned(t types.Type) bool {
	return t.Contains(func(part types.Type) bool { return part.Kind == types.Timestamptz })
}

// IsStrict reports whether a call gives NULL for any argument that is.
func IsStrict(call *expr.Expr) bool {
	f, err := lookup(call)
	return err == nil && !f.seesNulls
}

// VolatilityOf is the greatest volatility in an expression.
func VolatilityOf(e *expr.Expr) Volatility {
	greatest := Immutable
	e.Any(func(node *expr.Expr) bool {
		greatest = max(greatest, NodeVolatility(node))
		return greatest == Volatile
	})
	return greatest
}

// CommitTime names the function that gives Env.Now even where now() is the present.
const CommitTime = "commit_time"

var presentNames = []string{"now", "current_timestamp", "transaction_timestamp", "statement_timestamp", "localtimestamp", "localtime", "current_date"}

// IsNow reports whether a node is a call of now() or its like.
func IsNow(node *expr.Expr) bool {
	return node.Op == expr.Call && (slices.Contains(presentNames, node.Name) || node.Name == "age" && len(node.Args) == 1)
}

// ReadsCommitTime reports whether an expression calls commit_time().
func ReadsCommitTime(e *expr.Expr) bool {
	return e.Any(func(node *expr.Expr) bool { return node.Op == expr.Call && node.Name == CommitTime })
}

// ReadsClock reports whether an expression depends on Env.Now.
func ReadsClock(e *expr.Expr) bool { return e.Any(IsNow) || ReadsCommitTime(e) }

// NeedsSession names a function in an expression that cannot run without Env.Session.
func NeedsSession(e *expr.Expr) (name string, needs bool) { return needsSession(e, false) }

// NeedsMoreThanSequences is NeedsSession for a caller that has Env.Sequences.
func NeedsMoreThanSequences(e *expr.Expr) (name string, needs bool) { return needsSession(e, true) }

func needsSession(e *expr.Expr, hasSequences bool) (name string, needs bool) {
	needs = e.Any(func(node *expr.Expr) bool {
		if node.Op != expr.Call && node.Op != expr.Cast && node.Op != expr.Assign || hasSequences && UsesSequence(node) {
			return false
		}
		f, err := lookup(node)
		if err == nil && f.session {
			name = cmp.Or(node.Name, node.Type.ShortName())
		}
		return name != ""
	})
	return name, needs
}
