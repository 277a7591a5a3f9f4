// Package exectest has what the tests of the engine's packages share: a log in memory with a manual clock,
// relations whose columns are all bigint, and graphs over those.
package exectest

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"testing"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/exec"
	"aurora-sql/exec/backpressure"
	"aurora-sql/exec/cursor"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/rejects"
	"aurora-sql/exec/schedule"
	"aurora-sql/exec/sharedscan"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/table"
	"aurora-sql/exec/transaction"
	"aurora-sql/graph"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/tuning"
	"aurora-sql/internal/base/vfs"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/datetime"
)

// Start is the time of a new Database's clock.
var Start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// Database is the storage of a test. Its methods end the test if they fail.
type Database struct {
	Disk   *vfs.Memory
	Clock  *clock.Manual
	Log    *commitlog.Log
	Store  state.Store
	Memory *memory.Budget
	Logger *slog.Logger

	t      *testing.T
	lastID uint64
}

// NewDatabase opens an empty log, until the test ends.
func NewDatabase(t *testing.T) *Database {
	db := &Database{t: t, Disk: &vfs.Memory{}, Clock: clock.NewManual(Start), Memory: memory.NewBudget(1 << 30), Logger: slog.New(slog.DiscardHandler)}
	var err error
	db.Log, err = commitlog.Open(db.Disk, "data", db.Clock, db.Logger)
	Check(t, err)
	t.Cleanup(func() { db.Log.Close() })
	db.Store = state.Store{FS: db.Disk, Dir: "data"}
	return db
}

// Check ends a test if there is an error.
func Check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Now is the clock's time.
func (db *Database) Now() int64 { return datetime.FromTime(db.Clock.Now()) }

// Commit makes a commit, and gives its position.
func (db *Database) Commit(write func(*commitlog.Txn) error) int64 {
	db.t.Helper()
	txn := db.Log.Begin()
	defer txn.Abort()
	Check(db.t, write(txn))
	_, err := txn.Commit(true)
	Check(db.t, err)
	return db.Log.Head().Position
}

// Append commits rows to a relation, and gives their position.
func (db *Database) Append(relation *catalog.Relation, rows ...Row) int64 {
	db.t.Helper()
	return db.Commit(func(txn *commitlog.Txn) error { return txn.Append(db.Log.Stream(relation.ID), Train(rows...)) })
}

// Create adds to the log a relation whose rows are those of Row. Edit, if given, changes the definition first.
func (db *Database) Create(kind catalog.Kind, name string, edit ...func(*catalog.Relation)) *catalog.Relation {
	db.t.Helper()
	db.lastID++
	r := &catalog.Relation{ID: db.lastID, Schema: catalog.PublicSchema, Name: name, Kind: kind, Time: Time}
	for _, column := range []string{"time", "key", "value"} {
		r.Columns = append(r.Columns, catalog.Column{Name: column, Type: bigint})
	}
	stored := commitlog.Definition{Name: name, Columns: r.Types(), EventTime: -1, MaxAhead: -1}
	switch kind {
	case catalog.Stream:
		stored.EventTime = Time
	case catalog.Table:
		r.Key = []int{Key}
	case catalog.DerivedStream:
		stored.TimeColumns = []int{Time}
		fallthrough
	default:
		stored.Derived, r.Query = true, &catalog.Query{Position: db.Log.Head().Position, Time: db.Now()}
	}
	for _, edit := range edit {
		edit(r)
	}
	db.Commit(func(txn *commitlog.Txn) error {
		txn.Define(r.ID, stored)
		return nil
	})
	return r
}

// Runtime makes what pipelines need, with no persistent queries and no maintenance. Its scheduler runs until the test ends.
func (db *Database) Runtime(sharing tuning.Mode) *pipeline.Runtime {
	scheduler := schedule.New(db.Now, db.Logger)
	scheduler.Start()
	db.t.Cleanup(scheduler.Close)
	nothing := func() {}
	heaps := &table.Config{Memory: db.Memory, Store: db.Store, Scheduler: scheduler, Clock: db.Clock, Logger: db.Logger, CheckpointDue: nothing}
	return &pipeline.Runtime{
		Log: db.Log, Memory: db.Memory, Clock: db.Clock, Logger: db.Logger,
		Streams: stream.NewRegistry(stream.Config{Log: db.Log, Clock: db.Clock, Heaps: heaps, Changed: func(*stream.Stream) {}, Overfull: nothing}),
		Rejects: rejects.Load(db.Store, db.Clock, db.Logger, func(uint64) bool { return true }),
		SharedScans: sharedscan.NewManager(sharedscan.Config{
			Log: db.Log, Scheduler: scheduler, Backpressure: &backpressure.Controller{}, Logger: db.Logger, Mode: sharing, MemoryLimit: 1 << 20,
		}),
	}
}

// Attach makes a relation known to a runtime.
func Attach(runtime *pipeline.Runtime, relation *catalog.Relation) *stream.Stream {
	s := runtime.Streams.Define(relation)
	runtime.Streams.Publish(s)
	return s
}

// Engine makes an engine that knows some input streams and tables, and has yet to be started. It lasts until the test ends, or until stop is called.
func (db *Database) Engine(relations ...*catalog.Relation) (e *exec.Engine, stop func()) {
	e = exec.New(db.Log, db.Store, db.Memory, db.Clock, db.Logger, tuning.Options{})
	for _, relation := range relations {
		e.Attach(relation)
	}
	stop = sync.OnceFunc(e.Close)
	db.t.Cleanup(stop)
	return e, stop
}

// Read gives the rows of a query that ends, as a transaction sees them unless that is nil.
func Read(ctx context.Context, e *exec.Engine, result *graph.Box, txn *transaction.Transaction) (rows []Row, err error) {
	c, err := e.Open(ctx, Query(result), 0, cursor.Reader{Transaction: txn})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	for {
		t, err := c.Next(ctx)
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		rows = append(rows, Rows(t)...)
	}
}
