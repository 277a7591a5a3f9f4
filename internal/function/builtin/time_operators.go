package builtin

import (
	"cmp"

	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

func dateOperators() []function {
	const date, days, span = types.Date, types.Int4, types.Interval
	shift := func(move timestampMove) func(int64, datetime.Interval) (int64, error) {
		return func(date int64, iv datetime.Interval) (int64, error) {
			midnight, err := datetime.FromDate(date, nil)
			if err != nil {
				return 0, err
			}
			return move(midnight, iv, nil)
		}
	}
	return []function{
		def("+", date, binary(datetime.AddDays), date, days),
		def("+", date, commuted(datetime.AddDays), days, date),
		def("-", date, binary(func(date, days int64) (int64, error) { return datetime.AddDays(date, -days) }), date, days),
		def("-", days, binary(datetime.DiffDates), date, date),
		def("+", types.Timestamp, binary(shift(datetime.Add)), date, span),
		def("+", types.Timestamp, commuted(shift(datetime.Add)), span, date),
		def("-", types.Timestamp, binary(shift(datetime.Sub)), date, span),
		def("isfinite", types.Bool, total(func(date int64) int64 { return truth(datetime.IsFiniteDate(date)) }), date),
	}
}

// commuted lifts a function whose arguments are given the other way round.
func commuted[A, B datum, R Fixed](f func(A, B) (R, error)) kernel {
	return binary(func(b B, a A) (R, error) { return f(a, b) })
}

func intervalOperators() []function {
	const span, factor = types.Interval, types.Float8
	return []function{
		def("+", span, binary(datetime.Interval.Add), span, span),
		def("-", span, binary(datetime.Interval.Sub), span, span),
		def("-", span, unary(datetime.Interval.Neg), span),
		def("*", span, binary(datetime.Interval.Mul), span, factor),
		def("*", span, commuted(datetime.Interval.Mul), factor, span),
		def("/", span, binary(datetime.Interval.Div), span, factor),
		def("justify_hours", span, unary(datetime.Interval.JustifyHours), span),
		def("justify_days", span, unary(datetime.Interval.JustifyDays), span),
		def("justify_interval", span, unary(datetime.Interval.Justify), span),
		def("isfinite", types.Bool, total(func(datetime.Interval) int64 { return truth(true) }), span),
	}
}

type timestampMove func(timestamp int64, iv datetime.Interval, zone *datetime.Zone) (int64, error)

func timestampOperators(kind types.Kind) []function {
	const span = types.Interval
	shift := func(move timestampMove, lift func(func(int64, datetime.Interval) (int64, error)) kernel) perSite {
		return func(c *Call) kernel {
			return lift(func(timestamp int64, iv datetime.Interval) (int64, error) {
				return move(timestamp, iv, c.zoneFor(kind))
			})
		}
	}
	age := perSite(func(c *Call) kernel {
		return binary(func(a, b int64) (datetime.Interval, error) { return datetime.Age(a, b, c.zoneFor(kind)) })
	})
	ageToday := perSite(func(c *Call) kernel {
		return unary(func(timestamp int64) (datetime.Interval, error) {
			return datetime.Age(datetime.ComparableDate(today(c.env), c.zoneFor(kind)), timestamp, c.zoneFor(kind))
		})
	})
	return []function{
		def("+", kind, shift(datetime.Add, binary), kind, span).zonedIf(kind),
		def("+", kind, shift(datetime.Add, commuted), span, kind).zonedIf(kind),
		def("-", kind, shift(datetime.Sub, binary), kind, span).zonedIf(kind),
		def("-", span, binary(datetime.Diff), kind, kind),
		def("age", span, age, kind, kind).zonedIf(kind),
		def("age", span, ageToday, kind).stable(),
		def("isfinite", types.Bool, total(func(timestamp int64) int64 { return truth(datetime.IsFinite(timestamp)) }), kind),
	}
}

// timeComparisons compares dates and the two kinds of timestamp with one another. Unlike casting
// one side, this cannot go out of range.
func timeComparisons() []function {
	kinds := []types.Kind{types.Date, types.Timestamp, types.Timestamptz}
	var list []function
	for name, holds := range map[string][3]int64{ // if less, equal and greater
		"=": {0, 1, 0}, "<>": {1, 0, 1}, "<": {1, 0, 0}, "<=": {1, 1, 0}, ">": {0, 0, 1}, ">=": {0, 1, 1},
	} {
		for _, left := range kinds {
			for _, right := range kinds {
				if left != right {
					list = append(list, def(name, types.Bool, compareTimes(left, right, holds), left, right).zonedIf(left, right))
				}
			}
		}
	}
	return list
}

func compareTimes(left, right types.Kind, holds [3]int64) perSite {
	return func(c *Call) kernel {
		widen := func(value int64, kind, other types.Kind) int64 {
			switch kind {
			case types.Date:
				return datetime.ComparableDate(value, c.zoneFor(other))
			case types.Timestamp:
				return datetime.ComparableLocal(value, c.zoneFor(other))
			}
			return value
		}
		return binary(func(a, b int64) (int64, error) {
			return holds[1+cmp.Compare(widen(a, left, right), widen(b, right, left))], nil
		})
	}
}
