// Package database ties the log, the catalog and the engine together. It carries out DDL, which has
// to change all three as one, and brings them back in step when the server starts.
package database

import (
	"fmt"
	"log/slog"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/catalog/document"
	"aurora-sql/exec"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/backend/upgrade"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/connector"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/translate"
	"aurora-sql/translate/rewrite"
)

// Database is an open data directory.
type Database struct {
	Documents *document.Store

	engine     *exec.Engine
	log        *commitlog.Log
	clock      clock.Clock
	started    int64
	logger     *slog.Logger
	catalog    atomic.Pointer[catalog.Snapshot] // changed only while the engine's definitions are held
	transition atomic.Pointer[transition]       // nil unless the log is ahead of the catalog
	index      atomic.Pointer[pgcatalog.Index]  // of the catalog, or of an earlier one
	lastID     atomic.Uint64                    // the highest given to a relation since the start, committed or not
	watchers   watchers
	connectors connector.Set
}

// Open recovers a data directory, or makes one, and starts its persistent queries.
func Open(fs vfs.FS, dir string, budget *memory.Budget, clk clock.Clock, logger *slog.Logger, tuned tuning.Options) (*Database, error) {
	log, err := commitlog.Open(fs, dir, clk, logger)
	if err != nil {
		return nil, err
	}
	if err := upgrade.Run(log, storedAs, logger); err != nil {
		_ = log.Close() // the first failure says more
		return nil, err
	}
	log.LimitCache(budget.Status().Limit / 16)
	db := &Database{engine: exec.New(log, state.Store{FS: fs, Dir: dir}, budget, clk, logger, tuned), log: log, clock: clk, started: datetime.FromTime(clk.Now()), logger: logger}
	if err := db.restore(); err != nil {
		db.engine.Close()
		_ = log.Close() // the first failure says more
		return nil, err
	}
	db.connectors.Host = connector.Host{Engine: db.engine, Clock: clk, Logger: logger, Plan: planAsOwner, Metadata: log.Metadata}
	db.connectors.Start(db.Catalog()) // before the upkeep, which could delete what a sink has yet to read
	db.engine.Start()
	return db, nil
}

func (db *Database) restore() error {
	metadata := db.log.Metadata()
	snapshot, err := catalog.Load(metadata)
	if err != nil {
		return err
	}
	if db.Documents, err = document.Load(metadata); err != nil {
		return err
	}
	db.catalog.Store(snapshot)
	for _, relation := range snapshot.All() {
		if err := db.start(relation, snapshot); err != nil {
			return fmt.Errorf("starting %s %q: %w", relation.Kind, relation.Name, err)
		}
	}
	return nil
}

// start makes a stored relation known to the engine.
func (db *Database) start(relation *catalog.Relation, among *catalog.Snapshot) error {
	if !relation.IsPersistent() {
		if relation.IsStored() {
			db.engine.Attach(relation)
		}
		return nil
	}
	query, err := queryOf(relation, among)
	if err == nil {
		err = db.engine.Derive(relation, query)
	}
	if err != nil {
		return db.startInvalid(relation, among, err)
	}
	return nil
}

// queryOf readies a persistent query. A new one is translated from its stored form like an old one, so
// that it runs now exactly as it will after a restart.
func queryOf(relation *catalog.Relation, among *catalog.Snapshot) (exec.Query, error) {
	plan, at, err := planStored(relation, among)
	if err != nil {
		return exec.Query{}, err
	}
	return exec.Query{
		Graph: rewrite.Optimize(plan.Graph), Env: at, Since: sinceOf(relation, plan), Handover: relation.Query.Handover, Lookups: relation.Query.LookedUp, SQL: relation.Query.SQL,
		Value: relation.Options.Quality.Value, ValueColumn: valueColumn(relation),
	}, nil
}

// planStored translates a stored query, and gives what its expressions are to run in.
func planStored(relation *catalog.Relation, among *catalog.Snapshot) (*translate.Plan, eval.Env, error) {
	zone, err := datetime.LoadZone(relation.Query.TimeZone)
	at := eval.Env{Zone: zone, Style: relation.Query.Style, Format1: relation.Query.Format1, Now: relation.Query.Time, Seed: uint64(relation.Query.Time) ^ relation.ID}
	if err != nil {
		return nil, at, err
	}
	plan, err := translate.Stored(relation, Environment(among, &at))
	return plan, at, err
}

// Close stops the connectors and the persistent queries, and closes the log. All sessions must have ended.
func (db *Database) Close() error {
	db.connectors.Halt()
	db.engine.Close()
	return db.log.Close()
}

// Environment is what a statement needs to be translated against some definitions.
func Environment(among *catalog.Snapshot, at *eval.Env) *translate.Env {
	return &translate.Env{Catalog: among, SystemView: systemViewColumns, Eval: at}
}
