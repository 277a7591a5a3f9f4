package database

import (
	"strings"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
	"aurora-sql/translate/explain"
)

// The options that say how a stream's watermark moves.

// clockMargin is how far a watermark stays behind the clock where no slack is declared. Writers read the
// clock some time before they commit, and do not commit in the order in which they read it.
const clockMargin = datetime.Second

// fastClock is how far a writer's clock may well be ahead of the server's.
const fastClock = 5 * datetime.Minute

func defaultMaxAhead(time types.Kind) int64 {
	switch time {
	case types.Timestamptz:
		return fastClock
	case types.Timestamp:
		return fastClock + 14*datetime.Hour // the furthest that a local clock runs ahead of UTC
	}
	return catalog.ProportionalMaxAhead
}

// setTimeOption sets event_time, slack, idle_timeout or max_ahead.
func (c *change) setTimeOption(relation *catalog.Relation, option sqlfront.Option) (err error) {
	options, time, isOff := &relation.Options, relation.TimeKind(), strings.EqualFold(option.Text, "off")
	switch option.Name {
	case "event_time":
		if relation.Kind == catalog.DerivedStream {
			options.ChoseCommitTime = true
			return checkDerivedEventTime(option)
		}
	case "slack":
		if options.Slack, options.HasSlack = 0, !isOff; !isOff && option.Text != "0" { // which needs no unit
			options.Slack, err = c.duration(option, time)
		}
	case "idle_timeout":
		if options.IdleTimeout = 0; !isOff {
			options.IdleTimeout, err = c.positiveDuration(option)
			c.chooseClock(relation)
		}
	case "max_ahead":
		options.MaxAhead, err = c.maxAhead(option, time)
	}
	return err
}

// chooseClock presumes that timestamps without a zone are in that of the session.
func (c *change) chooseClock(relation *catalog.Relation) {
	if relation.Kind == catalog.Stream && relation.TimeKind() == types.Timestamp {
		relation.Options.ClockZone = c.at.Zone.Name()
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

func (c *change) maxAhead(option sqlfront.Option, time types.Kind) (int64, error) {
	switch strings.ToLower(option.Text) {
	case "off":
		return catalog.NoMaxAhead, nil
	case "auto":
		return defaultMaxAhead(time), nil
	}
	length, err := c.duration(option, time)
	if err == nil && length == 0 && time.IsInteger() {
		err = sqlerr.New(sqlerr.InvalidParameterValue, `option "%s" must be greater than zero`, option.Name).WithHint("Write off for no limit.")
	}
	return length, err
}

// changedTimeOptions writes those of a relation that differ from some others.
func changedTimeOptions(relation *catalog.Relation, from catalog.Options) (list []string) {
	options, time := relation.Options, relation.TimeKind()
	add := func(name string, kind types.Kind, length int64, isOff bool) {
		if isOff {
			list = append(list, name+" = off")
		} else {
			list = append(list, name+" = "+explain.Length(kind, length))
		}
	}
	if options.ChoseCommitTime && !from.ChoseCommitTime {
		list = append(list, "event_time = "+sqlfront.QuoteLiteral(catalog.CommitTimeName))
	}
	if options.Slack != from.Slack || options.HasSlack != from.HasSlack {
		add("slack", time, options.Slack, !options.HasSlack)
	}
	if options.IdleTimeout != from.IdleTimeout {
		add("idle_timeout", types.Timestamptz, options.IdleTimeout, options.IdleTimeout == 0)
	}
	switch options.MaxAhead {
	case from.MaxAhead:
	case catalog.ProportionalMaxAhead:
		list = append(list, "max_ahead = auto")
	default:
		add("max_ahead", time, options.MaxAhead, options.MaxAhead == catalog.NoMaxAhead)
	}
	return list
}

// limitWatermark tells the log how far the rows of an input stream with an event time may move its watermark.
func limitWatermark(definition *commitlog.Definition, stream *catalog.Relation) {
	switch options, time := stream.Options, stream.TimeKind(); {
	case time.IsTimestamp():
		definition.MaxAhead, definition.BehindClock = options.MaxAhead, true
		if !options.HasSlack {
			definition.ClockMargin = clockMargin
		}
		if time == types.Timestamp {
			zone, _ := datetime.LoadZone(options.ClockZone) // UTC, should the name no longer be known
			definition.LocalClock = &commitlog.LocalClock{Zone: zone, Lead: fastClock + definition.ClockMargin}
		}
	case options.MaxAhead == catalog.ProportionalMaxAhead:
		definition.MaxStep = commitlog.ProportionalStep
	case options.MaxAhead != catalog.NoMaxAhead:
		definition.MaxStep = options.MaxAhead
	}
}
