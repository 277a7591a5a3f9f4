package builtin

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// A set-returning function is declared by defSet, resolved like any other, and run by a Series box.

// Column is a named column of what a set-returning function gives.
type Column struct {
	Name string
	Type types.Type
}

// A generator appends to s.out up to room of the rows that a function gives for one row of its
// arguments, after the s.given that it has given already, and says how many. Fewer than room
// means that there are no more.
type generator func(s *SetCall, row, room int) (int, error)

// setSite makes the generator of one call site, as perSite makes a kernel.
type setSite func(s *SetCall) generator

func (setSite) prepare(*Call) kernel { return nil }

// defSet declares a strict, immutable function that gives rows of one column, or of types.Record.
func defSet(name string, result types.Kind, impl setSite, args ...types.Kind) function {
	return def(name, result, impl, args...)
}

// column adds a named column to the result of a set-returning function. A function of types.Record
// that has none takes them from a column definition list, and finds them in SetCall.columns.
func (f function) column(name string, kind types.Kind) function {
	f.columns = append(slices.Clip(f.columns), Column{name, kind.Type()})
	return f
}

func (f *function) returnsSet() bool {
	_, ok := f.implementation.(setSite)
	return ok
}

// ReturnsSet reports whether a name is that of set-returning functions.
func ReturnsSet(name string) bool { return Exists(name) && registry()[name][0].returnsSet() }

// SetColumns gives the columns that a resolved call of a set-returning function has names for.
func SetColumns(call *expr.Expr) []Column {
	f, err := lookup(call)
	if err != nil {
		return nil
	}
	columns, args := slices.Clone(f.columns), make([]types.Type, len(call.Args))
	for i, arg := range call.Args {
		args[i] = arg.Type
	}
	declared, _ := f.parameters(len(args))
	for i := range columns {
		_, columns[i].Type = Instantiate(declared, columns[i].Type.Kind, args)
	}
	return columns
}

// SetCall is one use of a set-returning function.
type SetCall struct {
	env     *Env
	args    []*Operand
	columns []Column
	out     []*train.Vector // one for each column
	given   int             // how many rows the present row of the arguments has given

	generator generator
	strict    bool
	asciiOnly bool // as in Call
}

// BindSet prepares a call to append to the given vectors, which go by the given names. With no
// function, it gives its one argument as one row.
func BindSet(name string, args []*Operand, names []string, out []*train.Vector, env *Env) (*SetCall, error) {
	s := &SetCall{env: env, args: args, out: out, generator: oneRow}
	if name == "" {
		return s, nil
	}
	call := expr.NewCall(name, types.Record.Type())
	for i, arg := range args {
		call.Args = append(call.Args, expr.NewColumn(i, arg.Type))
	}
	for i, v := range out {
		s.columns = append(s.columns, Column{names[i], v.Type})
	}
	f, err := lookupIn(call, env)
	if err != nil {
		return nil, err
	}
	site, ok := f.implementation.(setSite)
	if !ok {
		return nil, sqlerr.New(sqlerr.InternalError, "%s does not return a set", name)
	}
	s.strict, s.asciiOnly = !f.seesNulls, f.isASCIIOnly()
	s.generator = site(s)
	return s, nil
}

// Fill appends up to room of the rows that one row of the arguments gives, after those that it has
// given, and says how many there were before the end or an error.
func (s *SetCall) Fill(row, given, room int) (int, error) {
	if s.strict && slices.ContainsFunc(s.args, func(arg *Operand) bool { return arg.NullAt(row) }) {
		return 0, nil
	}
	s.given = given
	return s.generator(s, row, room)
}

// meter returns a Call that serves only to count work and memory, with spend and reserve.
func (s *SetCall) meter() *Call { return &Call{env: s.env, asciiOnly: s.asciiOnly} }

func oneRow(s *SetCall, row, _ int) (int, error) {
	if s.given > 0 {
		return 0, nil
	}
	s.out[0].AppendRow(s.args[0].Vector, row)
	return 1, nil
}

// allRows appends to out, which has a vector for each column, all that one row of s.args gives.
type allRows func(s *SetCall, row int, out []*train.Vector) error

// materialized makes a generator of a function that computes all its rows at once. They must be at most a few times as
// large as the arguments, unless the function reserves more memory itself.
func materialized(f allRows) setSite {
	return func(s *SetCall) generator {
		held, meter := make([]*train.Vector, len(s.out)), s.meter()
		for i, v := range s.out {
			held[i] = train.NewVector(v.Type)
		}
		return func(s *SetCall, row, room int) (int, error) {
			if s.given == 0 {
				for _, v := range held {
					v.Reset()
				}
				if err := meter.charge(workingBytes(s.args, usualExpansion)); err != nil {
					return 0, err
				}
				if err := f(s, row, held); err != nil {
					return 0, err
				}
			}
			n := min(room, held[0].Len()-s.given)
			for i, v := range held {
				s.out[i].AppendRange(v, s.given, s.given+n)
			}
			return n, nil
		}
	}
}
