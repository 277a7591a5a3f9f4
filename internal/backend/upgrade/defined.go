package upgrade

import (
	"log/slog"

	"aurora-sql/catalog"
)

// dateQueries works out when the persistent queries that have never been replaced were created, so that no
// reader resumes from before that. Format 1 kept no position for anything else.
func dateQueries(snapshot *catalog.Snapshot, _ *slog.Logger) (*catalog.Snapshot, error) {
	for _, old := range snapshot.All() {
		if old.IsPersistent() && old.Query.Generation == 0 {
			dated := old.Copy()
			dated.Defined = old.Query.Position + 1
			snapshot = snapshot.With(dated)
		}
	}
	return snapshot, nil
}
