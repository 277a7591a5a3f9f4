package rowwise

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func generateSeries(args ...int) []graph.SeriesCall {
	return []graph.SeriesCall{{Function: builtin.GenerateSeries, Args: args, Columns: []string{""}}}
}

func TestSeriesMatchesRecomputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stream := boxtest.DrawStream(t, true)
		spec := &graph.Series{
			Calls: slices.Concat(generateSeries(boxtest.KeyColumn, boxtest.TimeColumn, boxtest.KeyColumn), generateSeries(boxtest.IDColumn, boxtest.TimeColumn)),
			Keep:  lists.UpTo[int](len(stream.Schema.Columns)), Ordinality: true, KeepsAll: rapid.Bool().Draw(t, "keeps all"),
		}
		output := graph.Schema{Endless: true, Columns: slices.Concat(stream.Schema.Columns, slices.Repeat([]graph.Column{{Type: types.Int8.Type()}}, 3))}
		out := boxtest.NewRecorder(t, output)
		box := boxtest.NewTwins(t, NewSeries, boxtest.Node(spec, output, stream.Schema), out, &eval.Env{})
		boxtest.Drive(t, box, []boxtest.Stream{stream}, func(seen []boxtest.Stream) {
			var want [][]train.Value
			for _, r := range seen[0].Rows {
				var first, second []train.Value
				for key, n := r.Values[boxtest.KeyColumn], int64(1); key.Int > 0 && !key.Null && key.Int*n <= r.Time(); n++ {
					first = append(first, train.Int(types.Int8, key.Int*n))
				}
				for n := r.Values[boxtest.IDColumn].Int; n <= r.Time(); n++ {
					second = append(second, train.Int(types.Int8, n))
				}
				if key := r.Values[boxtest.KeyColumn]; !key.Null && key.Int == 0 {
					continue // a step of 0 is an error
				}
				null, count := train.Null(types.Int8.Type()), max(len(first), len(second))
				if count == 0 && spec.KeepsAll {
					want = append(want, append(slices.Clone(r.Values), null, null, null))
				}
				for i := range count {
					first, second = append(first, null), append(second, null)
					want = append(want, append(slices.Clone(r.Values), first[i], second[i], train.Int(types.Int8, int64(i+1))))
				}
			}
			out.ExpectOrderedRows(want)
			out.ExpectHeldBack(seen[0], nil)
		})
	})
}

// runSeries gives a series the arguments of one call.
func runSeries(t *testing.T, env *eval.Env, stop error, arguments ...train.Value) (*boxtest.Recorder, error) {
	var input graph.Schema
	for _, argument := range arguments {
		input.Columns = append(input.Columns, graph.Column{Type: argument.Type})
	}
	spec := &graph.Series{Calls: generateSeries(0, 1, 2), Keep: []int{0, 1, 2}}
	output := graph.Schema{Columns: append(slices.Clone(input.Columns), input.Columns[0])}
	out := boxtest.NewRecorder(t, output)
	out.Stop = stop
	box, _ := NewSeries(boxtest.Node(spec, output, input), spec, out, env)
	rows := train.New(input.Types())
	rows.AppendValues(arguments...)
	return out, box.Push(0, rows)
}

func TestSeriesOfEachType(t *testing.T) {
	zone, err := datetime.LoadZone("Europe/London")
	if err != nil {
		t.Fatal(err)
	}
	integer := func(n int64) train.Value { return train.Int(types.Int8, n) }
	numeric := func(d decimal.Decimal) train.Value { return train.Value{Type: types.Numeric.Type(), Decimal: d} }
	day := func(kind types.Kind, n, hours int64) train.Value {
		return train.Int(kind, n*datetime.Day+hours*datetime.Hour)
	}
	step := func(i datetime.Interval) train.Value { return train.Value{Type: types.Interval.Type(), Interval: i} }
	for name, c := range map[string]struct {
		arguments, want []train.Value
		rejected        string
	}{
		"up to the greatest integer": {
			arguments: []train.Value{integer(math.MaxInt64 - 2), integer(math.MaxInt64), integer(2)},
			want:      []train.Value{integer(math.MaxInt64 - 2), integer(math.MaxInt64)},
		},
		"numeric, downward": {
			arguments: []train.Value{numeric(decimal.FromInt(1)), numeric(decimal.FromInt(0)), numeric(decimal.New(-5, 1))},
			want:      []train.Value{numeric(decimal.FromInt(1)), numeric(decimal.New(5, 1)), numeric(decimal.New(0, 1))},
		},
		"months from 31 January stay on the 29th": {
			arguments: []train.Value{day(types.Timestamp, 30, 0), day(types.Timestamp, 100, 0), step(datetime.Interval{Months: 1})},
			want:      []train.Value{day(types.Timestamp, 30, 0), day(types.Timestamp, 59, 0), day(types.Timestamp, 88, 0)},
		},
		"days over a change of the clocks": {
			arguments: []train.Value{day(types.Timestamptz, 84, 12), day(types.Timestamptz, 86, 0), step(datetime.Interval{Days: 1})},
			want:      []train.Value{day(types.Timestamptz, 84, 12), day(types.Timestamptz, 85, 11)},
		},
		"no step": {arguments: []train.Value{integer(1), integer(2), integer(0)}, rejected: "step size cannot equal zero"},
		"NaN": {
			arguments: []train.Value{numeric(decimal.FromInt(1)), numeric(decimal.NaN()), numeric(decimal.FromInt(1))},
			rejected:  "stop value cannot be NaN",
		},
	} {
		t.Run(name, func(t *testing.T) {
			out, err := runSeries(t, &eval.Env{Zone: zone}, nil, c.arguments...)
			if err != nil {
				t.Fatal(err)
			}
			var want [][]train.Value
			for _, value := range c.want {
				want = append(want, append(slices.Clone(c.arguments), value))
			}
			out.ExpectOrderedRows(want)
			if err := errors.Join(out.Rejected...); (err != nil) != (c.rejected != "") || err != nil && !strings.Contains(err.Error(), c.rejected) {
				t.Errorf("rejected %v, want %q", err, c.rejected)
			}
		})
	}
}

func TestHugeSeriesStopsAfterOneTrain(t *testing.T) {
	out, err := runSeries(t, &eval.Env{}, operator.ErrSatisfied, train.Int(types.Int8, 1), train.Int(types.Int8, math.MaxInt64), train.Int(types.Int8, 1))
	if !errors.Is(err, operator.ErrSatisfied) || len(out.Rows) != train.TargetRows {
		t.Errorf("%d rows, then %v", len(out.Rows), err)
	}
}
