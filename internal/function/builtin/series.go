package builtin

import (
	"cmp"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/array"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The set-returning functions that the planner calls by itself.
const (
	GenerateSeries = "generate_series"
	Unnest         = "unnest"
)

func seriesFunctions() []function {
	list := []function{
		defSet(GenerateSeries, types.Timestamp, timestampSeries, types.Timestamp, types.Timestamp, types.Interval),
		defSet(GenerateSeries, types.Timestamptz, timestampSeries, types.Timestamptz, types.Timestamptz, types.Interval).stable(),
		defSet(Unnest, AnyElement, materialized(unnest), AnyArray),
		defSet("generate_subscripts", types.Int4, materialized(subscripts), AnyArray, types.Int4),
		defSet("generate_subscripts", types.Int4, materialized(subscripts), AnyArray, types.Int4, types.Bool),
		defSet("_pg_expandarray", types.Record, materialized(expandArray), AnyArray).column("x", AnyElement).column("n", types.Int4),
	}
	for _, kind := range []types.Kind{types.Int4, types.Int8, types.Numeric} {
		series := integerSeries
		if kind == types.Numeric {
			series = decimalSeries
		}
		list = append(list, defSet(GenerateSeries, kind, series, kind, kind), defSet(GenerateSeries, kind, series, kind, kind, kind))
	}
	return list
}

func unnest(s *SetCall, row int, out []*train.Vector) error {
	array.Unpack(out[0], s.args[0].TextAt(row))
	return nil
}

func expandArray(s *SetCall, row int, out []*train.Vector) error {
	array.Unpack(out[0], s.args[0].TextAt(row))
	for i := range out[0].Len() {
		out[1].Ints = append(out[1].Ints, int64(i+1))
	}
	return nil
}

func subscripts(s *SetCall, row int, out []*train.Vector) error {
	if s.args[1].IntAt(row) != 1 {
		return nil
	}
	count, reversed := array.Len(s.args[0].TextAt(row)), len(s.args) > 2 && s.args[2].IntAt(row) != 0
	for i := range count {
		if reversed {
			i = count - 1 - i
		}
		out[0].Ints = append(out[0].Ints, i+1)
	}
	return nil
}

var errNoStep = sqlerr.New(sqlerr.InvalidParameterValue, "step size cannot equal zero")

func integerSeries(*SetCall) generator {
	return func(s *SetCall, row, room int) (int, error) {
		start, stop, step := s.args[0].IntAt(row), s.args[1].IntAt(row), int64(1)
		if len(s.args) > 2 {
			step = s.args[2].IntAt(row)
		}
		var steps uint64 // after the first value; a distance always fits without its sign
		switch {
		case step == 0:
			return 0, errNoStep
		case cmp.Compare(start, stop) == cmp.Compare(step, 0):
			return 0, nil
		case step > 0:
			steps = uint64(stop-start) / uint64(step)
		default:
			steps = uint64(start-stop) / uint64(-step)
		}
		n, values := 0, s.out[0].Ints
		for ; n < room && uint64(s.given+n) <= steps; n++ {
			values = append(values, start+int64(s.given+n)*step)
		}
		s.out[0].Ints = values
		return n, nil
	}
}

func timestampSeries(s *SetCall) generator {
	var value int64
	var zone *datetime.Zone
	if s.out[0].Type.Kind == types.Timestamptz {
		zone = s.env.Zone
	}
	return func(s *SetCall, row, room int) (n int, err error) {
		stop, step := s.args[1].IntAt(row), s.args[2].Intervals[row]
		direction := step.Compare(datetime.Interval{})
		if direction == 0 {
			return 0, errNoStep
		}
		if s.given == 0 {
			value = s.args[0].IntAt(row)
		}
		for ; n < room && cmp.Compare(value, stop) != direction; n++ {
			next, err := datetime.Add(value, step, zone)
			if err != nil {
				return n, err
			}
			s.out[0].Ints, value = append(s.out[0].Ints, value), next
		}
		return n, nil
	}
}

func decimalSeries(*SetCall) generator {
	var value decimal.Decimal
	return func(s *SetCall, row, room int) (n int, err error) {
		start, stop, step := s.args[0].Decimals[row], s.args[1].Decimals[row], decimal.FromInt(1)
		if len(s.args) > 2 {
			step = s.args[2].Decimals[row]
		}
		if s.given == 0 {
			value, err = start, checkDecimalSeries(start, stop, step)
		}
		for ; err == nil && n < room && value.Compare(stop) != step.Sign(); n++ {
			next, overflow := value.Add(step)
			if overflow != nil {
				next = decimal.Inf(step.Sign())
			}
			s.out[0].Decimals, value = append(s.out[0].Decimals, value), next
		}
		return n, err
	}
}

func checkDecimalSeries(start, stop, step decimal.Decimal) error {
	names := [...]string{"start value", "stop value", "step size"}
	for i, argument := range [...]decimal.Decimal{start, stop, step} {
		if argument.IsNaN() {
			return sqlerr.New(sqlerr.InvalidParameterValue, "%s cannot be NaN", names[i])
		} else if argument.IsInf() {
			return sqlerr.New(sqlerr.InvalidParameterValue, "%s cannot be infinity", names[i])
		}
	}
	if step.Sign() == 0 {
		return errNoStep
	}
	return nil
}
