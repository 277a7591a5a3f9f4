package option

import (
	"slices"
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// ChooseEventTime picks the column, if any, that orders an input stream: the one named by event_time, or else its only
// timestamp.
func (p Parser) ChooseEventTime(relation *catalog.Relation, options []sqlfront.Option) error {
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
		p.notice(sqlerr.New(sqlerr.SuccessfulCompletion, `stream "%s" takes column "%s" as its event time`, relation.Name, candidates[0]))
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

func defaultMaxAhead(time types.Kind) int64 {
	switch time {
	case types.Timestamptz:
		return stored.FastClock
	case types.Timestamp:
		return stored.FastClock + 14*datetime.Hour // the furthest that a local clock runs ahead of UTC
	}
	return catalog.ProportionalMaxAhead
}

// setTimeOption sets event_time, slack, idle_timeout or max_ahead.
func (p Parser) setTimeOption(relation *catalog.Relation, option sqlfront.Option) (err error) {
	options, time, isOff := &relation.Options, relation.TimeKind(), isOff(option)
	switch option.Name {
	case "event_time":
		if relation.Kind == catalog.DerivedStream {
			options.ChoseCommitTime = true
			return checkDerivedEventTime(option)
		}
	case "slack":
		if options.Slack, options.HasSlack = 0, !isOff; !isOff && option.Text != "0" { // 0 needs no unit
			options.Slack, err = p.duration(option, time)
		}
	case "idle_timeout":
		if options.IdleTimeout = 0; !isOff {
			options.IdleTimeout, err = p.positiveDuration(option)
			p.chooseClock(relation)
		}
	case "max_ahead":
		options.MaxAhead, err = p.maxAhead(option, time)
	}
	return err
}

// chooseClock records the time zone in which a stream's timestamps without a zone are compared with the clock. It
// presumes the session's.
func (p Parser) chooseClock(relation *catalog.Relation) {
	if relation.Kind == catalog.Stream && relation.TimeKind() == types.Timestamp {
		relation.Options.ClockZone = p.environment().Eval.Zone.Name()
	}
}

func checkDerivedEventTime(option sqlfront.Option) error {
	if option.Text == catalog.CommitTimeName {
		return nil
	}
	return sqlerr.New(sqlerr.InvalidParameterValue, `column "%s" cannot be made the event time of a derived stream`, option.Text).
		WithDetail("A derived stream keeps the event time that its query selects unchanged. The only other choice is _time.").
		WithHint("To go by a time that is computed, write the rows to a stream that has it as its event time, as CREATE SINK does.")
}

func (p Parser) maxAhead(option sqlfront.Option, time types.Kind) (int64, error) {
	switch strings.ToLower(option.Text) {
	case "off":
		return catalog.NoMaxAhead, nil
	case "auto":
		return defaultMaxAhead(time), nil
	}
	length, err := p.duration(option, time)
	if err == nil && length == 0 && time.IsInteger() {
		err = sqlerr.New(sqlerr.InvalidParameterValue, `option "%s" must be greater than zero`, option.Name).WithHint("Write off for no limit.")
	}
	return length, err
}
