package settings

import (
	"iter"
	"math"
	"strconv"

	"aurora-sql/internal/backend/pgcatalog"
)

// isListed is false for the parameters that PostgreSQL keeps out of SHOW ALL and pg_settings.
func (p *parameter) isListed() bool {
	return p.name != roleSetting && p.name != sessionAuthorization && p.name != isSuperuser
}

func (p *parameter) typeName() string {
	_, notNumber := strconv.Atoi(p.initial)
	switch {
	case p.choices != nil:
		return "enum"
	case p.isReal:
		return "real"
	case notNumber == nil || p.unit != "":
		return "integer"
	case (p.initial == "on" || p.initial == "off") && p.name != "aurora.fetch_timeout":
		return "bool"
	}
	return "string"
}

// Listed yields the name and description of each parameter that SHOW ALL lists.
func Listed() iter.Seq2[string, string] {
	return func(yield func(name, description string) bool) {
		for _, p := range parameters {
			if p.isListed() && !yield(p.name, p.description) {
				return
			}
		}
	}
}

// Describe returns the rows of pg_settings. It takes the current values from lookup, because those of the
// transaction and of the server are not kept here.
func (s *State) Describe(lookup func(name string) (string, bool)) (list []pgcatalog.Setting) {
	for _, p := range parameters {
		value, _ := lookup(p.name)
		setting := pgcatalog.Setting{
			Name: p.name, Description: p.description, Type: p.typeName(), Choices: p.choices, Fixed: p.apply == nil,
			Value: value, Initial: p.initial, Reset: s.defaults.Get(p.name),
		}
		if setting.Fixed {
			setting.Initial, setting.Reset = value, value
		}
		if setting.Unit = p.unit; p.unit != "" {
			setting.Value, setting.Initial, setting.Reset = p.inUnits(setting.Value), p.inUnits(setting.Initial), p.inUnits(setting.Reset)
		}
		if p.isListed() {
			list = append(list, setting)
		}
	}
	return list
}

// inUnits converts a value to the parameter's unit. The value came from apply, so it is valid.
func (p *parameter) inUnits(shown string) string {
	if p.unit == "ms" {
		timeout, _ := parseTimeout(shown)
		return strconv.FormatInt(timeout.Milliseconds(), 10)
	}
	n, _ := parseQuantity(shown, p.unit, 0, math.MaxInt32)
	return strconv.FormatInt(n, 10)
}
