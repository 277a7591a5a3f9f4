package settings

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// The parsers return these, and invalidValue adds the parameter's name and value.
var (
	errInvalidValue     = sqlerr.New(sqlerr.InvalidParameterValue, "invalid value")
	errUnsupportedValue = sqlerr.New(sqlerr.FeatureNotSupported, "unsupported value")
)

func invalidValue(name, value string, cause error) error {
	err := *sqlerr.From(cause)
	err.Message += ` for parameter "` + name + `": "` + value + `"`
	return &err
}

func oneOf(value string, choices ...string) (string, error) {
	if value = strings.ToLower(value); slices.Contains(choices, value) {
		return value, nil
	}
	return "", errInvalidValue.WithHint("Available values: %s.", strings.Join(choices, ", "))
}

func parseIsolation(value string) (string, error) {
	if strings.EqualFold(value, "serializable") {
		return "", errUnsupportedValue.WithHint("The strictest level is repeatable read.")
	}
	return oneOf(value, "read uncommitted", ReadCommitted, RepeatableRead)
}

func parseBool(value string) (bool, error) {
	parsed, err := codec.Parse(types.Bool.Type(), value, nil)
	if err != nil {
		return false, errInvalidValue.WithHint("The value must be on or off.")
	}
	return parsed.Int != 0, nil
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// parseTimeout reads a number of milliseconds or an interval.
func parseTimeout(value string) (time.Duration, error) {
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		value += " ms"
	}
	parsed, err := codec.Parse(types.Interval.Type(), value, nil)
	interval := parsed.Interval
	millis := math.Round((float64(interval.Micros) + float64(interval.Days)*float64(datetime.Day)) / 1000)
	if err != nil || interval.Months != 0 || millis < 0 || millis > math.MaxInt32 {
		return 0, errInvalidValue.WithHint("Give milliseconds, or a duration such as '5 s', of at most 24 days.")
	}
	return time.Duration(millis) * time.Millisecond, nil
}

// formatTimeout uses the largest unit that divides a timeout.
func formatTimeout(timeout time.Duration) string {
	if timeout == 0 {
		return "0"
	}
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"d", 24 * time.Hour}, {"h", time.Hour}, {"min", time.Minute}, {"s", time.Second}} {
		if timeout%unit.length == 0 {
			return strconv.FormatInt(int64(timeout/unit.length), 10) + unit.name
		}
	}
	return strconv.FormatInt(timeout.Milliseconds(), 10) + "ms"
}

// BoolOption parses a statement's Boolean option, with the spellings and the errors of a parameter.
func BoolOption(name, value string) (bool, error) {
	on, err := parseBool(value)
	if err != nil {
		return false, invalidValue(name, value, err)
	}
	return on, nil
}

// EnumOption parses a statement's option that takes one of some lower-case words, with the errors of a parameter.
func EnumOption(name, value string, choices ...string) (string, error) {
	choice, err := oneOf(value, choices...)
	if err != nil {
		return "", invalidValue(name, value, err)
	}
	return choice, nil
}
