package eval

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
)

// generator makes expressions so small in vocabulary that they often repeat, and often fail.
type generator struct{ *rand.Rand }

func pick[T any](g generator, options ...T) T { return options[g.IntN(len(options))] }

func (g generator) number(depth int) *expr.Expr {
	if depth == 0 {
		return pick(g, a, b, a, b, null, integer(0), integer(2))
	}
	x, y := g.number(g.IntN(depth)), g.number(depth-1)
	switch g.IntN(5) {
	case 0:
		return choice(expr.Case, g.condition(depth-1), x, g.condition(depth-1), y, g.number(0))
	case 1:
		return choice(expr.Coalesce, x, y)
	case 2:
		return convert(expr.Cast, choice(expr.Case, g.condition(depth-1), s, call("||", text(""), x)), a.Type)
	}
	return call(pick(g, "+", "/", "%", "*", "least"), x, y)
}

func (g generator) condition(depth int) *expr.Expr {
	switch kind := g.IntN(6); {
	case depth == 0 || kind == 0:
		return call(pick(g, "<", "=", ">=", "<>"), g.number(depth), g.number(0))
	case kind == 1:
		return expr.NewTest(pick(g, expr.Not, expr.IsNull), g.condition(depth-1))
	case kind == 2:
		return expr.NewTest(pick(g, expr.In, expr.IsDistinct), g.number(depth-1), g.number(depth-1))
	}
	return expr.NewTest(pick(g, expr.And, expr.Or), g.condition(depth-1), g.condition(depth-1), g.condition(0))
}

// interpret evaluates one row in the obvious way, leaving only single operations to the compiler.
func interpret(e *expr.Expr, in *train.Train, row int) (train.Value, error) {
	if e.Op == expr.Column {
		return in.Columns[e.Index].Value(row), nil
	}
	node := *e
	node.Args = nil
	for i, arg := range e.Args {
		value, err := interpret(arg, in, row)
		if e.Op == expr.Case && i%2 == 1 {
			if condition := node.Args[i-1].Value; !condition.Null && condition.Int == 1 {
				return value, err
			}
		} else if err != nil || settles(e, i, value) {
			return value, err
		}
		node.Args = append(node.Args, expr.NewConst(value))
	}
	switch e.Op {
	case expr.Coalesce:
		return train.Null(e.Type), nil
	case expr.And, expr.Or:
		if slices.ContainsFunc(node.Args, func(arg *expr.Expr) bool { return arg.Value.Null }) {
			return train.Null(e.Type), nil
		}
		return train.Bool(e.Op == expr.And), nil
	}
	return Constant(&node, &Env{})
}

func settles(e *expr.Expr, arg int, value train.Value) bool {
	return e.Op == expr.Case && arg == len(e.Args)-1 ||
		!value.Null && (e.Op == expr.Coalesce || e.Op == expr.And && value.Int == 0 || e.Op == expr.Or && value.Int == 1)
}

func TestProgramsAgreeWithRowByRowEvaluation(t *testing.T) {
	for seed := range uint64(150) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		e := pick(g, g.number, g.condition)(3)
		p := mustCompile(t, &Env{}, e)
		for _, rows := range []int{g.IntN(140), 0, g.IntN(4), 64} {
			lines := make([]string, rows)
			for row := range lines {
				lines[row] = fmt.Sprintln(pick(g, "0", "1", "-3", "null"), pick(g, "0", "2", "9223372036854775807", "null"), pick(g, "1", "x", "null"))
			}
			in := rowsOf(lines...)
			got := outcomes(p, in)
			for row, line := range lines {
				value, err := interpret(e, in, row)
				want := codec.Format(value, nil)
				if err != nil {
					want = string(sqlerr.From(err).Code)
				} else {
					checkFolded(t, e, in, row, value)
				}
				if len(got) != rows || got[row] != want {
					t.Fatalf("seed %d: %s gives %s, want %s, for %s", seed, sql(e), got[row], want, line)
				}
			}
		}
	}
}

// checkFolded folds an expression in which b is a constant.
func checkFolded(t *testing.T, e *expr.Expr, in *train.Train, row int, want train.Value) {
	t.Helper()
	if row > 2 {
		return
	}
	folded, err := Fold(e.Replace(func(node *expr.Expr) *expr.Expr {
		if node == b {
			return expr.NewConst(in.Columns[b.Index].Value(row))
		}
		return nil
	}), &Env{})
	if err != nil {
		t.Fatalf("%s does not fold: %v", sql(e), err)
	}
	if got := outcomes(mustCompile(t, &Env{}, folded), in)[row]; got != codec.Format(want, nil) {
		t.Fatalf("%s folds to %s, which gives %s", sql(e), sql(folded), got)
	}
}
