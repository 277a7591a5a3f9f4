package eval

import (
	"math/bits"
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// AND, OR, CASE and COALESCE evaluate their arguments in order. Each keeps the set of rows whose result is settled,
// which its later arguments skip. Their bitmaps have a word for every 64 rows of the train.

// shortCircuit is the state that those constructs have in common.
type shortCircuit struct {
	c       *compiler
	scope   *scope // for the next argument
	settled train.Bitmap
}

func (c *compiler) newShortCircuit(in *scope) *shortCircuit {
	s := &shortCircuit{c: c, scope: in}
	c.emit(func(rows int) {
		s.settled = emptied(s.settled, rows)
		s.settled.AddAll(*in.skip)
	})
	return s
}

// next compiles an argument for the rows that are not yet settled.
func (s *shortCircuit) next(e *expr.Expr) (*operand, error) {
	result, err := s.c.compile(e, s.scope)
	// The rows only get fewer, so one scope serves all the later arguments.
	if s.scope.skip != &s.settled {
		s.scope = newScope(s.scope, &s.settled)
	}
	return result, err
}

// compileConnective compiles AND, which a false argument settles, or OR, which a true one does.
func (c *compiler) compileConnective(e *expr.Expr, in *scope) (*operand, error) {
	var decisive int64
	if e.Op == expr.Or {
		decisive = 1
	}
	s, out := c.newShortCircuit(in), train.NewVector(e.Type)
	c.emit(func(int) { out.Reset() })
	var hits train.Bitmap
	for _, arg := range e.Args {
		value, err := s.next(arg)
		if err != nil {
			return nil, err
		}
		c.emit(func(rows int) {
			hits = matching(hits, value, decisive, rows)
			s.settled.AddAll(hits)
			value.AddNullsTo(&out.Nulls, rows)
		})
	}
	c.emit(func(rows int) {
		values := builtin.Resize[int64](out, rows)
		for i, word := range s.settled {
			chunk := values[64*i : min(64*i+64, rows)]
			for j := range chunk {
				chunk[j] = int64(word&1) ^ decisive ^ 1
				word >>= 1
			}
		}
		subtract(out.Nulls, s.settled)
		out.Nulls = trimmed(out.Nulls)
	})
	return &operand{Vector: out}, nil
}

// branch is a value, and the rows for which it is the result.
type branch struct {
	value *operand
	rows  train.Bitmap
}

func (c *compiler) compileCase(e *expr.Expr, in *scope) (*operand, error) {
	s := c.newShortCircuit(in)
	var branches []*branch
	args := e.Args
	for ; len(args) > 1; args = args[2:] {
		condition, err := s.next(args[0])
		if err != nil {
			return nil, err
		}
		b, others := &branch{}, new(train.Bitmap)
		c.emit(func(rows int) {
			b.rows = matching(b.rows, condition, 1, rows)
			s.settle(b)
			*others = complement(*others, b.rows, rows)
		})
		if b.value, err = c.compile(args[1], newScope(s.scope, others)); err != nil {
			return nil, err
		}
		branches = append(branches, b)
	}
	otherwise, err := s.firstNotNull(args)
	if err != nil {
		return nil, err
	}
	return c.merge(e.Type, append(branches, otherwise...)), nil
}

func (c *compiler) compileCoalesce(e *expr.Expr, in *scope) (*operand, error) {
	branches, err := c.newShortCircuit(in).firstNotNull(e.Args)
	if err != nil {
		return nil, err
	}
	return c.merge(e.Type, branches), nil
}

// firstNotNull settles each of the remaining rows with the first of some values that is not NULL.
func (s *shortCircuit) firstNotNull(args []*expr.Expr) ([]*branch, error) {
	branches := make([]*branch, len(args))
	for i, arg := range args {
		value, err := s.next(arg)
		if err != nil {
			return nil, err
		}
		b := &branch{value: value}
		s.c.emit(func(rows int) {
			b.rows = complement(b.rows, nil, rows)
			removeNulls(b.rows, value)
			s.settle(b)
		})
		branches[i] = b
	}
	return branches, nil
}

// settle gives a branch those of its rows that no earlier one has taken.
func (s *shortCircuit) settle(b *branch) {
	subtract(b.rows, s.settled)
	s.settled.AddAll(b.rows)
}

// merge gives each row the value of its branch, or NULL if it has none.
func (c *compiler) merge(t types.Type, branches []*branch) *operand {
	p, out := c.program, train.NewVector(t)
	c.emit(func(rows int) {
		out.Reset()
		out.Nulls = complement(out.Nulls, nil, rows)
		for _, b := range branches {
			removeNulls(b.rows, b.value)
			subtract(out.Nulls, b.rows)
		}
		out.Nulls = trimmed(out.Nulls)
		switch t.Layout() {
		case types.Ints:
			scatter[int64](out, branches, rows)
		case types.Floats:
			scatter[float64](out, branches, rows)
		case types.Decimals:
			scatter[decimal.Decimal](out, branches, rows)
		case types.Intervals:
			scatter[datetime.Interval](out, branches, rows)
		case types.Strings:
			p.gatherTexts(out, branches, rows, c.env)
		}
	})
	return &operand{Vector: out}
}

func scatter[T builtin.Fixed](out *train.Vector, branches []*branch, rows int) {
	to := builtin.Resize[T](out, rows)
	for _, b := range branches {
		if len(trimmed(b.rows)) == 0 {
			continue // its value may be an untyped NULL
		}
		from, mask := *builtin.Values[T](b.value.Vector), b.value.Mask()
		for row := range b.eachRow {
			to[row] = from[row&mask]
		}
	}
}

// eachRow visits the rows of a branch in order.
func (b *branch) eachRow(yield func(row int) bool) {
	for i, word := range b.rows {
		for ; word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// gatherTexts merges the branches of a string result. It computes all the offsets first, so that it can copy one branch
// at a time, whose strings tend to be alike.
func (p *Program) gatherTexts(out *train.Vector, branches []*branch, rows int, env *Env) {
	offsets := slices.Grow(out.Offsets[:0], rows+1)[:rows+1]
	clear(offsets)
	for _, b := range branches {
		from, mask := b.value.Offsets, b.value.Mask()
		for row := range b.eachRow {
			offsets[row+1] = from[row&mask+1] - from[row&mask]
		}
	}
	var size int64
	for row, length := range offsets[1:] {
		if err := builtin.CheckRoomAfter(size, int64(length)); err != nil {
			p.fail(row, err)
			out.Nulls.Add(row)
		} else {
			size += int64(length)
		}
		offsets[row+1] = uint32(size)
	}
	if more := int(size) - cap(out.Bytes); more > 0 {
		if err := env.Grow(more); err != nil {
			p.failAll(rows, nil, err)
			clear(offsets)
			size = 0
		}
	}
	out.Offsets, out.Bytes = offsets, slices.Grow(out.Bytes, int(size))[:size]
	for _, b := range branches {
		from, mask := b.value.Vector, b.value.Mask()
		for row := range b.eachRow {
			copy(out.Text(row), from.Text(row&mask))
		}
	}
}
