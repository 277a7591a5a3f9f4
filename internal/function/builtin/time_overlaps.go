package builtin

import (
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// overlapFunctions lists the forms of (start, end or length) OVERLAPS (start, end or length).
func overlapFunctions() (list []function) {
	for _, kind := range []types.Kind{types.Timestamp, types.Timestamptz, types.Time} {
		for _, first := range []types.Kind{kind, types.Interval} {
			for _, second := range []types.Kind{kind, types.Interval} {
				list = append(list, def("overlaps", types.Bool, kernel(overlaps), kind, first, kind, second).nonStrict().zonedIf(kind))
			}
		}
	}
	return list
}

// period has its earlier end first. If only one end is known, that is its start.
type period struct {
	start, end int64
	hasEnd     bool
}

// periodAt reads a pair of arguments, and gives errNull if neither end is known.
func (c *Call) periodAt(arg, row int) (p period, err error) {
	from, to := c.args[arg], c.args[arg+1]
	isLength := to.Type.Kind == types.Interval
	switch {
	case from.NullAt(row) && (isLength || to.NullAt(row)):
		return p, errNull
	case from.NullAt(row):
		return period{start: to.IntAt(row)}, nil
	case to.NullAt(row):
		return period{start: from.IntAt(row)}, nil
	case !isLength:
		p.end = to.IntAt(row)
	case from.Type.Kind == types.Time:
		p.end = (from.IntAt(row) + to.Intervals[row&to.Mask()].Micros%datetime.Day + datetime.Day) % datetime.Day
	default:
		p.end, err = datetime.Add(from.IntAt(row), to.Intervals[row&to.Mask()], c.zoneFor(from.Type.Kind))
	}
	return period{min(from.IntAt(row), p.end), max(from.IntAt(row), p.end), true}, err
}

func overlaps(c *Call) {
	eachRow(c, func(row int) (int64, error) {
		a, err := c.periodAt(0, row)
		if err != nil {
			return 0, err
		}
		b, err := c.periodAt(2, row)
		if b.start < a.start {
			a, b = b, a
		}
		switch {
		case err != nil:
			return 0, err
		case a.start < b.start && a.hasEnd && b.start < a.end:
			return 1, nil
		case !a.hasEnd || !b.hasEnd:
			return 0, errNull
		}
		return truth(a.start == b.start), nil
	})
}
