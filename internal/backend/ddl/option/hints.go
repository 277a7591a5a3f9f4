package option

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
)

// PostgreSQL's storage parameters change no result, and have no effect here. They are checked and recorded: see catalog.Hints.

// hint checks the value of one parameter.
type hint func(name, value string) error

var tableHints = map[string]hint{
	"fillfactor":                            integer(10, 100),
	"toast_tuple_target":                    integer(128, 8160),
	"parallel_workers":                      integer(0, 1024),
	"autovacuum_enabled":                    boolean(),
	"autovacuum_vacuum_threshold":           integer(0, math.MaxInt32),
	"autovacuum_vacuum_insert_threshold":    integer(-1, math.MaxInt32),
	"autovacuum_analyze_threshold":          integer(0, math.MaxInt32),
	"autovacuum_vacuum_scale_factor":        number(0, 100),
	"autovacuum_vacuum_insert_scale_factor": number(0, 100),
	"autovacuum_analyze_scale_factor":       number(0, 100),
	"autovacuum_vacuum_cost_delay":          number(0, 100),
	"autovacuum_vacuum_cost_limit":          integer(1, 10000),
	"autovacuum_freeze_min_age":             integer(0, 1e9),
	"autovacuum_freeze_max_age":             integer(1e5, 2e9),
	"autovacuum_freeze_table_age":           integer(0, 2e9),
	"autovacuum_multixact_freeze_min_age":   integer(0, 1e9),
	"autovacuum_multixact_freeze_max_age":   integer(1e4, 2e9),
	"autovacuum_multixact_freeze_table_age": integer(0, 2e9),
	"log_autovacuum_min_duration":           integer(-1, math.MaxInt32),
	"vacuum_index_cleanup":                  boolean("auto"),
	"vacuum_truncate":                       boolean(),
}

var columnHints = map[string]hint{"n_distinct": number(-1, math.MaxFloat64), "n_distinct_inherited": number(-1, math.MaxFloat64)}

// ToastPrefix begins the name of a parameter for the table in which PostgreSQL keeps large values.
const ToastPrefix = "toast."

func hintOf(relation *catalog.Relation, name string) hint {
	if relation.Kind == catalog.View {
		return viewHints[name]
	} else if !relation.IsStored() {
		return nil
	}
	return tableHints[strings.TrimPrefix(name, ToastPrefix)]
}

func integer(least, greatest float64) hint {
	return bounded("integer", least, greatest)
}

func number(least, greatest float64) hint {
	return bounded("floating point", least, greatest)
}

func bounded(kind string, least, greatest float64) hint {
	return func(name, text string) error {
		switch value, err := strconv.ParseFloat(text, 64); {
		case err != nil || math.IsNaN(value):
			return sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for %s option "%s": %s`, kind, name, text)
		case value < least || value > greatest:
			return sqlerr.New(sqlerr.InvalidParameterValue, `value %s out of bounds for option "%s"`, text, name).
				WithDetail(`Valid values are between "%.10g" and "%.10g".`, least, greatest)
		}
		return nil
	}
}

func boolean(others ...string) hint {
	return func(name, text string) error {
		if !slices.Contains(append(strings.Fields("true false on off yes no t f y n 1 0"), others...), strings.ToLower(text)) {
			return sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for boolean option "%s": %s`, name, text)
		}
		return nil
	}
}

func setHint(hints *catalog.Hints, option sqlfront.Option, check hint) error {
	value := option.Text
	if option.Value == nil {
		value = "true"
	}
	resetHint(hints, option.Name)
	hints.Options = append(hints.Options, option.Name+"="+value)
	return check(option.Name, value)
}

func resetHint(hints *catalog.Hints, name string) {
	hints.Options = slices.DeleteFunc(slices.Clone(hints.Options), func(set string) bool { return strings.HasPrefix(set, name+"=") })
}

// ChangeColumnHints sets or resets some parameters of a column.
func ChangeColumnHints(hints *catalog.Hints, options []sqlfront.Option, reset bool) error {
	for _, option := range options {
		check := columnHints[option.Name]
		if reset {
			resetHint(hints, option.Name)
		} else if check == nil {
			return sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized parameter "%s"`, option.Name)
		} else if err := setHint(hints, option, check); err != nil {
			return err
		}
	}
	return nil
}

// ListHints writes the parameters among some hints as SQL.
func ListHints(hints catalog.Hints) (list []string) {
	for _, set := range hints.Options {
		name, value, _ := strings.Cut(set, "=")
		list = append(list, name+" = "+sqlfront.QuoteLiteral(value))
	}
	return list
}
