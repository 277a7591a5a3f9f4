package boxes

import (
	"cmp"
	"slices"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// naiveCall is an aggregate call over a drawn stream, and a way to compute it from scratch. Compute
// gets the rows in order of arrival, without those that the call passes over.
type naiveCall struct {
	graph.AggregateCall
	compute func(rows []testRow, instant int64) train.Value
}

func naiveCallOf(name string, result types.Kind, compute func([]testRow, int64) train.Value, args ...int) naiveCall {
	return naiveCall{graph.AggregateCall{Name: name, Args: args, Type: result.Type(), Filter: graph.None}, compute}
}

func (c naiveCall) by(key graph.SortKey) naiveCall {
	c.Order = []graph.SortKey{key}
	return c
}

func (c naiveCall) over(rows []testRow, instant int64) train.Value {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r testRow) bool {
		return len(c.Args) > 0 && r.values[c.Args[0]].Null || c.Filter != graph.None && r.values[c.Filter].Int == 0
	})
	for _, key := range c.Order {
		rank := func(r testRow) int64 {
			if r.values[key.Column].Null {
				return 1 << 40
			}
			return r.values[key.Column].Int
		}
		slices.SortStableFunc(rows, func(a, b testRow) int { return cmp.Compare(rank(a), rank(b)) })
	}
	if len(rows) == 0 && c.Name != "count" {
		return train.Null(c.Type)
	}
	return c.compute(rows, instant)
}

func naiveCalls() []naiveCall {
	byTime, byValue := graph.SortKey{Column: timeColumn}, graph.SortKey{Column: valueColumn}
	count := func(rows []testRow, _ int64) train.Value { return train.Int(types.Int8, int64(len(rows))) }
	firstID := func(rows []testRow, _ int64) train.Value { return rows[0].values[idColumn] }
	lastText := func(rows []testRow, _ int64) train.Value { return rows[len(rows)-1].values[textColumn] }
	sum := func(column int) func([]testRow, int64) train.Value {
		return func(rows []testRow, _ int64) train.Value {
			total := rows[0].values[column]
			for _, r := range rows[1:] {
				total.Int, total.Float = total.Int+r.values[column].Int, total.Float+r.values[column].Float
			}
			return total
		}
	}
	filtered := naiveCallOf("sum", types.Int8, sum(valueColumn), valueColumn)
	filtered.Filter = flagColumn
	distinct := naiveCallOf("count", types.Int8, func(rows []testRow, _ int64) train.Value {
		seen := map[int64]bool{}
		for _, r := range rows {
			seen[r.values[valueColumn].Int] = true
		}
		return train.Int(types.Int8, int64(len(seen)))
	}, valueColumn)
	distinct.Distinct = true
	return []naiveCall{
		naiveCallOf("count", types.Int8, count),
		naiveCallOf("count", types.Int8, count, textColumn),
		naiveCallOf("sum", types.Float8, sum(floatColumn), floatColumn),
		naiveCallOf("first", types.Int8, firstID, idColumn).by(byTime),
		naiveCallOf("first", types.Int8, firstID, idColumn).by(byValue),
		naiveCallOf("last", types.Text, lastText, textColumn).by(byTime),
		naiveCallOf("max", types.Text, func(rows []testRow, _ int64) train.Value {
			byText := func(a, b testRow) int { return cmp.Compare(a.values[textColumn].Text, b.values[textColumn].Text) }
			return slices.MaxFunc(rows, byText).values[textColumn]
		}, textColumn),
		naiveCallOf("string_agg", types.Text, func(rows []testRow, _ int64) train.Value {
			joined := rows[0].values[textColumn]
			for _, r := range rows[1:] {
				joined.Text += r.values[textColumn].Text + r.values[textColumn].Text
			}
			return joined
		}, textColumn, textColumn).by(byValue),
		naiveCallOf("mode", types.Int8, func(rows []testRow, _ int64) train.Value {
			counts, best := map[int64]int{}, rows[0].values[valueColumn]
			for _, r := range rows {
				value := r.values[valueColumn]
				if counts[value.Int]++; counts[value.Int] > counts[best.Int] {
					best = value
				}
			}
			return best
		}, valueColumn).by(byValue),
		filtered, distinct,
	}
}

func naiveResamplingCalls() []naiveCall {
	byTime := graph.SortKey{Column: timeColumn}
	reached := func(rows []testRow, instant int64) int {
		n, _ := slices.BinarySearchFunc(rows, instant+1, func(r testRow, t int64) int { return cmp.Compare(r.time(), t) })
		return n
	}
	locf := func(rows []testRow, instant int64) train.Value {
		if n := reached(rows, instant); n > 0 {
			return rows[n-1].values[textColumn]
		}
		return train.Null(types.Text.Type())
	}
	interpolate := func(rows []testRow, instant int64) train.Value {
		n := reached(rows, instant)
		if n > 0 && rows[n-1].time() == instant {
			return rows[n-1].values[floatColumn]
		}
		if n == 0 || n == len(rows) {
			return train.Null(types.Float8.Type())
		}
		before, after := rows[n-1], rows[n]
		value := before.values[floatColumn]
		value.Float += (after.values[floatColumn].Float - value.Float) *
			float64(instant-before.time()) / float64(after.time()-before.time())
		return value
	}
	return append([]naiveCall{
		naiveCallOf("locf", types.Text, locf, textColumn).by(byTime),
		naiveCallOf("interpolate", types.Float8, interpolate, floatColumn).by(byTime),
	}, naiveCalls()...)
}

type naiveCallList []naiveCall

func drawCalls(t *rapid.T, from []naiveCall) naiveCallList {
	return rapid.SliceOfN(rapid.SampledFrom(from), 0, 4).Draw(t, "calls")
}

func (calls naiveCallList) specs() (specs []graph.AggregateCall) {
	for _, call := range calls {
		specs = append(specs, call.AggregateCall)
	}
	return specs
}

// schema is that of some leading columns followed by the calls.
func (calls naiveCallList) schema(endless bool, leading ...graph.Column) graph.Schema {
	schema := graph.Schema{Endless: endless, Columns: slices.Clone(leading)}
	for _, call := range calls {
		schema.Columns = append(schema.Columns, graph.Column{Name: call.Name, Type: call.Type})
	}
	return schema
}

// row is some leading values followed by the calls over some rows.
func (calls naiveCallList) row(rows []testRow, instant int64, leading ...train.Value) []train.Value {
	row := slices.Clone(leading)
	for _, call := range calls {
		row = append(row, call.over(rows, instant))
	}
	return row
}

// groups gives a row for each key among some rows: the key, the bounds, then the calls.
func (calls naiveCallList) groups(rows []testRow, keys []int, bounds ...int64) (result [][]train.Value) {
	var instant int64
	groups := map[string][]testRow{}
	for _, r := range rows {
		key := showRow(pickColumns(r.values, keys))
		groups[key] = append(groups[key], r)
	}
	for _, group := range groups {
		leading := pickColumns(group[0].values, keys)
		for _, instant = range bounds {
			leading = append(leading, train.Int(types.Int8, instant))
		}
		result = append(result, calls.row(group, instant, leading...))
	}
	return result
}

func drawGroupKeys(t *rapid.T) []int {
	return rapid.SampledFrom([][]int{{keyColumn}, nil, {textColumn, keyColumn}}).Draw(t, "keys")
}

func pickColumns[T any](all []T, columns []int) (picked []T) {
	for _, column := range columns {
		picked = append(picked, all[column])
	}
	return picked
}
