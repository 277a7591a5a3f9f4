package upgrade

import (
	"log/slog"
	"slices"

	"aurora-sql/catalog"
)

// declareSlack records which streams have a slack, and gives integer time its default max_ahead. Format 1
// stored a slack of 0 like none. Every input is stored anew, so that the log learns how its watermark is
// now limited; the entries that it has keep their watermarks.
func declareSlack(snapshot *catalog.Snapshot, logger *slog.Logger) (*catalog.Snapshot, error) {
	for _, old := range snapshot.All() {
		if old.Kind != catalog.Stream || old.Time == catalog.ByCommitTime {
			continue
		}
		stream := old.Copy()
		stream.Options.HasSlack = stream.Options.Slack > 0
		if stream.TimeKind().IsInteger() {
			stream.Options.MaxAhead = catalog.ProportionalMaxAhead
		}
		snapshot = snapshot.With(stream)
		logger.Info("the rows of this stream can no longer take its watermark far ahead", "stream", stream.Name)
	}
	return snapshot, nil
}

// chooseCommitTime declares _time as the event time of a derived stream, if stored queries read the stream and it has a
// timestamp that could be mistaken for its event time. In format 1 their windows used _time by default.
func chooseCommitTime(snapshot *catalog.Snapshot, logger *slog.Logger) (*catalog.Snapshot, error) {
	for _, old := range snapshot.All() {
		hasTimestamp := slices.ContainsFunc(old.Columns, func(c catalog.Column) bool { return c.Type.IsTimestamp() })
		if old.Kind != catalog.DerivedStream || old.Time != catalog.ByCommitTime || !hasTimestamp || len(snapshot.Dependents(old)) == 0 {
			continue
		}
		stream := old.Copy()
		stream.Options.ChoseCommitTime = true
		snapshot = snapshot.With(stream)
		logger.Warn("windows over this stream go by _time and not by its timestamps, which event_time = '_time' now says", "stream", stream.Name)
	}
	return snapshot, nil
}
