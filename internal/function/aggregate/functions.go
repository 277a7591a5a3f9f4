package aggregate

import (
	"slices"

	"aurora-sql/graph"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// overload is one overload of an aggregate function.
type overload struct {
	args   []types.Kind
	result types.Kind // may be polymorphic: see builtin.Instantiate
	start  func(arguments) accumulator
	// reverse starts a state from which rows can be retracted. Without it, a mergeTree is that state.
	reverse func(arguments) callState
	traits
}

func (f overload) has(some traits) bool { return f.traits&some != 0 }

// strict picks the arguments that must not be NULL.
func (f overload) strict(args []int) []int {
	switch {
	case f.has(seesNulls):
		return nil
	case f.has(nullableSecond):
		return args[:1]
	case f.has(withinGroup):
		return args[len(args)-1:]
	}
	return args
}

type traits uint8

const (
	seesNulls      traits = 1 << iota // otherwise rows with a NULL argument are left out
	nullableSecond                    // only the first argument counts for that
	ordersItself                      // it applies the call's Order
	ignoresOrder                      // so the call's Order is dropped
	ignoresRepeats                    // so DISTINCT is dropped
	needsTime                         // the call's Order must be the time column
	growsWithRows
	withinGroup // it is an ordered-set aggregate
)

// arguments is a call and the types of the columns that it refers to.
type arguments struct {
	graph.AggregateCall
	input []types.Type
}

func (a arguments) typeOf(arg int) types.Type { return a.input[a.Args[arg]] }

// narrow rewrites a call to read a compact row: first the leading columns, then only those that the call reads, with
// its sort keys first. sources has the input column of each one after the leading ones.
func (a arguments) narrow(leading ...types.Type) (narrowed arguments, sources []int) {
	narrowed = arguments{a.AggregateCall, leading}
	place := func(source int) int {
		if !slices.Contains(sources, source) {
			sources, narrowed.input = append(sources, source), append(narrowed.input, a.input[source])
		}
		return len(leading) + slices.Index(sources, source)
	}
	narrowed.Order, narrowed.Args = slices.Clone(a.Order), slices.Clone(a.Args)
	for i, key := range a.Order {
		narrowed.Order[i].Column = place(key.Column)
	}
	for i, arg := range a.Args {
		narrowed.Args[i] = place(arg)
	}
	return narrowed, sources
}

func upTo(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

var integers = []types.Kind{types.Int2, types.Int4, types.Int8}

type registry map[string][]overload

var functions = newRegistry()

func newRegistry() registry {
	r := registry{}
	r.addCounts()
	r.addSums()
	r.addExtremes()
	r.addBits()
	r.addStatistics()
	r.addPicks()
	r.addLists()
	r.addJSON()
	r.addOrderedSets()
	r.addSketches()
	return r
}

// unary adds an overload of one argument, and returns it so that the caller can set its traits.
func (r registry) unary(name string, arg, result types.Kind, start func(column int) accumulator) *overload {
	r[name] = append(r[name], overload{
		args: []types.Kind{arg}, result: result,
		start: func(a arguments) accumulator { return start(a.Args[0]) },
	})
	return &r[name][len(r[name])-1]
}

func (f *overload) with(t traits, reverse func(arguments) callState) {
	f.traits, f.reverse = t, reverse
}

func folding(op intOp) func(int) accumulator {
	return func(column int) accumulator { return &intFold{column: column, op: op} }
}

func (r registry) addCounts() {
	count := func(args ...types.Kind) overload {
		return overload{
			args, types.Int8, func(arguments) accumulator { return &counter{} },
			func(arguments) callState { return &retractableCounter{} }, ignoresOrder,
		}
	}
	r["count"] = []overload{count(), count(builtin.AnyKind)}
	r["regr_count"] = []overload{count(types.Float8, types.Float8)}
}

func (r registry) addSums() {
	for name, average := range map[string]bool{"sum": false, "avg": true} {
		for _, kind := range integers {
			result, start := types.Numeric, func(c int) accumulator { return &wideSum{column: c, average: average} }
			if !average && kind != types.Int8 {
				result, start = types.Int8, folding(opSum)
			}
			r.unary(name, kind, result, start).with(ignoresOrder, func(a arguments) callState {
				return &retractableIntSum{wideSum{column: a.Args[0], average: average}}
			})
		}
		r.unary(name, types.Numeric, types.Numeric, func(c int) accumulator { return &decimalSum{column: c, average: average} }).
			with(ignoresOrder, func(a arguments) callState {
				return &retractableDecimals{column: a.Args[0], finish: func(s squaresState, out *train.Vector) error {
					return s.sum.appendTo(out, s.count, average)
				}}
			})
		r.unary(name, types.Interval, types.Interval, func(c int) accumulator { return &intervalSum{column: c, average: average} }).
			with(ignoresOrder, func(a arguments) callState { return &retractableIntervalSum{column: a.Args[0], average: average} })
	}
	for _, kind := range []types.Kind{types.Float4, types.Float8} {
		r.unary("sum", kind, kind, func(c int) accumulator { return &floatSum{column: c, single: kind == types.Float4} })
		r.unary("avg", kind, types.Float8, func(c int) accumulator { return &floatMoments{column: c, finish: moments.mean} })
	}
}

func least(a arguments) callState    { return &treeExtreme{newTree(a), left} }
func greatest(a arguments) callState { return &treeExtreme{newTree(a), right} }

func newExtreme(sign int) func(arguments) accumulator {
	return func(a arguments) accumulator {
		e := extreme{newCells(a.typeOf(0)), a.Args[0], sign}
		if e.layout == types.Floats {
			return &floatExtreme{e}
		}
		return &e
	}
}

func (r registry) addExtremes() {
	for _, kind := range slices.Concat(integers, []types.Kind{types.OID, types.TID, types.Date, types.Time, types.Timestamp, types.Timestamptz}) {
		r.unary("min", kind, kind, folding(opMin)).with(ignoresOrder|ignoresRepeats, least)
		r.unary("max", kind, kind, folding(opMax)).with(ignoresOrder|ignoresRepeats, greatest)
	}
	for _, kind := range []types.Kind{types.Float4, types.Float8, types.Numeric, types.Interval, types.Text, types.Bpchar, types.Inet, types.Enum, builtin.AnyArray} {
		r["min"] = append(r["min"], overload{[]types.Kind{kind}, kind, newExtreme(-1), least, ignoresOrder})
		r["max"] = append(r["max"], overload{[]types.Kind{kind}, kind, newExtreme(1), greatest, ignoresOrder})
	}
}

func (r registry) addBits() {
	r.unary("bool_and", types.Bool, types.Bool, folding(opAnd)).with(ignoresOrder|ignoresRepeats, least)
	r.unary("bool_or", types.Bool, types.Bool, folding(opOr)).with(ignoresOrder|ignoresRepeats, greatest)
	r["every"] = r["bool_and"]
	for name, op := range map[string]intOp{"bit_and": opAnd, "bit_or": opOr, "bit_xor": opXor} {
		for _, kind := range integers {
			r.unary(name, kind, kind, folding(op)).with(ignoresOrder, nil)
		}
	}
}

var varianceKinds = map[string]varianceKind{
	"variance": {sample: true}, "var_samp": {sample: true}, "var_pop": {},
	"stddev": {sample: true, root: true}, "stddev_samp": {sample: true, root: true}, "stddev_pop": {root: true},
}

func (r registry) addStatistics() {
	for name, s := range varianceKinds {
		for _, kind := range slices.Concat(integers, []types.Kind{types.Numeric}) {
			r.unary(name, kind, types.Numeric, func(c int) accumulator { return &exactVariance{column: c, varianceKind: s} }).
				with(ignoresOrder, func(a arguments) callState {
					return &retractableDecimals{column: a.Args[0], squared: true, finish: s.appendExact}
				})
		}
		for _, kind := range []types.Kind{types.Float4, types.Float8} {
			r.unary(name, kind, types.Float8, func(c int) accumulator { return &floatMoments{column: c, finish: s.finish} })
		}
	}
	for name, finish := range regressions {
		r[name] = []overload{{
			args: []types.Kind{types.Float8, types.Float8}, result: types.Float8,
			start: func(a arguments) accumulator { return &regression{y: a.Args[0], x: a.Args[1], finish: finish} },
		}}
	}
}

func (r registry) addPicks() {
	const picks = ordersItself | ignoresRepeats
	pick := func(name string, kind types.Kind, t traits, start func(arguments) accumulator, reverse func(arguments) callState) {
		r[name] = []overload{{[]types.Kind{kind}, kind, start, reverse, t}}
	}
	for name, sign := range map[string]int{"first": -1, "last": 1} {
		pick(name, builtin.AnyKind, picks, func(a arguments) accumulator { return newFirstLast(a, sign) },
			func(a arguments) callState { return newTreeFirstLast(a, sign) })
	}
	pick("locf", builtin.AnyKind, picks|needsTime, func(a arguments) accumulator { return locf{newFirstLast(a, 1)} }, nil)
	pick("interpolate", types.Float8, picks|needsTime, func(a arguments) accumulator {
		return &interpolation{value: a.Args[0], time: a.Order[0].Column}
	}, nil)
}

func (r registry) addLists() {
	list := func(args []types.Kind, result types.Kind, t traits, start func(arguments) accumulator) []overload {
		return []overload{{args, result, start, func(a arguments) callState { return newTreeList(a, start) }, t | growsWithRows}}
	}
	for _, kind := range []types.Kind{types.Text, types.Bytea} {
		r["string_agg"] = append(r["string_agg"], list([]types.Kind{kind, kind}, kind, nullableSecond,
			func(a arguments) accumulator { return &stringAgg{value: a.Args[0], delimiter: a.Args[1]} })...)
	}
	r["array_agg"] = list([]types.Kind{builtin.AnyElement}, builtin.AnyArray, seesNulls,
		func(a arguments) accumulator { return &arrayAgg{column: a.Args[0]} })
}

func (r registry) addOrderedSets() {
	const ordered = withinGroup | ordersItself | growsWithRows
	percentile := func(name string, value, values types.Kind, continuous bool) {
		start := func(a arguments) accumulator { return newListPercentile(a, continuous) }
		reverse := func(a arguments) callState { return newTreePercentile(a, continuous) }
		r[name] = append(r[name],
			overload{[]types.Kind{types.Float8, value}, value, start, reverse, ordered},
			overload{[]types.Kind{types.Float8.Array(), value}, values, start, reverse, ordered})
	}
	percentile("percentile_cont", types.Float8, types.Float8.Array(), true)
	percentile("percentile_cont", types.Interval, types.Interval.Array(), true)
	percentile("percentile_disc", builtin.AnyElement, builtin.AnyArray, false)
	r["mode"] = []overload{{
		[]types.Kind{builtin.AnyKind}, builtin.AnyKind, func(a arguments) accumulator { return &listMode{newSortedList(a)} },
		func(a arguments) callState { return &treeMode{tree: newTree(a)} }, ordered,
	}}
}

func (r registry) addSketches() {
	count := r["count"][1] // nothing can be taken out of a HyperLogLog, so rows that retract are counted exactly
	r.unary("approx_count_distinct", builtin.AnyKind, types.Int8, func(c int) accumulator { return &cardinality{column: []int{c}} }).
		with(ignoresOrder|ignoresRepeats, func(a arguments) callState {
			a.Name = "count"
			return newRetractableDistinct(a, count)
		})
	r["approx_percentile"] = []overload{{
		[]types.Kind{types.Float8, types.Float8}, types.Float8,
		func(a arguments) accumulator { return &quantiles{value: a.Args[0], fraction: a.Args[1]} },
		func(a arguments) callState { return &quantiles{value: a.Args[0], fraction: a.Args[1], retracts: true} }, ignoresOrder,
	}}
}
