package builtin

import (
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// LeastResult and GreatestResult name the calls that bound calendar arithmetic over the timestamps from
// their first argument to their second. With an interval as the third, the arithmetic is to add that. Otherwise
// it converts to the other kind of timestamp, in the zone that the third names, or else in the session's.
const (
	LeastResult    = "LEAST_RESULT"
	GreatestResult = "GREATEST_RESULT"
)

func timeRangeFunctions() []function {
	var list []function
	for name, end := range map[string]func(datetime.Range, error) (int64, error){
		LeastResult:    func(r datetime.Range, err error) (int64, error) { return r.Low, err },
		GreatestResult: func(r datetime.Range, err error) (int64, error) { return r.High, err },
	} {
		for _, way := range []struct {
			from, to types.Kind
			convert  func(datetime.Range, *datetime.Zone) (datetime.Range, error)
		}{
			{types.Timestamp, types.Timestamptz, datetime.Range.FromLocal},
			{types.Timestamptz, types.Timestamp, datetime.Range.ToLocal},
		} {
			add := perSite(func(c *Call) kernel {
				return ternary(func(low, high int64, iv datetime.Interval) (int64, error) {
					return end(datetime.Range{Low: low, High: high}.Add(iv, c.zoneFor(way.from)))
				})
			})
			inSessionZone := perSite(func(c *Call) kernel {
				return binary(func(low, high int64) (int64, error) {
					return end(way.convert(datetime.Range{Low: low, High: high}, c.env.Zone))
				})
			})
			inNamedZone := perSite(func(*Call) kernel {
				lookup := memo(datetime.LookupZone)
				return ternary(func(low, high int64, name []byte) (int64, error) {
					zone, err := lookup(name)
					if err != nil {
						return 0, err
					}
					return end(way.convert(datetime.Range{Low: low, High: high}, zone))
				})
			})
			list = append(list,
				def(name, way.from, add, way.from, way.from, types.Interval).zonedIf(way.from),
				def(name, way.to, inSessionZone, way.from, way.from).stable(),
				def(name, way.to, inNamedZone, way.from, way.from, types.Text),
			)
		}
	}
	return list
}
