// Package option reads the WITH (…) options of streams, tables, views and sources, and writes them back as SQL.
package option

import (
	"cmp"
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/bytesize"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// Parser checks the options of a statement, and stores them in the definition that it makes.
type Parser struct {
	environment func() *translate.Env
	notice      func(*sqlerr.Error)
}

// NewParser returns a parser that evaluates constants in an environment, and sends its notices to a function.
func NewParser(environment func() *translate.Env, notice func(*sqlerr.Error)) Parser {
	return Parser{environment, notice}
}

// optionNames lists the options that each kind of relation takes.
var optionNames = map[catalog.Kind][]string{
	catalog.Stream:           {"event_time", "slack", "idle_timeout", "max_ahead", "retention", "max_bytes", "unique_key", "unique_for"},
	catalog.DerivedStream:    {"event_time", "retention", "max_bytes", "qos_latency", "qos_loss", "qos_value"},
	catalog.View:             {"check_option"},
	catalog.Table:            {"change_retention"},
	catalog.MaterializedView: {"lookups", "retention", "change_retention", "on_error", "qos_latency", "qos_loss", "qos_value"},
}

func defaultOptions(relation *catalog.Relation) (options catalog.Options) {
	if relation.HasContents() {
		options.ChangeRetention = retention.Period{Micros: datetime.Hour}
	}
	if relation.Kind == catalog.Stream {
		options.MaxAhead = defaultMaxAhead(relation.TimeKind())
	}
	return options
}

// Init gives a new relation its default options, and then applies those of its statement.
func (p Parser) Init(relation *catalog.Relation, options []sqlfront.Option) error {
	relation.Options = defaultOptions(relation)
	p.chooseClock(relation)
	return p.Set(relation, options)
}

// Set applies options to a stream, a table or a view.
func (p Parser) Set(relation *catalog.Relation, options []sqlfront.Option) error {
	for i, option := range options {
		err := p.set(relation, option)
		if slices.ContainsFunc(options[:i], func(earlier sqlfront.Option) bool { return earlier.Name == option.Name }) {
			err = sqlerr.New(sqlerr.InvalidParameterValue, `option "%s" specified more than once`, option.Name)
		}
		if err != nil {
			return sqlerr.From(err).At(option.Location)
		}
	}
	return settleUniqueness(relation, options)
}

func (p Parser) set(relation *catalog.Relation, option sqlfront.Option) (err error) {
	if check := hintOf(relation, option.Name); check != nil {
		return setHint(&relation.Options.Hints, option, check)
	}
	if err := checkOption(relation, option.Name); err != nil {
		return err
	}
	switch options := &relation.Options; option.Name {
	case "retention":
		options.Retention, err = p.retention(option)
	case "qos_latency", "qos_loss", "qos_value":
		err = options.Quality.Set(option.Name, option.Text)
	case "check_option":
		options.CheckOption, err = parseCheckOption(option)
	case "lookups":
		options.Lookups, err = parseLookups(option)
	case "on_error":
		options.SkipErrors, err = skipsErrors(option)
	case "max_bytes":
		options.MaxBytes, err = maxBytes(option)
	case "change_retention":
		options.ChangeRetention, err = p.retention(option)
	case "event_time", "slack", "idle_timeout", "max_ahead":
		err = p.setTimeOption(relation, option)
	case "unique_key", "unique_for":
		err = p.setUniqueOption(relation, option)
	}
	return err
}

// checkOption refuses an option that would have no effect on a relation.
func checkOption(relation *catalog.Relation, name string) error {
	misfit := sqlerr.New(sqlerr.InvalidParameterValue, `option "%s" does not apply to %s "%s"`, name, relation.Kind, relation.Name)
	taken := optionNames[relation.Kind]
	switch {
	case !slices.Contains(taken, name):
		return sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized option "%s"`, name).
			WithHint("The options of a %s are: %s.", relation.Kind, cmp.Or(strings.Join(taken, ", "), "none"))
	case name != "slack" && name != "idle_timeout" && name != "max_ahead":
	case relation.Time == catalog.ByCommitTime:
		return misfit.WithHint("It has no event time: its rows are ordered by _time, which follows the clock.")
	case name == "idle_timeout" && relation.TimeKind().IsInteger():
		return misfit.WithHint("Its event time is an integer, which cannot be compared with the clock.")
	}
	return nil
}

func (p Parser) duration(option sqlfront.Option, timeKind types.Kind) (int64, error) {
	if option.Value == nil {
		return 0, errNoValue(option)
	}
	return translate.Duration(option.Value, timeKind, p.environment())
}

func (p Parser) positiveDuration(option sqlfront.Option) (int64, error) {
	d, err := p.duration(option, types.Timestamptz)
	if err == nil && d == 0 {
		err = sqlerr.New(sqlerr.InvalidParameterValue, `option "%s" must be greater than zero`, option.Name)
	}
	return d, err
}

func (p Parser) retention(option sqlfront.Option) (retention.Period, error) {
	switch {
	case option.Value == nil:
		return retention.Off, errNoValue(option)
	case isOff(option):
		return retention.Off, nil
	}
	return translate.Retention(option.Value, option.Name, p.environment())
}

func errNoValue(option sqlfront.Option) error {
	return sqlerr.New(sqlerr.SyntaxError, `option "%s" needs a value`, option.Name)
}

func skipsErrors(option sqlfront.Option) (bool, error) {
	if skips := strings.EqualFold(option.Text, "skip"); skips || strings.EqualFold(option.Text, "fail") {
		return skips, nil
	}
	return false, sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for option "%s": "%s"`, option.Name, option.Text).
		WithHint("It is 'fail' or 'skip'.")
}

func maxBytes(option sqlfront.Option) (int64, error) {
	if isOff(option) {
		return 0, nil
	}
	size, err := bytesize.Parse(option.Text)
	if err == nil && size == 0 {
		err = sqlerr.New(sqlerr.InvalidParameterValue, `option "%s" must be greater than zero`, option.Name).WithHint("Write off for no cap.")
	}
	return size, err
}

const noLookups = "none"

// parseLookups reads the option lookups.
func parseLookups(option sqlfront.Option) (catalog.Lookups, error) {
	switch value := catalog.Lookups(strings.ToLower(option.Text)); value {
	case noLookups:
		return catalog.NoLookups, nil
	case catalog.JoinLookups, catalog.AllLookups:
		return value, nil
	}
	return "", sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for option "lookups": "%s"`, option.Text).
		WithHint("It is 'none', 'joins' or 'all'.")
}
