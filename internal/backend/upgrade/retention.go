package upgrade

import (
	"log/slog"

	"aurora-sql/catalog"
	"aurora-sql/internal/storage/retention"
	"aurora-sql/internal/value/datetime"
)

// defaultRetention is what format 1 stored for a stream that named no retention.
var defaultRetention = retention.Period{Micros: 7 * datetime.Day}

// keepRows turns off the retention of the streams that never named one. A stream that asked for 7 days
// was stored in the same way, and keeping its rows is the mistake that its owner can undo.
func keepRows(snapshot *catalog.Snapshot, logger *slog.Logger) (*catalog.Snapshot, error) {
	for _, old := range snapshot.All() {
		if !old.IsStream() || old.Options.Retention != defaultRetention {
			continue
		}
		stream := old.Copy()
		stream.Options.Retention = retention.Off
		snapshot = snapshot.With(stream)
		logger.Warn("stream had the default retention of 7 days, and now keeps its rows", "stream", stream.Name,
			"hint", "To have them expire again, use ALTER STREAM with SET (retention = '7 days').")
	}
	return snapshot, nil
}
