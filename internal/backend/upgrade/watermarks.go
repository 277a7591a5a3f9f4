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

// chooseCommitTime declares that a derived stream goes by _time, if it has a timestamp that could be taken for
// its event time, and stored queries read it. Format 1 let their windows go by _time unasked.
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
