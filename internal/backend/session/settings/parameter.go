package settings

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"aurora-sql/internal/backend/pgcatalog"
)

// parameter describes one run-time parameter.
type parameter struct {
	name, initial, description string
	// apply checks a value, stores its parsed form, and returns it as SHOW will print it. It is nil if the
	// parameter cannot be changed.
	apply func(v *Values, value string) (string, error)

	reported bool // the client is told of every change
	isReal   bool
	unit     string   // in which pg_settings shows the value
	choices  []string // of an enumeration
}

// variable is a parameter that SET can change.
func variable(name, initial, description string, apply func(*Values, string) (string, error)) parameter {
	return parameter{name: name, initial: initial, description: description, apply: apply}
}

// preset is a parameter that SET cannot change.
func preset(name, value, description string) parameter {
	return variable(name, value, description, nil)
}

func (p parameter) report() parameter { p.reported = true; return p }

// singleValued is a parameter with one supported value. Any comma-separated list of the given words is a synonym for it.
func singleValued(name, value, description string, words ...string) parameter {
	words = append(words, strings.ToLower(value))
	return variable(name, value, description, func(_ *Values, given string) (string, error) {
		if on, err := parseBool(given); err == nil && onOff(on) == value {
			return value, nil
		}
		for word := range strings.SplitSeq(strings.ToLower(given), ",") {
			if !slices.Contains(words, strings.TrimSpace(word)) {
				return "", errUnsupportedValue.WithHint("The only supported value is %s.", cmp.Or(value, "the empty string"))
			}
		}
		return value, nil
	})
}

// ignoredSwitch is a Boolean parameter for a feature that the server lacks. Both values are accepted, and neither has an effect.
func ignoredSwitch(name, initial, description string) parameter {
	return variable(name, initial, description, func(_ *Values, value string) (string, error) {
		on, err := parseBool(value)
		return onOff(on), err
	})
}

func enumeration(name, initial, description string, choices []string, apply func(*Values, string)) parameter {
	p := variable(name, initial, description, func(v *Values, value string) (string, error) {
		shown, err := oneOf(value, choices...)
		apply(v, shown)
		return shown, err
	})
	p.choices = choices
	return p
}

func timeout(name, description string, field func(*Values) *time.Duration) parameter {
	p := variable(name, "0", description, func(v *Values, value string) (_ string, err error) {
		*field(v), err = parseTimeout(value)
		return formatTimeout(*field(v)), err
	})
	p.unit = "ms"
	return p
}

// deadlockTimeout is kept whatever its value, since a deadlock is found as soon as it forms.
func deadlockTimeout() parameter {
	p := variable("deadlock_timeout", "1s", "The longest that a deadlock goes unnoticed.", func(_ *Values, value string) (string, error) {
		limit, err := parseTimeout(value)
		return formatTimeout(limit), err
	})
	p.unit = "ms"
	return p
}

func locale(name, description string) parameter {
	return singleValued(name, pgcatalog.Locale, description, "c", "posix", "c.utf8")
}
