package eval

import (
	"encoding/binary"
	"slices"
	"strconv"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// maxNodes bounds a program, which shared nodes in different branches could make far larger than
// the text that it came from.
const maxNodes = 1 << 18

type compiler struct {
	env           *Env
	program       *Program
	root          *scope
	nodes         int
	sequenceCalls int

	// Expressions that always have the same value have the same number.
	numbers map[*expr.Expr]int
	byKey   map[nodeKey]int
}

// scope is a set of rows for which expressions are computed. A result from one scope can be reused in the scopes inside
// it, whose rows are a subset.
type scope struct {
	outer    *scope
	skip     *train.Bitmap // the rows that are outside it, at the time when its steps run
	computed map[int]*operand
}

func newScope(outer *scope, skip *train.Bitmap) *scope {
	return &scope{outer: outer, skip: skip, computed: map[int]*operand{}}
}

// nodeKey identifies a node for value numbering, which finds common subexpressions. It has numbers in place of the
// node's arguments.
type nodeKey struct {
	op       expr.Op
	typ      types.Type
	index    int
	name     string
	value    train.Value
	args     string
	identity *expr.Expr // of a node that equals only itself
}

func newCompiler(env *Env) *compiler {
	return &compiler{
		env: env, program: &Program{}, root: newScope(nil, new(train.Bitmap)),
		numbers: map[*expr.Expr]int{}, byKey: map[nodeKey]int{},
	}
}

func (c *compiler) number(e *expr.Expr) int {
	if number, ok := c.numbers[e]; ok {
		return number
	}
	var args []byte
	for _, arg := range e.Args {
		args = binary.AppendUvarint(args, uint64(c.number(arg)))
	}
	s := nodeKey{op: e.Op, typ: e.Type, index: e.Index, name: e.Name, value: e.Value, args: string(args)}
	if e.Op == expr.Const && e.Type.Layout() == types.Floats {
		s.name = strconv.FormatFloat(e.Value.Float, 'x', -1, 64) // as a key, -0 would equal 0
	}
	if builtin.NodeVolatility(e) == builtin.Volatile {
		s.identity = e
	}
	number, ok := c.byKey[s]
	if !ok {
		number = len(c.byKey)
		c.byKey[s] = number
	}
	c.numbers[e] = number
	return number
}

func (c *compiler) emit(s step) { c.program.steps = append(c.program.steps, s) }

// compile emits the steps that compute an expression for the rows of a scope. The operand's other rows are undefined.
func (c *compiler) compile(e *expr.Expr, in *scope) (*operand, error) {
	number := c.number(e)
	for s := in; s != nil; s = s.outer {
		if result, ok := s.computed[number]; ok {
			return result, nil
		}
	}
	if e.Op == expr.Const {
		in = c.root
	} else if c.nodes++; c.nodes > maxNodes {
		return nil, sqlerr.New(sqlerr.StatementTooComplex, "expression is too complex")
	}
	result, err := c.compileNode(e, in)
	in.computed[number] = result
	return result, err
}

func (c *compiler) compileNode(e *expr.Expr, in *scope) (*operand, error) {
	switch e.Op {
	case expr.Column:
		column := &operand{Vector: train.NewVector(e.Type)}
		c.program.inputs = append(c.program.inputs, input{e.Index, column})
		return column, nil
	case expr.Const:
		return constant(e.Type, e.Value), nil
	case expr.Param:
		return nil, sqlerr.New(sqlerr.UndefinedParameter, "there is no parameter $%d", e.Index+1)
	case expr.Let:
		value, err := c.compile(e.Args[0], in)
		if err != nil {
			return nil, err
		}
		inside := newScope(in, in.skip)
		inside.computed[c.number(&expr.Expr{Op: expr.Bound, Type: e.Args[0].Type, Index: e.Index})] = value
		return c.compile(e.Args[1], inside)
	case expr.And, expr.Or:
		return c.compileConnective(e, in)
	case expr.Case:
		return c.compileCase(e, in)
	case expr.Coalesce:
		return c.compileCoalesce(e, in)
	case expr.Try:
		return c.compileTry(e, in)
	}
	args := make([]*operand, len(e.Args))
	for i, arg := range e.Args {
		var err error
		if args[i], err = c.compile(arg, in); err != nil {
			return nil, err
		}
	}
	if e.Op == expr.Cast || e.Op == expr.Assign {
		return c.compileCast(e, args[0], in)
	}
	return c.call(e, args, in)
}

func constant(t types.Type, value train.Value) *operand {
	vector := train.NewVector(t)
	vector.AppendValue(value)
	return &operand{Vector: vector, Constant: true, Known: true}
}

func (c *compiler) compileCast(e *expr.Expr, value *operand, in *scope) (*operand, error) {
	for _, conversion := range builtin.CastSteps(e) {
		var err error
		if value, err = c.call(conversion, []*operand{value}, in); err != nil {
			return nil, err
		}
	}
	return c.relabel(value, e.Type), nil
}

// relabel gives an operand another type of the same layout, without copying its rows.
func (c *compiler) relabel(from *operand, t types.Type) *operand {
	if from.Type == t {
		return from
	}
	if from.Known {
		return constant(t, from.Value(0))
	}
	view := train.NewVector(t)
	c.emit(func(int) {
		*view = *from.Vector
		view.Type = t
	})
	return &operand{Vector: view, Constant: from.Constant}
}

// call runs a kernel as seldom as its arguments allow: once at compile time, once for each train, or for each row.
func (c *compiler) call(e *expr.Expr, args []*operand, in *scope) (*operand, error) {
	call, err := builtin.Bind(e, args, c.env)
	if err != nil {
		return nil, err
	}
	volatility := builtin.NodeVolatility(e)
	if volatility == builtin.Volatile && builtin.UsesSequence(e) {
		c.sequenceCalls++
	}
	result := &operand{Vector: call.Result(), Constant: volatility != builtin.Volatile, Known: volatility == builtin.Immutable}
	for _, arg := range args {
		result.Constant, result.Known = result.Constant && arg.Constant, result.Known && arg.Known
	}
	result.Known = result.Known && len(call.Run(1, nil)) == 0
	p, skip := c.program, in.skip
	switch {
	case result.Known:
	case result.Constant:
		c.emit(func(rows int) {
			if failures := call.Run(1, nil); len(failures) > 0 {
				p.failAll(rows, *skip, failures[0].Err)
			}
		})
	default:
		c.emit(func(rows int) {
			for _, failure := range call.Run(rows, *skip) {
				p.fail(failure.Row, failure.Err)
			}
		})
	}
	return result, nil
}

// asColumn expands a constant operand to one row for each row of the train, as a result must have.
func (c *compiler) asColumn(o *operand, t types.Type) *operand {
	if o = c.relabel(o, t); !o.Constant {
		return o
	}
	p, env, column := c.program, c.env, train.NewVector(t)
	repeated := train.NewVector(t) // grows to the longest train; column is its first rows
	var firstRow []int32           // all zeros
	c.emit(func(rows int) {
		if !o.Known {
			repeated.Reset()
		}
		if missing := rows - repeated.Len(); missing > 0 {
			size := len(o.Bytes) * rows
			err := builtin.CheckRoom(nil, int64(size))
			if more := size - cap(repeated.Bytes); err == nil && more > train.TargetBytes {
				err = env.Grow(more)
			}
			if err != nil {
				p.failAll(rows, nil, err)
				shareValues(column, train.NewVector(t))
				for range rows {
					column.AppendNull()
				}
				return
			}
			firstRow = slices.Grow(firstRow, missing)
			repeated.AppendRows(o.Vector, firstRow[:missing])
		}
		shareValues(column, repeated)
		column.Truncate(rows)
	})
	return &operand{Vector: column}
}
