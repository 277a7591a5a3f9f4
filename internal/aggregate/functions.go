package aggregate

import (
	"slices"

	"aurora-sql/internal/builtin"
	"aurora-sql/internal/graph"
	"aurora-sql/internal/types"
)

// form is one overload of a function.
type form struct {
	args   []types.Kind
	result types.Kind // builtin.AnyKind for the type of the first argument
	start  func(arguments) accumulator
	traits
}

type traits uint8

const (
	seesNulls      traits = 1 << iota // otherwise rows with a NULL argument are left out
	nullableSecond                    // only the first argument counts for that
	ordersItself                      // it applies the call's Order, and DISTINCT changes nothing
	needsTime                         // the call's Order must be the time column
	growsWithRows
)

// arguments is a call and the types of the columns that it refers to.
type arguments struct {
	graph.AggregateCall
	input []types.Type
}

func (a arguments) typeOf(arg int) types.Type { return a.input[a.Args[arg]] }

var integers = []types.Kind{types.Int2, types.Int4, types.Int8}

type registry map[string][]form

var functions = newRegistry()

func newRegistry() registry {
	r := registry{}
	r.addCounts()
	r.addSums()
	r.addExtremes()
	r.addBits()
	r.addStatistics()
	r.addPicks()
	r["string_agg"] = []form{{
		[]types.Kind{types.Text, types.Text}, types.Text,
		func(a arguments) accumulator { return &joiner{value: a.Args[0], delimiter: a.Args[1]} },
		nullableSecond | growsWithRows,
	}}
	return r
}

// unary adds a form of one argument.
func (r registry) unary(name string, arg, result types.Kind, start func(column int) accumulator) {
	r[name] = append(r[name], form{
		args: []types.Kind{arg}, result: result,
		start: func(a arguments) accumulator { return start(a.Args[0]) },
	})
}

func folding(op intOp) func(int) accumulator {
	return func(column int) accumulator { return &intFold{column: column, op: op} }
}

func (r registry) addCounts() {
	count := func(args ...types.Kind) form {
		return form{args: args, result: types.Int8, start: func(arguments) accumulator { return &counter{} }}
	}
	r["count"] = []form{count(), count(builtin.AnyKind)}
	r["regr_count"] = []form{count(types.Float8, types.Float8)}
}

func (r registry) addSums() {
	r.unary("sum", types.Int2, types.Int8, folding(opSum))
	r.unary("sum", types.Int4, types.Int8, folding(opSum))
	r.unary("sum", types.Int8, types.Numeric, func(c int) accumulator { return &wideSum{column: c} })
	for _, kind := range integers {
		r.unary("avg", kind, types.Numeric, func(c int) accumulator { return &wideSum{column: c, average: true} })
	}
	for _, kind := range []types.Kind{types.Float4, types.Float8} {
		r.unary("sum", kind, kind, func(c int) accumulator { return &floatSum{column: c, single: kind == types.Float4} })
		r.unary("avg", kind, types.Float8, func(c int) accumulator { return &floatMoments{column: c, finish: moments.mean} })
	}
	for name, average := range map[string]bool{"sum": false, "avg": true} {
		r.unary(name, types.Numeric, types.Numeric, func(c int) accumulator { return &decimalSum{column: c, average: average} })
		r.unary(name, types.Interval, types.Interval, func(c int) accumulator { return &intervalSum{column: c, average: average} })
	}
}

func (r registry) addExtremes() {
	for _, kind := range slices.Concat(integers, []types.Kind{types.Date, types.Timestamp, types.Timestamptz}) {
		r.unary("min", kind, kind, folding(opMin))
		r.unary("max", kind, kind, folding(opMax))
	}
	for _, kind := range []types.Kind{types.Float4, types.Float8, types.Numeric, types.Interval, types.Text} {
		r.unary("min", kind, kind, func(c int) accumulator { return &extreme{newCells(kind.Type()), c, -1} })
		r.unary("max", kind, kind, func(c int) accumulator { return &extreme{newCells(kind.Type()), c, 1} })
	}
}

func (r registry) addBits() {
	for name, op := range map[string]intOp{"bool_and": opAnd, "every": opAnd, "bool_or": opOr} {
		r.unary(name, types.Bool, types.Bool, folding(op))
	}
	for name, op := range map[string]intOp{"bit_and": opAnd, "bit_or": opOr, "bit_xor": opXor} {
		for _, kind := range integers {
			r.unary(name, kind, kind, folding(op))
		}
	}
}

func (r registry) addStatistics() {
	for name, s := range map[string]spread{
		"variance": {sample: true}, "var_samp": {sample: true}, "var_pop": {},
		"stddev": {sample: true, root: true}, "stddev_samp": {sample: true, root: true}, "stddev_pop": {root: true},
	} {
		for _, kind := range slices.Concat(integers, []types.Kind{types.Numeric}) {
			r.unary(name, kind, types.Numeric, func(c int) accumulator { return &exactSpread{column: c, spread: s} })
		}
		for _, kind := range []types.Kind{types.Float4, types.Float8} {
			r.unary(name, kind, types.Float8, func(c int) accumulator { return &floatMoments{column: c, finish: s.finish} })
		}
	}
	for name, finish := range regressions {
		r[name] = []form{{
			args: []types.Kind{types.Float8, types.Float8}, result: types.Float8,
			start: func(a arguments) accumulator { return &regression{y: a.Args[0], x: a.Args[1], finish: finish} },
		}}
	}
}

func (r registry) addPicks() {
	pick := func(name string, kind types.Kind, t traits, start func(arguments) accumulator) {
		r[name] = []form{{[]types.Kind{kind}, kind, start, t}}
	}
	pick("first", builtin.AnyKind, ordersItself, func(a arguments) accumulator { return newEndmost(a, -1) })
	pick("last", builtin.AnyKind, ordersItself, func(a arguments) accumulator { return newEndmost(a, 1) })
	pick("locf", builtin.AnyKind, ordersItself|needsTime, func(a arguments) accumulator { return carried{newEndmost(a, 1)} })
	pick("interpolate", types.Float8, ordersItself|needsTime, func(a arguments) accumulator {
		return &interpolation{value: a.Args[0], time: a.Order[0].Column}
	})
	pick("single_value", builtin.AnyKind, seesNulls, func(a arguments) accumulator {
		return newOnlyValue(a.Args[0], a.typeOf(0))
	})
}
