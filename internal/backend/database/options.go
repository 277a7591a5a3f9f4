package database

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

// optionNames lists the options that each kind of relation takes.
var optionNames = map[catalog.Kind][]string{
	catalog.Stream:           {"event_time", "slack", "idle_timeout", "max_ahead", "retention", "max_bytes"},
	catalog.DerivedStream:    {"event_time", "retention", "max_bytes", "qos_latency", "qos_loss", "qos_value"},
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

// chooseEventTime settles which column, if any, orders an input stream.
func (c *change) chooseEventTime(relation *catalog.Relation, options []sqlfront.Option) error {
	if i := slices.IndexFunc(options, func(o sqlfront.Option) bool { return o.Name == "event_time" }); i >= 0 {
		return setEventTime(relation, options[i])
	}
	var candidates []string
	for _, column := range relation.Columns {
		if column.Type.IsTimestamp() {
			candidates = append(candidates, column.Name)
		}
	}
	switch len(candidates) {
	case 0:
		return nil
	case 1:
		c.notice(sqlerr.New(sqlerr.SuccessfulCompletion, `stream "%s" takes column "%s" as its event time`, relation.Name, candidates[0]))
		return setEventTime(relation, sqlfront.Option{Text: candidates[0], Location: -1})
	}
	return sqlerr.New(sqlerr.InvalidTableDefinition, `stream "%s" has several timestamp columns: which is its event time?`, relation.Name).
		WithDetail("They are %s.", strings.Join(candidates, ", ")).
		WithHint("Add WITH (event_time = %s).", sqlfront.QuoteLiteral(candidates[0]))
}

func setEventTime(relation *catalog.Relation, option sqlfront.Option) error {
	if option.Text == catalog.CommitTimeName {
		return nil
	}
	i := relation.ColumnIndex(option.Text)
	if i < 0 {
		return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" named as event_time does not exist`, option.Text).At(option.Location)
	}
	column := &relation.Columns[i]
	if !column.Type.IsTimestamp() && !column.Type.IsInteger() {
		return sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" is of type %s and cannot be the event time`, column.Name, column.Type).
			At(option.Location).WithHint("An event time is a timestamp, a timestamptz or an integer.")
	}
	relation.Time, column.IsTime, column.NotNull = i, true, true
	return nil
}

func (c *change) initOptions(relation *catalog.Relation, options []sqlfront.Option) error {
	relation.Options = defaultOptions(relation)
	c.chooseClock(relation)
	return c.setOptions(relation, options)
}

func (c *change) setOptions(relation *catalog.Relation, options []sqlfront.Option) error {
	for i, option := range options {
		err := c.setOption(relation, option)
		if slices.ContainsFunc(options[:i], func(earlier sqlfront.Option) bool { return earlier.Name == option.Name }) {
			err = sqlerr.New(sqlerr.InvalidParameterValue, `option "%s" specified more than once`, option.Name)
		}
		if err != nil {
			return sqlerr.From(err).At(option.Location)
		}
	}
	return nil
}

func (c *change) setOption(relation *catalog.Relation, option sqlfront.Option) (err error) {
	if err := checkOption(relation, option.Name); err != nil {
		return err
	}
	switch options := &relation.Options; option.Name {
	case "retention":
		options.Retention, err = c.retention(option)
	case "qos_latency", "qos_loss", "qos_value":
		err = options.Quality.Set(option.Name, option.Text)
	case "lookups":
		options.Lookups, err = parseLookups(option)
	case "on_error":
		options.SkipErrors, err = skipsErrors(option)
	case "max_bytes":
		options.MaxBytes, err = maxBytes(option)
	case "change_retention":
		options.ChangeRetention, err = c.retention(option)
	case "event_time", "slack", "idle_timeout", "max_ahead":
		err = c.setTimeOption(relation, option)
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

func (c *change) duration(option sqlfront.Option, timeKind types.Kind) (int64, error) {
	if option.Value == nil {
		return 0, errNoValue(option)
	}
	return translate.Duration(option.Value, timeKind, c.environment())
}

func (c *change) positiveDuration(option sqlfront.Option) (int64, error) {
	d, err := c.duration(option, types.Timestamptz)
	if err == nil && d == 0 {
		err = sqlerr.New(sqlerr.InvalidParameterValue, `option "%s" must be greater than zero`, option.Name)
	}
	return d, err
}

func (c *change) retention(option sqlfront.Option) (retention.Period, error) {
	switch {
	case option.Value == nil:
		return retention.Off, errNoValue(option)
	case strings.EqualFold(option.Text, "off"):
		return retention.Off, nil
	}
	return translate.Retention(option.Value, option.Name, c.environment())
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
	if strings.EqualFold(option.Text, "off") {
		return 0, nil
	}
	size, err := bytesize.Parse(option.Text)
	if err == nil && size == 0 {
		err = sqlerr.New(sqlerr.InvalidParameterValue, `option "%s" must be greater than zero`, option.Name).WithHint("Write off for no cap.")
	}
	return size, err
}
