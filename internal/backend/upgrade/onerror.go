package upgrade

import (
	"log/slog"

	"aurora-sql/catalog"
)

// skipFailingRows gives on_error = 'skip' to the materialized views, all of which left out failing rows in format 1.
func skipFailingRows(snapshot *catalog.Snapshot, logger *slog.Logger) (*catalog.Snapshot, error) {
	for _, old := range snapshot.All() {
		if old.Kind != catalog.MaterializedView {
			continue
		}
		view := old.Copy()
		view.Options.SkipErrors = true
		snapshot = snapshot.With(view)
		logger.Warn("materialized view leaves out the rows that fail, and now says so with on_error = 'skip'", "view", view.Name,
			"hint", "To have it give their errors, use ALTER MATERIALIZED VIEW with SET (on_error = 'fail').")
	}
	return snapshot, nil
}
