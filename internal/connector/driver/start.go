package driver

import (
	"strings"
	"time"

	"aurora-sql/internal/value/datetime"
)

// StartOption is for sources whose systems keep old messages.
var StartOption = Option{Name: "start", Type: Text, Default: "earliest", Fixed: true,
	Doc: "Where a new source begins: `earliest`, `latest`, or a time such as `2025-06-01 09:00+00`."}

// Start is the value of StartOption. The zero value is the earliest message.
type Start struct {
	Latest bool
	Time   time.Time
}

// Start reads StartOption.
func (s *Spec) Start() (Start, error) {
	text := strings.ToLower(s.Options.Text(StartOption.Name))
	if text == "earliest" || text == "latest" {
		return Start{Latest: text == "latest"}, nil
	}
	instant, err := datetime.ParseTimestamptz([]byte(text), s.Zone)
	start := Start{Time: datetime.ToTime(instant)}
	if year := start.Time.Year(); err != nil || !datetime.IsFinite(instant) || year < 1970 || year > 2200 { // brokers count nanoseconds
		return Start{}, InvalidOption(StartOption.Name, "must be earliest, latest, or a time between the years 1970 and 2200")
	}
	return start, nil
}
