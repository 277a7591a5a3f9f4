// Package expr holds typed scalar expressions as plain data. Package translate builds them, and
// package eval compiles them.
package expr

import (
	"slices"

	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Op says what a node does.
type Op uint8

// The operations. Those from And on may leave arguments unevaluated or look at NULLs, which is why
// they are not ordinary functions.
const (
	Column     Op = iota // input column Index
	Const                // Value
	Param                // parameter Index, from 0; only in a plan that is described and never run
	Call                 // the function or operator Name whose signature has exactly the kinds of Args
	Cast                 // Args[0] as Type, written out by the user: too long a string is cut
	Assign               // Args[0] as Type, implied by its context: too long a string is an error
	And                  // any number of arguments, left to right
	Or                   // any number of arguments, left to right
	Not                  // of Args[0]
	IsNull               // of Args[0]
	IsDistinct           // of two arguments of one kind
	In                   // Args[0] among the rest, all of one kind
	Case                 // condition, result, condition, result, …, and last the ELSE
	Coalesce             // any number of arguments
	Let                  // Args[1], in which each Bound of this Index is Args[0], evaluated once
	Bound                // see Let
	Try                  // Args[0], or NULL where that fails
)

// Expr is a node of an expression. It is never changed once built, so nodes may be shared.
type Expr struct {
	Op    Op
	Type  types.Type
	Args  []*Expr
	Index int
	Name  string
	Value train.Value
	// Collation is nil where it follows from Type and Args. It is not stored, and Equal ignores it.
	Collation *Collation
}

// NewColumn refers to an input column.
func NewColumn(index int, t types.Type) *Expr { return &Expr{Op: Column, Type: t, Index: index} }

// NewConst wraps a value.
func NewConst(value train.Value) *Expr { return &Expr{Op: Const, Type: value.Type, Value: value} }

// NewCall applies a function or operator to arguments that already have its declared kinds.
func NewCall(name string, result types.Type, args ...*Expr) *Expr {
	return &Expr{Op: Call, Type: result, Name: name, Args: args}
}

// NewTest builds one of the operations that give a boolean.
func NewTest(op Op, args ...*Expr) *Expr { return &Expr{Op: op, Type: types.Bool.Type(), Args: args} }

// NewCase makes a Case with one condition. Its branches must be of one kind.
func NewCase(condition, then, otherwise *Expr) *Expr {
	return &Expr{Op: Case, Type: otherwise.Type, Args: []*Expr{condition, then, otherwise}}
}

// NewCoalesce makes a Coalesce of the type of its first argument.
func NewCoalesce(args ...*Expr) *Expr { return &Expr{Op: Coalesce, Type: args[0].Type, Args: args} }

// NewTry makes an expression that is NULL where another would fail.
func NewTry(e *Expr) *Expr { return &Expr{Op: Try, Type: e.Type, Args: []*Expr{e}} }

// Uncast gives what lies under any casts.
func (e *Expr) Uncast() *Expr {
	for e.Op == Cast || e.Op == Assign {
		e = e.Args[0]
	}
	return e
}

// Conjuncts splits a predicate at its ANDs. A nil predicate has none.
func (e *Expr) Conjuncts() []*Expr {
	if e == nil {
		return nil
	}
	if e.Op != And {
		return []*Expr{e}
	}
	var all []*Expr
	for _, arg := range e.Args {
		all = append(all, arg.Conjuncts()...)
	}
	return all
}

// Conjoin is the inverse of Conjuncts.
func Conjoin(conjuncts []*Expr) *Expr {
	switch len(conjuncts) {
	case 0:
		return nil
	case 1:
		return conjuncts[0]
	}
	return NewTest(And, conjuncts...)
}

// Equal reports whether two expressions are written the same. 1.0 and 1.00 are not.
func (e *Expr) Equal(other *Expr) bool {
	return e == other || e.Op == other.Op && e.Type == other.Type && e.Index == other.Index &&
		e.Name == other.Name && e.Value.Identical(other.Value) &&
		slices.EqualFunc(e.Args, other.Args, (*Expr).Equal)
}

// Any reports whether some node satisfies a test.
func (e *Expr) Any(test func(*Expr) bool) bool {
	return test(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Any(test) })
}

// Columns lists the input columns that an expression reads, in order and once each.
func (e *Expr) Columns() (columns []int) {
	e.EachColumn(func(column int) { columns = append(columns, column) })
	slices.Sort(columns)
	return slices.Compact(columns)
}

// EachColumn visits every reference to an input column.
func (e *Expr) EachColumn(visit func(index int)) {
	if e.Op == Column {
		visit(e.Index)
	}
	for _, arg := range e.Args {
		arg.EachColumn(visit)
	}
}

// Replace returns a copy in which each outermost node for which with returns an expression is
// replaced by that expression.
func (e *Expr) Replace(with func(*Expr) *Expr) *Expr {
	if replacement := with(e); replacement != nil {
		return replacement
	}
	if len(e.Args) == 0 {
		return e
	}
	c := *e
	c.Args = make([]*Expr, len(e.Args))
	for i, arg := range e.Args {
		c.Args[i] = arg.Replace(with)
	}
	return &c
}

// Renumber returns a copy that reads other input columns.
func (e *Expr) Renumber(to func(index int) int) *Expr {
	return e.Replace(func(node *Expr) *Expr {
		if node.Op != Column {
			return nil
		}
		return NewColumn(to(node.Index), node.Type)
	})
}
