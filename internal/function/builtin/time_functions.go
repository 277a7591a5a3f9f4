package builtin

import (
	"slices"

	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// timeFunctions lists the functions, operators and casts of dates, timestamps and intervals. Casts
// to and from strings, comparisons within one kind, greatest and least, and clock_timestamp are
// declared with those of the other types.
func timeFunctions() []function {
	return slices.Concat(
		clockFunctions(), timeCasts(), timeComparisons(), dateOperators(), intervalOperators(),
		timestampOperators(types.Timestamp), timestampOperators(types.Timestamptz),
		zoneFunctions(), timeConstructors(), timeFieldFunctions(), bucketFunctions(), timeTextFunctions(), timeOfDayFunctions(),
		timeRangeFunctions(),
	)
}

// zoneFor is the zone in which values of a kind are read. Only timestamptz has one.
func (c *Call) zoneFor(kind types.Kind) *datetime.Zone {
	if kind == types.Timestamptz {
		return c.env.Zone
	}
	return nil
}

// zonedIf marks a function as depending on the session's zone if one of the kinds is timestamptz.
func (f function) zonedIf(kinds ...types.Kind) function {
	if slices.Contains(kinds, types.Timestamptz) {
		return f.stable()
	}
	return f
}

func clockFunctions() []function {
	now := nullary(func(env *Env) int64 { return env.Now })
	return []function{
		def("now", types.Timestamptz, now).stable(),
		def("current_timestamp", types.Timestamptz, now).stable(),
		def("transaction_timestamp", types.Timestamptz, now).stable(),
		def("statement_timestamp", types.Timestamptz, now).stable(),
		def(CommitTime, types.Timestamptz, now).stable(),
		def("current_date", types.Date, nullary(today)).stable(),
		def("localtimestamp", types.Timestamp, nullary(func(env *Env) int64 { return env.Now + env.Zone.Offset(env.Now) })).stable(),
	}
}

func today(env *Env) int64 { return datetime.ToDate(env.Now, env.Zone) }

func timeCasts() []function {
	list := []function{
		cast(types.Timestamp, types.Timestamptz, Implicit, perSite(func(c *Call) kernel {
			return unary(func(local int64) (int64, error) { return c.env.Zone.FromLocal(local) })
		})).stable(),
		cast(types.Timestamptz, types.Timestamp, Assignment, perSite(func(c *Call) kernel {
			return unary(func(instant int64) (int64, error) { return c.env.Zone.ToLocal(instant) })
		})).stable(),
		cast(types.Interval, types.Interval, Implicit, perSite(func(c *Call) kernel {
			return unary(func(iv datetime.Interval) (datetime.Interval, error) { return iv.WithMod(c.out.Type.Mod()) })
		})),
	}
	for _, kind := range []types.Kind{types.Timestamp, types.Timestamptz} {
		toDate := perSite(func(c *Call) kernel {
			return total(func(timestamp int64) int64 { return datetime.ToDate(timestamp, c.zoneFor(kind)) })
		})
		fromDate := perSite(func(c *Call) kernel {
			return unary(func(date int64) (int64, error) { return datetime.FromDate(date, c.zoneFor(kind)) })
		})
		list = append(list,
			cast(kind, kind, Implicit, perSite(roundSeconds)),
			cast(types.Date, kind, Implicit, fromDate).zonedIf(kind),
			cast(kind, types.Date, Assignment, toDate).zonedIf(kind),
			def("date", types.Date, toDate, kind).zonedIf(kind),
		)
	}
	return list
}

func zoneFunctions() []function {
	var list []function
	for _, way := range []struct {
		from, to types.Kind
		convert  func(*datetime.Zone, int64) (int64, error)
	}{
		{types.Timestamp, types.Timestamptz, (*datetime.Zone).FromLocal},
		{types.Timestamptz, types.Timestamp, (*datetime.Zone).ToLocal},
	} {
		byName := perSite(func(*Call) kernel {
			lookup := memo(datetime.LookupZone)
			return binary(func(name []byte, timestamp int64) (int64, error) {
				zone, err := lookup(name)
				if err != nil {
					return 0, err
				}
				return way.convert(zone, timestamp)
			})
		})
		byOffset := perSite(func(*Call) kernel {
			var zone datetime.Zone
			return binary(func(offset datetime.Interval, timestamp int64) (_ int64, err error) {
				if zone, err = datetime.IntervalZone(offset); err != nil {
					return 0, err
				}
				return way.convert(&zone, timestamp)
			})
		})
		list = append(list,
			def("timezone", way.to, byName, types.Text, way.from),
			def("timezone", way.to, byOffset, types.Interval, way.from),
		)
	}
	return list
}

func timeConstructors() []function {
	fields := []types.Kind{types.Int4, types.Int4, types.Int4, types.Int4, types.Int4, types.Float8, types.Text}
	list := []function{
		def("to_timestamp", types.Timestamptz, unary(datetime.FromUnix), types.Float8),
		def("make_date", types.Date, ternary(datetime.MakeDate), fields[:3]...),
		def("make_timestamp", types.Timestamp, perSite(makeTimestamp), fields[:6]...),
		def("make_timestamptz", types.Timestamptz, perSite(makeTimestamp), fields[:6]...).stable(),
		def("make_timestamptz", types.Timestamptz, perSite(makeTimestamp), fields...).stable(),
	}
	// Years, months, weeks, days, hours, minutes and seconds, of which the last may be left out.
	fields = append(slices.Repeat([]types.Kind{types.Int4}, 6), types.Float8)
	for count := range len(fields) + 1 {
		list = append(list, def("make_interval", types.Interval, kernel(makeInterval), fields[:count]...))
	}
	return list
}

// timeFields reads a row of arguments that are integers up to the one, if any, that counts seconds.
func timeFields(c *Call, row int) (whole [6]int64, seconds float64) {
	for i, arg := range c.args {
		if arg.Type.Kind == types.Float8 {
			return whole, arg.Floats[row&arg.Mask()]
		}
		whole[i] = arg.IntAt(row)
	}
	return whole, 0
}

func makeTimestamp(c *Call) kernel {
	const zoneArg = 6
	lookup := memo(datetime.OffsetOrZone)
	one := func(row int) (int64, error) {
		f, seconds := timeFields(c, row)
		date, err := datetime.MakeDate(f[0], f[1], f[2])
		zone := c.zoneFor(c.out.Type.Kind)
		if err == nil && len(c.args) > zoneArg {
			zone, err = lookup(c.args[zoneArg].TextAt(row))
		}
		if err != nil {
			return 0, err
		}
		return datetime.MakeTimestamp(date, f[3], f[4], seconds, zone)
	}
	return func(c *Call) { eachRow(c, one) }
}

func makeInterval(c *Call) {
	eachRow(c, func(row int) (datetime.Interval, error) {
		f, seconds := timeFields(c, row)
		return datetime.MakeInterval(f[0], f[1], f[2], f[3], f[4], f[5], seconds)
	})
}
