package builtin

import (
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// timeOfDayFunctions lists the functions, operators and casts of the type time.
func timeOfDayFunctions() []function {
	const clock, span = types.Time, types.Interval
	later := func(t int64, iv datetime.Interval) (int64, error) { return datetime.TimeOfDay(t + iv.Micros), nil }
	earlier := func(t int64, iv datetime.Interval) (int64, error) { return datetime.TimeOfDay(t - iv.Micros), nil }
	extract := func(unit datetime.Unit, t int64, _ *datetime.Zone) (number, error) {
		return datetime.ExtractTime(unit, t)
	}
	part := func(unit datetime.Unit, t int64, _ *datetime.Zone) (float64, error) {
		return datetime.Interval{Micros: t}.Part(unit), nil
	}
	known := func(unit datetime.Unit, _ types.Kind) (recognized, supported bool) { return true, unit.OfTime() }
	return []function{
		def("+", clock, binary(later), clock, span),
		def("+", clock, commuted(later), span, clock),
		def("-", clock, binary(earlier), clock, span),
		def("-", span, binary(func(a, b int64) (datetime.Interval, error) { return datetime.Interval{Micros: a - b}, nil }), clock, clock),
		def("+", types.Timestamp, binary(datetime.OnDate), types.Date, clock),
		def("+", types.Timestamp, commuted(datetime.OnDate), clock, types.Date),
		def("extract", types.Numeric, byUnit(clock, known, extract), text, clock),
		def("date_part", types.Float8, byUnit(clock, known, part), text, clock),
		def("make_time", clock, ternary(datetime.MakeTime), types.Int4, types.Int4, types.Float8),
		def("localtime", clock, nullary(func(env *Env) int64 { return datetime.TimeOfDay(env.Now + env.Zone.Offset(env.Now)) })).stable(),
		cast(clock, clock, Implicit, perSite(roundSeconds)),
		cast(clock, span, Implicit, total(func(t int64) datetime.Interval { return datetime.Interval{Micros: t} })),
		cast(span, clock, Assignment, total(func(iv datetime.Interval) int64 { return datetime.TimeOfDay(iv.Micros) })),
		cast(types.Timestamp, clock, Assignment, perSite(timeOfTimestamp)),
		cast(types.Timestamptz, clock, Assignment, perSite(timeOfTimestamp)).stable(),
	}
}

func timeOfTimestamp(c *Call) kernel {
	return unary(func(timestamp int64) (int64, error) {
		if !datetime.IsFinite(timestamp) {
			return 0, errNull
		}
		return datetime.TimeOfDay(timestamp + c.zoneFor(c.args[0].Type.Kind).Offset(timestamp)), nil
	})
}

// roundSeconds applies the modifier of a timestamp or of a time.
func roundSeconds(c *Call) kernel {
	precision := c.out.Type.Mod()
	return total(func(micros int64) int64 { return datetime.RoundTimestamp(micros, precision) })
}
