package builtin

import (
	"aurora-sql/internal/datetime"
	"aurora-sql/internal/types"
)

// timeTextFunctions lists the functions whose second argument is a template.
func timeTextFunctions() []function {
	const text = types.Text
	return []function{
		def("to_char", text, timeToChar(timestampToChar), types.Timestamp, text).stable(),
		def("to_char", text, timeToChar(timestamptzToChar), types.Timestamptz, text).stable(),
		def("to_char", text, timeToChar(intervalToChar), types.Interval, text).stable(),
		def("to_timestamp", types.Timestamptz, timeFromChar((*datetime.Pattern).ParseTimestamptz), text, text).stable(),
		def("to_date", types.Date, timeFromChar(dateFromChar), text, text).stable(),
	}
}

func timeToChar[A Fixed](format func(dst []byte, value A, p *datetime.Pattern, zone *datetime.Zone) ([]byte, error)) perSite {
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
