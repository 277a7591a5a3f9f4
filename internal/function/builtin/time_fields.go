package builtin

import (
	"cmp"
	"math"
	"strings"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/types"
)

// timeFieldFunctions lists the functions whose first argument names a unit.
func timeFieldFunctions() []function {
	const unit, span = types.Text, types.Interval
	list := []function{
		def("extract", types.Numeric, byUnit(types.Date, extractable, extractFromDate), unit, types.Date),
		def("date_part", types.Float8, byUnit(types.Timestamp, extractable, partOfDate), unit, types.Date),
		def("extract", types.Numeric, byUnit(span, extractable, extractFromInterval), unit, span),
		def("date_part", types.Float8, byUnit(span, extractable, partOfInterval), unit, span),
		def("date_trunc", span, byUnit(span, truncatable, truncInterval), unit, span),
		def("date_trunc", types.Timestamptz, perSite(truncInZone), unit, types.Timestamptz, types.Text).stable(),
	}
	for _, kind := range []types.Kind{types.Timestamp, types.Timestamptz} {
		list = append(list,
			def("extract", types.Numeric, byUnit(kind, extractable, extractFromTimestamp), unit, kind).zonedIf(kind),
			def("date_part", types.Float8, byUnit(kind, extractable, partOfTimestamp), unit, kind).zonedIf(kind),
			def("date_trunc", kind, byUnit(kind, truncatable, datetime.Trunc), unit, kind).zonedIf(kind),
		)
	}
	return list
}

// A unitRule says whether a function knows of a unit, and whether it takes it for a kind.
type unitRule func(unit datetime.Unit, kind types.Kind) (recognized, supported bool)

func extractable(unit datetime.Unit, kind types.Kind) (recognized, supported bool) {
	switch kind {
	case types.Date:
		return true, unit >= datetime.Days && !unit.OfZone()
	case types.Interval:
		return true, unit.OfInterval()
	}
	return true, kind == types.Timestamptz || !unit.OfZone()
}

func truncatable(unit datetime.Unit, kind types.Kind) (recognized, supported bool) {
	return unit < datetime.Epoch, unit <= datetime.Millennia && (kind != types.Interval || unit.OfInterval())
}

func unitLookup(kind types.Kind, rule unitRule) func(name []byte) (datetime.Unit, error) {
	return memo(func(name string) (datetime.Unit, error) {
		unit, ok := datetime.ParseUnit(name)
		switch recognized, supported := rule(unit, kind); {
		case !ok || !recognized:
			return 0, sqlerr.New(sqlerr.InvalidParameterValue, `unit "%s" not recognized for type %s`, strings.ToLower(name), kind)
		case !supported:
			return 0, sqlerr.New(sqlerr.FeatureNotSupported, `unit "%s" not supported for type %s`, strings.ToLower(name), kind)
		}
		return unit, nil
	})
}

func byUnit[A, R Fixed](kind types.Kind, rule unitRule, f func(datetime.Unit, A, *datetime.Zone) (R, error)) perSite {
	return func(c *Call) kernel {
		lookup := unitLookup(kind, rule)
		if name, ok := c.constant(0); ok {
			if unit, err := lookup([]byte(name.Text)); err == nil {
				return func(c *Call) { withUnit(c, unit, c.zoneFor(kind), f) }
			}
		}
		return binary(func(name []byte, value A) (none R, _ error) {
			unit, err := lookup(name)
			if err != nil {
				return none, err
			}
			return f(unit, value, c.zoneFor(kind))
		})
	}
}

// withUnit is the loop for a constant unit, which nearly all are.
func withUnit[A, R Fixed](c *Call, unit datetime.Unit, zone *datetime.Zone, f func(datetime.Unit, A, *datetime.Zone) (R, error)) {
	values, mask := argument[A](c, 1)
	out := Resize[R](c.out, c.rows)
	for row := range out {
		if c.skips(row) {
			continue
		}
		var err error
		if out[row], err = f(unit, values[row&mask], zone); err != nil {
			c.fail(row, err)
		}
	}
}

// infiniteField is a field of an infinite date or timestamp.
func infiniteField[R Fixed](unit datetime.Unit, value int64, infinity func(sign int) R) (none R, _ error) {
	if !unit.Grows() {
		return none, errNull
	}
	return infinity(cmp.Compare(value, 0)), nil
}

func extractFromTimestamp(unit datetime.Unit, timestamp int64, zone *datetime.Zone) (decimal.Decimal, error) {
	if !datetime.IsFinite(timestamp) {
		return infiniteField(unit, timestamp, decimal.Inf)
	}
	return datetime.Extract(unit, timestamp, zone)
}

func partOfTimestamp(unit datetime.Unit, timestamp int64, zone *datetime.Zone) (float64, error) {
	if !datetime.IsFinite(timestamp) {
		return infiniteField(unit, timestamp, math.Inf)
	}
	return datetime.Part(unit, timestamp, zone), nil
}

func extractFromDate(unit datetime.Unit, date int64, _ *datetime.Zone) (decimal.Decimal, error) {
	if !datetime.IsFiniteDate(date) {
		return infiniteField(unit, date, decimal.Inf)
	}
	return datetime.ExtractDate(unit, date), nil
}

func partOfDate(unit datetime.Unit, date int64, _ *datetime.Zone) (float64, error) {
	midnight, err := datetime.FromDate(date, nil)
	if err != nil {
		return 0, err
	}
	return partOfTimestamp(unit, midnight, nil)
}

func extractFromInterval(unit datetime.Unit, iv datetime.Interval, _ *datetime.Zone) (decimal.Decimal, error) {
	return iv.Extract(unit)
}

func partOfInterval(unit datetime.Unit, iv datetime.Interval, _ *datetime.Zone) (float64, error) {
	return iv.Part(unit), nil
}

func truncInterval(unit datetime.Unit, iv datetime.Interval, _ *datetime.Zone) (datetime.Interval, error) {
	return iv.Trunc(unit)
}

func truncInZone(*Call) kernel {
	lookupUnit, lookupZone := unitLookup(types.Timestamptz, truncatable), memo(datetime.LookupZone)
	return ternary(func(unitName []byte, instant int64, zoneName []byte) (int64, error) {
		zone, zoneErr := lookupZone(zoneName)
		unit, unitErr := lookupUnit(unitName)
		if err := cmp.Or(zoneErr, unitErr); err != nil {
			return 0, err
		}
		return datetime.Trunc(unit, instant, zone)
	})
}
