package stored

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/types"
)

// clockMargin is how far a watermark stays behind the clock where no slack is declared. Writers read the
// clock some time before they commit, and do not commit in the order in which they read it.
const clockMargin = datetime.Second

// FastClock is how far a writer's clock may plausibly be ahead of the server's.
const FastClock = 5 * datetime.Minute

// LogDefinition is what the log has to know of a relation.
func LogDefinition(relation *catalog.Relation) commitlog.Definition {
	definition := commitlog.Definition{
		Columns: relation.StoredTypes(), EventTime: relation.Time, Slack: relation.Options.Slack, MaxAhead: -1,
		Derived: relation.IsPersistent(), Name: relation.Name, MaxBytes: relation.Options.MaxBytes,
	}
	if relation.Time != catalog.ByCommitTime {
		definition.EventTime = relation.Slot(relation.Time)
	}
	for i, column := range relation.Columns {
		slot := relation.Slot(i)
		if relation.Kind == catalog.Stream && column.NotNull && column.Backfill == nil && relation.Derivation(slot) == nil && slot >= definition.Required.Columns {
			definition.Required = commitlog.Required{Columns: slot + 1, Name: column.Name}
		}
	}
	switch {
	case relation.Kind == catalog.DerivedStream:
		for i, column := range relation.Columns {
			if column.IsTime {
				definition.TimeColumns = append(definition.TimeColumns, relation.Slot(i))
			}
		}
		slices.Sort(definition.TimeColumns)
	case relation.Kind == catalog.Stream && relation.Time != catalog.ByCommitTime:
		limitWatermark(&definition, relation)
	}
	return definition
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
			definition.LocalClock = &commitlog.LocalClock{Zone: zone, Lead: FastClock + definition.ClockMargin}
		}
	case options.MaxAhead == catalog.ProportionalMaxAhead:
		definition.MaxStep = commitlog.ProportionalStep
	case options.MaxAhead != catalog.NoMaxAhead:
		definition.MaxStep = options.MaxAhead
	}
}

// TimeColumns gives the places of a stream's columns that have watermarks.
func TimeColumns(stream *catalog.Relation) (places []int) {
	for i, column := range stream.Columns {
		if column.IsTime {
			places = append(places, i)
		}
	}
	return places
}
