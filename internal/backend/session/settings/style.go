package settings

import (
	"slices"
	"strconv"
	"strings"

	"aurora-sql/internal/value/datetime"
)

// styleParameters change how values are written.
var styleParameters = []parameter{
	enumeration("bytea_output", "hex", "How bytea is shown.", []string{"escape", "hex"},
		func(v *Values, value string) { v.Style.EscapesBytea = value == "escape" }),
	singleValued("DateStyle", "ISO, MDY", "How dates are shown, and the order of their fields in input.", "iso", "mdy", "us").report(),
	variable("extra_float_digits", "1", "How floats are shown: above 0 in the shortest exact form, and otherwise rounded.", applyFloatDigits),
	parameter{
		name: "IntervalStyle", initial: intervalStyles[datetime.PostgresIntervals], description: "How intervals are shown.",
		apply: applyIntervalStyle, choices: intervalStyles,
	}.report(),
}

func applyFloatDigits(v *Values, value string) (string, error) {
	digits, err := parseQuantity(value, "", -15, 3)
	v.Style.RoundsFloats, v.Style.ExtraDigits = digits <= 0, int(min(digits, 0))
	return strconv.FormatInt(digits, 10), err
}

var intervalStyles = []string{
	datetime.PostgresIntervals: "postgres", datetime.VerboseIntervals: "postgres_verbose", datetime.ISOIntervals: "iso_8601",
}

func applyIntervalStyle(v *Values, value string) (string, error) {
	if strings.EqualFold(value, "sql_standard") { // which also changes how signs are read
		return "", errUnsupportedValue.WithHint("The supported values are %s.", strings.Join(intervalStyles, ", "))
	}
	shown, err := oneOf(value, intervalStyles...)
	v.Style.Intervals = datetime.IntervalStyle(max(slices.Index(intervalStyles, shown), 0))
	return shown, err
}
