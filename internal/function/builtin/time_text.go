package builtin

import (
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// timeTextFunctions lists the functions whose second argument is a template.
func timeTextFunctions() []function {
	const text = types.Text
	return []function{
		def("to_char", text, timestampsToChar(timestampToChar, datetime.Day), types.Timestamp, text).stable(),
		def("to_char", text, timestampsToChar(timestamptzToChar, datetime.Second), types.Timestamptz, text).stable(),
		def("to_char", text, timeToChar(intervalToChar), types.Interval, text).stable(),
		def("to_timestamp", types.Timestamptz, timeFromChar((*datetime.Pattern).ParseTimestamptz), text, text).stable(),
		def("to_date", types.Date, timeFromChar(dateFromChar), text, text).stable(),
	}
}

type timeFormat[A Fixed] func(dst []byte, value A, p *datetime.Pattern, zone *datetime.Zone) ([]byte, error)

// timestampsToChar formats only the first row of a train, if the template is constant and would give the same text for
// every row. The rows must also lie within one period, so that the zone's offset cannot change among them.
func timestampsToChar(format timeFormat[int64], period int64) perSite {
	const shortTemplate = 100
	return func(c *Call) kernel {
		byRow := timeToChar(format)(c)
		template, _ := c.constant(1)
		pattern, err := datetime.CompilePattern(template.Text)
		if err != nil || template.Text == "" || len(template.Text) > shortTemplate {
			return byRow
		}
		return func(c *Call) {
			values := c.args[0].Ints
			if len(values) < 2 || !inOnePeriod(values, min(pattern.Grain(), period)) {
				byRow(c)
				return
			}
			text, err := format(c.out.Bytes, values[0], pattern, c.env.Zone)
			if err == nil {
				c.out.Bytes, err = c.repeat(text[:0], text, int64(c.rows))
			}
			if err != nil {
				byRow(c)
				return
			}
			for row := range c.rows {
				c.out.Offsets = append(c.out.Offsets, uint32((row+1)*len(text)))
			}
		}
	}
}

// inOnePeriod reports whether all the timestamps lie in one aligned period, whose length must divide a day.
func inOnePeriod(timestamps []int64, length int64) bool {
	start := timestamps[0] - datetime.TimeOfDay(timestamps[0])%length
	for _, timestamp := range timestamps {
		if uint64(timestamp-start) >= uint64(length) {
			return false
		}
	}
	return true
}

func timeToChar[A Fixed](format timeFormat[A]) perSite {
	return func(c *Call) kernel {
		compile := memo(datetime.CompilePattern)
		return binaryText(func(dst []byte, value A, template []byte) ([]byte, error) {
			if len(template) == 0 {
				return nil, errNull
			}
			pattern, err := compile(template)
			if err != nil {
				return nil, err
			}
			return format(dst, value, pattern, c.env.Zone)
		})
	}
}

func timestampToChar(dst []byte, timestamp int64, p *datetime.Pattern, _ *datetime.Zone) ([]byte, error) {
	if !datetime.IsFinite(timestamp) {
		return nil, errNull
	}
	return p.AppendTimestamp(dst, timestamp), nil
}

func timestamptzToChar(dst []byte, instant int64, p *datetime.Pattern, zone *datetime.Zone) ([]byte, error) {
	if !datetime.IsFinite(instant) {
		return nil, errNull
	}
	return p.AppendTimestamptz(dst, instant, zone), nil
}

func intervalToChar(dst []byte, iv datetime.Interval, p *datetime.Pattern, _ *datetime.Zone) ([]byte, error) {
	return p.AppendInterval(dst, iv)
}

func timeFromChar(parse func(p *datetime.Pattern, text []byte, zone *datetime.Zone) (int64, error)) perSite {
	return func(c *Call) kernel {
		compile := memo(datetime.CompilePattern)
		return binary(func(text, template []byte) (int64, error) {
			pattern, err := compile(template)
			if err != nil {
				return 0, err
			}
			return parse(pattern, text, c.env.Zone)
		})
	}
}

func dateFromChar(p *datetime.Pattern, text []byte, _ *datetime.Zone) (int64, error) {
	return p.ParseDate(text)
}
