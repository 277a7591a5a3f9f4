// Package database is an open data directory: its log, its catalog, and the engine that runs its queries.
//
// It keeps the three in step. DDL, once package ddl has staged it, changes them all in one commit, and
// Open recovers them together after a restart.
package database

import (
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/catalog/document"
	"aurora-sql/exec"
	"aurora-sql/internal/backend/ddl/roles"
	"aurora-sql/internal/backend/ddl/staging"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/backend/sequence"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/backend/upgrade"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/connector"
	"aurora-sql/internal/connector/job"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/datetime"
)

// Database is an open data directory.
type Database struct {
	Documents *document.Store

	engine      *exec.Engine
	log         *commitlog.Log
	clock       clock.Clock
	started     int64
	logger      *slog.Logger
	catalog     atomic.Pointer[catalog.Snapshot] // changed only under the lock that serializes DDL
	transition  atomic.Pointer[transition]       // nil unless the log is ahead of the catalog
	index       atomic.Pointer[pgcatalog.Index]  // of the catalog, or of an earlier one
	ids         staging.IDs
	tempSchemas atomic.Int64 // the last number that has been given to one
	exports     atomic.Int64 // counts the snapshots that have been exported
	exported    sync.Map     // those still on offer, by name
	watchers    watchers
	connectors  *connector.Set
	sequences   *sequence.Set
}

// Open recovers a data directory, or makes one, and starts its persistent queries.
func Open(fs vfs.FS, dir string, budget *memory.Budget, clk clock.Clock, logger *slog.Logger, tuned tuning.Options) (*Database, error) {
	log, err := commitlog.Open(fs, dir, clk, logger)
	if err != nil {
		return nil, err
	}
	if err := upgrade.Run(log, stored.LogDefinition, logger); err != nil {
		_ = log.Close() // the earlier error is the one to report
		return nil, err
	}
	log.LimitCache(budget.Status().Limit / 16)
	db := &Database{engine: exec.New(log, state.Store{FS: fs, Dir: dir}, budget, clk, logger, tuned), log: log, clock: clk, started: datetime.FromTime(clk.Now()), logger: logger}
	if err := db.restore(); err != nil {
		db.engine.Close()
		_ = log.Close() // the earlier error is the one to report
		return nil, err
	}
	host := &job.Host{
		Engine: db.engine, Rejects: db.engine.RejectList(), Memory: budget, Clock: clk, Logger: logger,
		Plan: db.planConnector, Spec: stored.ConnectorSpec, Metadata: log.MetadataUnder,
	}
	db.connectors = connector.Open(host, db.Catalog()) // before the engine starts, since retention could delete what a sink has yet to read
	db.engine.Start()
	db.dropLeftTempSchemas()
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
	if db.sequences, err = sequence.Load(db.log, metadata, snapshot); err != nil {
		return err
	}
	db.catalog.Store(snapshot)
	for _, relation := range snapshot.All() {
		db.restoreIndexes(relation, snapshot)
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
	query, err := stored.Query(relation, among)
	if err == nil {
		err = db.engine.Derive(relation, query)
	}
	if err != nil {
		return db.startInvalid(relation, among, err)
	}
	return nil
}

// Close stops the connectors and the persistent queries, and closes the log. All sessions must have ended.
func (db *Database) Close() error {
	db.connectors.Close()
	if err := db.sequences.Close(); err != nil {
		db.logger.Warn("sequences will skip the values that they had reserved", "error", err)
	}
	db.engine.Close()
	return db.log.Close()
}

// Connectors describes the sources and sinks.
func (db *Database) Connectors() []connector.Status { return db.connectors.Status() }

// SetPassword gives the first superuser a password, unless it already has that one.
func (db *Database) SetPassword(password string) error {
	if old := db.Policy().Role(access.BootstrapSuperuser).Password; old != nil && old.Matches(password) {
		return nil
	}
	return db.newInternalCommit().run(roles.SetPassword(access.BootstrapSuperuser, password))
}
