package eval

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
)

// Constant evaluates an expression that reads no column.
func Constant(e *expr.Expr, env *Env) (train.Value, error) {
	if e.Op == expr.Const {
		return e.Value, nil
	}
	p, err := Compile([]*expr.Expr{e}, env)
	if err != nil {
		return train.Value{}, err
	}
	if len(p.inputs) > 0 {
		return train.Value{}, sqlerr.New(sqlerr.InternalError, "a constant expression reads a column")
	}
	columns, failures := p.Run(&train.Train{Len: 1})
	if len(failures) > 0 {
		return train.Value{}, failures[0].Err
	}
	return columns[0].Value(0), nil
}

// Fold replaces the immutable parts of an expression that read no column by their values, and
// drops the arguments of AND, OR, CASE, COALESCE and strict calls that constants rule out. It returns an
// error that every row would meet; one in an argument that a row may not evaluate is left for run time.
func Fold(e *expr.Expr, env *Env) (*expr.Expr, error) {
	f := folder{env: env, done: map[*expr.Expr]folded{}}
	result := f.fold(e)
	if result.err != nil {
		return nil, result.err
	}
	return result.Expr, nil
}

type folder struct {
	env  *Env
	done map[*expr.Expr]folded // so that shared nodes stay shared
}

// folded is an expression, and the error that evaluating it is sure to give.
type folded struct {
	*expr.Expr
	err error
}

func (f *folder) fold(e *expr.Expr) folded {
	if e.Op == expr.Column || e.Op == expr.Const || e.Op == expr.Param || e.Op == expr.Bound {
		return folded{Expr: e}
	}
	result, ok := f.done[e]
	if !ok {
		result = f.foldNode(e)
		f.done[e] = result
	}
	return result
}

func (f *folder) foldNode(e *expr.Expr) folded {
	args := make([]folded, len(e.Args))
	for i, arg := range e.Args {
		args[i] = f.fold(arg)
	}
	switch e.Op {
	case expr.And, expr.Or:
		return foldConnective(e, args)
	case expr.Case:
		return foldCase(e, args)
	case expr.Coalesce:
		return foldCoalesce(e, args)
	}
	e = withArgs(e, args)
	if i := slices.IndexFunc(args, func(arg folded) bool { return arg.err != nil }); i >= 0 {
		return folded{e, args[i].err}
	}
	if slices.ContainsFunc(args, folded.isNull) && e.Op != expr.Let && builtin.IsStrict(e) && !f.env.Format1 {
		return folded{Expr: expr.NewConst(train.Null(e.Type))}
	}
	varies := slices.ContainsFunc(args, func(arg folded) bool { return arg.Op != expr.Const })
	if varies || builtin.NodeVolatility(e) != builtin.Immutable {
		return folded{Expr: e}
	}
	value, err := Constant(e, f.env)
	if err != nil {
		return folded{e, err}
	}
	return folded{Expr: expr.NewConst(value)}
}

func withArgs(e *expr.Expr, args []folded) *expr.Expr {
	c := *e
	c.Args = make([]*expr.Expr, len(args))
	for i, arg := range args {
		c.Args[i] = arg.Expr
	}
	return &c
}

// remainder rebuilds a short-circuiting construct from the arguments that are left after folding. Only the first is
// sure to be evaluated, so only its error is passed on.
func remainder(e *expr.Expr, args []folded) folded {
	only := args[0]
	switch {
	case len(args) > 1:
		return folded{withArgs(e, args), only.err}
	case only.Type == e.Type:
		return only
	case only.Op == expr.Const:
		value := only.Value
		value.Type = e.Type
		return folded{Expr: expr.NewConst(value)}
	}
	return folded{&expr.Expr{Op: expr.Assign, Type: e.Type, Args: []*expr.Expr{only.Expr}}, only.err}
}

func (f folded) is(b bool) bool {
	return f.Op == expr.Const && !f.Value.Null && (f.Value.Int != 0) == b
}

func (f folded) isNull() bool { return f.Op == expr.Const && f.Value.Null }

func foldConnective(e *expr.Expr, args []folded) folded {
	decisive := e.Op == expr.Or
	args = slices.DeleteFunc(args, func(arg folded) bool { return arg.is(!decisive) })
	args = slices.CompactFunc(args, func(a, b folded) bool { return a.isNull() && b.isNull() })
	if len(args) == 0 {
		return folded{Expr: expr.NewConst(train.Bool(!decisive))}
	}
	if i := slices.IndexFunc(args, func(arg folded) bool { return arg.is(decisive) }); i >= 0 && args[0].err == nil {
		return args[i]
	}
	return remainder(e, args)
}

func foldCase(e *expr.Expr, args []folded) folded {
	var kept []folded
	for ; len(args) > 1; args = args[2:] {
		if args[0].is(true) {
			return remainder(e, append(kept, args[1]))
		}
		if args[0].Op != expr.Const {
			kept = append(kept, args[:2]...)
		}
	}
	return remainder(e, append(kept, args...))
}

func foldCoalesce(e *expr.Expr, args []folded) folded {
	args = slices.DeleteFunc(args, folded.isNull)
	if len(args) == 0 {
		return folded{Expr: expr.NewConst(train.Null(e.Type))}
	}
	if i := slices.IndexFunc(args, func(arg folded) bool { return arg.Op == expr.Const }); i >= 0 {
		args = args[:i+1]
	}
	return remainder(e, args)
}
