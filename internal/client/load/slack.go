package load

import (
	"fmt"
	"math"
	"strings"
	"time"

	"aurora-sql/internal/client/tabular"
	"aurora-sql/internal/value/datetime"
)

// maxAhead is the default of a stream's max_ahead.
const maxAhead = 5 * time.Minute

// disorder tracks the furthest that a column's value has fallen behind the greatest before it.
type disorder struct {
	greatest, furthest float64
	leader             tabular.Place // of the greatest
	ahead, behind      tabular.Place // of the two that are furthest apart
}

// add passes over a value beyond the horizon, which would not move the watermark, and so makes no row late.
func (d *disorder) add(value, horizon float64, place tabular.Place) {
	switch {
	case value > horizon:
	case d.leader.Number == 0 || value > d.greatest:
		d.greatest, d.leader = value, place
	case d.greatest-value > d.furthest:
		d.furthest, d.ahead, d.behind = d.greatest-value, d.leader, place
	}
}

// disorder returns a column's disorder, in microseconds or in the units of an integer.
func (j *job) disorder(c *inferred) disorder {
	if order, err := j.survey.dateOrder(c.column); err == nil && c.times.fitsAll() {
		return c.timeOrder[order%2]
	}
	switch e := j.survey.epoch(c.column, c.numbers.best()); {
	case e == nil || !strings.HasPrefix(c.sqlType, "timestamp"):
		return c.numberOrder[c.numbers.best()]
	case e.micros == nil:
		return c.stampOrder
	}
	return c.epochOrder
}

func roundSlack(behind float64, inMicros bool) string {
	if !inMicros {
		return fmt.Sprintf("%.0f", math.Ceil(behind))
	}
	size, unit := datetime.Second, "second"
	for _, larger := range []struct {
		size int64
		unit string
	}{{datetime.Minute, "minute"}, {datetime.Hour, "hour"}, {datetime.Day, "day"}} {
		if behind >= 2*float64(larger.size) {
			size, unit = larger.size, larger.unit
		}
	}
	count := math.Ceil(behind / float64(size))
	if count > 1 {
		unit += "s"
	}
	return fmt.Sprintf("%.0f %s", count, unit)
}
