// Package upgrade migrates a data directory of format 1 to the present format, once, when it is opened.
// It rewrites the catalog, so no other package knows what a definition of format 1 meant.
//
// The other files are not rewritten, and the code that reads them allows for what the old ones lack:
//
//   - A checkpoint of version 1 has no failing rows and no fences. See the uses of state.WithFailingRows and
//     state.WithFences in exec and boxes, and what follows from the first: failing.Set.Presume and Engine.KnowsFailingRows.
//   - An old entry of the log does not say how many streams its commit wrote to, and an old manifest does not
//     say which file it was written as. See Log.salvage and manifest.isCopy in commitlog.
//
// Each step is a file of its own, and is tested by a script in conformance/testdata/upgrade.
package upgrade

import (
	"fmt"
	"log/slog"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/internal/storage/commitlog"
)

// A step rewrites the catalog so that it keeps its meaning, and logs a line for each object that it
// changes. It must not change the snapshot or the relations that it is given: see Relation.Copy.
// If a step fails the server does not start, and the directory stays as the last release left it.
type step func(*catalog.Snapshot, *slog.Logger) (*catalog.Snapshot, error)

// steps run in this order.
var steps = []step{
	presumeBindings,
	declareSlack,
	chooseCommitTime, // before any step that translates a query
	quoteLookup,
	writeOutClock,
	keepLookups,
	keepRows,
	dateQueries,
	keepAlignment,
	skipFailingRows,
	keepRules,
	narrowBindings,
}

// Run upgrades a log that has just been opened, unless it has the present format. It stores all or nothing.
// storedAs gives what the log has to know of a relation.
func Run(log *commitlog.Log, storedAs func(*catalog.Relation) commitlog.Definition, logger *slog.Logger) error {
	from := log.Format()
	if from == commitlog.Format {
		return nil
	}
	if err := migrate(log, storedAs, logger); err != nil {
		return fmt.Errorf("upgrading the data directory from format %d: %w", from, err)
	}
	logger.Info("upgraded the data directory", "from", from, "to", commitlog.Format)
	return nil
}

func migrate(log *commitlog.Log, storedAs func(*catalog.Relation) commitlog.Definition, logger *slog.Logger) error {
	txn := log.Begin()
	defer txn.Abort()
	before, err := loadCatalog(log, txn)
	if err != nil {
		return err
	}
	after := before
	for _, step := range append(slices.Clip(steps), indexKeys(keyNames(log.Metadata()))) {
		if after, err = step(after, logger); err != nil {
			return err
		}
	}
	changed, dropped := after.Since(before)
	for _, r := range changed {
		if r.IsStored() {
			txn.Define(r.ID, storedAs(r))
		}
	}
	if err := after.Save(txn, before, changed, dropped); err != nil {
		return err
	}
	return txn.Upgrade()
}
