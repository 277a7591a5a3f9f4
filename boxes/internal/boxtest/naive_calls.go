package boxtest

import (
	"cmp"
	"slices"

	"pgregory.net/rapid"

	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// NaiveCall is an aggregate call over a drawn stream, and a way to compute it from scratch. Compute
// gets the rows in order of arrival, without those that the call passes over.
type NaiveCall struct {
	graph.AggregateCall
	compute func(rows []Row, instant int64) train.Value
}

func naiveCallOf(name string, result types.Kind, compute func([]Row, int64) train.Value, args ...int) NaiveCall {
	return NaiveCall{graph.AggregateCall{Name: name, Args: args, Type: result.Type(), Filter: graph.None}, compute}
}

func (c NaiveCall) by(key graph.SortKey) NaiveCall {
	c.Order = []graph.SortKey{key}
	return c
}

func (c NaiveCall) over(rows []Row, instant int64) train.Value {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r Row) bool {
		return len(c.Args) > 0 && r.Values[c.Args[0]].Null || c.Filter != graph.None && r.Values[c.Filter].Int == 0
	})
	for _, key := range c.Order {
		rank := func(r Row) int64 {
			if r.Values[key.Column].Null {
				return 1 << 40
			}
			return r.Values[key.Column].Int
		}
		slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(rank(a), rank(b)) })
	}
	if len(rows) == 0 && c.Name != "count" {
		return train.Null(c.Type)
	}
	return c.compute(rows, instant)
}

// AllCalls has aggregates of each way of keeping state, with and without an order, a filter and DISTINCT.
func AllCalls() []NaiveCall {
	byTime, byValue := graph.SortKey{Column: TimeColumn}, graph.SortKey{Column: ValueColumn}
	count := func(rows []Row, _ int64) train.Value { return train.Int(types.Int8, int64(len(rows))) }
	firstID := func(rows []Row, _ int64) train.Value { return rows[0].Values[IDColumn] }
	lastText := func(rows []Row, _ int64) train.Value { return rows[len(rows)-1].Values[TextColumn] }
	sum := func(column int) func([]Row, int64) train.Value {
		return func(rows []Row, _ int64) train.Value {
			total := rows[0].Values[column]
			for _, r := range rows[1:] {
				total.Int, total.Float = total.Int+r.Values[column].Int, total.Float+r.Values[column].Float
			}
			return total
		}
	}
	filtered := naiveCallOf("sum", types.Int8, sum(ValueColumn), ValueColumn)
	filtered.Filter = FlagColumn
	distinct := naiveCallOf("count", types.Int8, func(rows []Row, _ int64) train.Value {
		seen := map[int64]bool{}
		for _, r := range rows {
			seen[r.Values[ValueColumn].Int] = true
		}
		return train.Int(types.Int8, int64(len(seen)))
	}, ValueColumn)
	distinct.Distinct = true
	return []NaiveCall{
		naiveCallOf("count", types.Int8, count),
		naiveCallOf("count", types.Int8, count, TextColumn),
		naiveCallOf("sum", types.Float8, sum(FloatColumn), FloatColumn),
		naiveCallOf("first", types.Int8, firstID, IDColumn).by(byTime),
		naiveCallOf("first", types.Int8, firstID, IDColumn).by(byValue),
		naiveCallOf("last", types.Text, lastText, TextColumn).by(byTime),
		naiveCallOf("max", types.Text, func(rows []Row, _ int64) train.Value {
			byText := func(a, b Row) int { return cmp.Compare(a.Values[TextColumn].Text, b.Values[TextColumn].Text) }
			return slices.MaxFunc(rows, byText).Values[TextColumn]
		}, TextColumn),
		naiveCallOf("string_agg", types.Text, func(rows []Row, _ int64) train.Value {
			joined := rows[0].Values[TextColumn]
			for _, r := range rows[1:] {
				joined.Text += r.Values[TextColumn].Text + r.Values[TextColumn].Text
			}
			return joined
		}, TextColumn, TextColumn).by(byValue),
		naiveCallOf("mode", types.Int8, func(rows []Row, _ int64) train.Value {
			counts, best := map[int64]int{}, rows[0].Values[ValueColumn]
			for _, r := range rows {
				value := r.Values[ValueColumn]
				if counts[value.Int]++; counts[value.Int] > counts[best.Int] {
					best = value
				}
			}
			return best
		}, ValueColumn).by(byValue),
		filtered, distinct,
	}
}

// AllResamplingCalls is AllCalls with locf and interpolate.
func AllResamplingCalls() []NaiveCall {
	byTime := graph.SortKey{Column: TimeColumn}
	reached := func(rows []Row, instant int64) int {
		n, _ := slices.BinarySearchFunc(rows, instant+1, func(r Row, t int64) int { return cmp.Compare(r.Time(), t) })
		return n
	}
	locf := func(rows []Row, instant int64) train.Value {
		if n := reached(rows, instant); n > 0 {
			return rows[n-1].Values[TextColumn]
		}
		return train.Null(types.Text.Type())
	}
	interpolate := func(rows []Row, instant int64) train.Value {
		n := reached(rows, instant)
		if n > 0 && rows[n-1].Time() == instant {
			return rows[n-1].Values[FloatColumn]
		}
		if n == 0 || n == len(rows) {
			return train.Null(types.Float8.Type())
		}
		before, after := rows[n-1], rows[n]
		value := before.Values[FloatColumn]
		value.Float += (after.Values[FloatColumn].Float - value.Float) *
			float64(instant-before.Time()) / float64(after.Time()-before.Time())
		return value
	}
	return append([]NaiveCall{
		naiveCallOf("locf", types.Text, locf, TextColumn).by(byTime),
		naiveCallOf("interpolate", types.Float8, interpolate, FloatColumn).by(byTime),
	}, AllCalls()...)
}

// NaiveCalls is the calls of one box.
type NaiveCalls []NaiveCall

// DrawCalls draws up to four calls.
func DrawCalls(t *rapid.T, from []NaiveCall) NaiveCalls {
	return rapid.SliceOfN(rapid.SampledFrom(from), 0, 4).Draw(t, "calls")
}

// Specs gives the calls as a spec has them.
func (calls NaiveCalls) Specs() (specs []graph.AggregateCall) {
	for _, call := range calls {
		specs = append(specs, call.AggregateCall)
	}
	return specs
}

// Schema is that of some leading columns followed by the calls.
func (calls NaiveCalls) Schema(endless bool, leading ...graph.Column) graph.Schema {
	schema := graph.Schema{Endless: endless, Columns: slices.Clone(leading)}
	for _, call := range calls {
		schema.Columns = append(schema.Columns, graph.Column{Name: call.Name, Type: call.Type})
	}
	return schema
}

// Row is some leading values followed by the calls over some rows.
func (calls NaiveCalls) Row(rows []Row, instant int64, leading ...train.Value) []train.Value {
	row := slices.Clone(leading)
	for _, call := range calls {
		row = append(row, call.over(rows, instant))
	}
	return row
}

// Groups gives a row for each key among some rows: the key, the bounds, then the calls.
func (calls NaiveCalls) Groups(rows []Row, keys []int, bounds ...int64) (result [][]train.Value) {
	var instant int64
	groups := map[string][]Row{}
	for _, r := range rows {
		key := FormatRow(lists.Pick(r.Values, keys))
		groups[key] = append(groups[key], r)
	}
	for _, group := range groups {
		leading := lists.Pick(group[0].Values, keys)
		for _, instant = range bounds {
			leading = append(leading, train.Int(types.Int8, instant))
		}
		result = append(result, calls.Row(group, instant, leading...))
	}
	return result
}
