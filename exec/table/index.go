// Package table keeps the present rows of tables and materialized views in memory, and the changes that
// open transactions have made to tables.
//
// The log has only the stream of changes. An Index follows that stream, as a task of the scheduler, and any
// reader brings it up to date if it must. A transaction keeps its net change to each table in a WriteSet,
// and adds that to the log when it commits. It claims each key that it writes. A key that another transaction
// has claimed is a conflict, as is a row that another has changed since this one read it. Nobody waits while
// holding a claim, so there is no deadlock.
//
// An index's mutex is taken before that of its snapshots. No goroutine holds those of two indexes.
package table

import (
	"fmt"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/schedule"
	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// Newest stands for the last position that the log has.
const Newest = math.MaxInt64

// Config is what all the indexes of a database share.
type Config struct {
	Memory    *memory.Budget
	Store     state.Store // has their checkpoints
	Scheduler *schedule.Scheduler
	Clock     clock.Clock
	Logger    *slog.Logger
	// CheckpointDue is called when an index should be saved. It must not block.
	CheckpointDue func()
}

// Source is the table or the view whose changes an index follows.
type Source interface {
	Relation() *catalog.Relation
	Stored() *commitlog.Stream
	// Overflowed is called when a view's rows have outgrown the memory. It must not block.
	Overflowed()
}

// Index is the present rows of a table or a materialized view. Any goroutine may use it.
type Index struct {
	config      *Config
	source      Source
	id          uint64
	stored      *commitlog.Stream
	shape       contents.Shape
	private     bool // only the transaction that has created the table knows of it
	task        schedule.Task
	unsubscribe func()
	saved       checkpoint.Tracker
	versions    versions
	changes     atomic.Int64                 // the rows that it has applied
	overflow    atomic.Pointer[sqlerr.Error] // set for good once a view has outgrown the memory

	mu      sync.Mutex
	rows    contents.Rows
	applied int64             // the position of the last change in rows
	reader  *commitlog.Reader // nil until the checkpoint is loaded
	damage  error
	account *memory.Account // of a view
	pinned  int64           // the memory that is counted for a table
	stopped bool
	claims  map[string]*WriteSet // the keys that open transactions have written
}

func newIndex(config *Config, source Source) *Index {
	relation := source.Relation()
	return &Index{
		config: config, source: source, id: relation.ID, stored: source.Stored(), shape: ShapeOf(relation),
		rows: contents.New(), claims: map[string]*WriteSet{}, versions: versions{byID: map[versionID]*version{}},
	}
}

// NewIndex makes an index, which loads its checkpoint and follows the log in the background until Stop.
func NewIndex(config *Config, source Source) *Index {
	x := newIndex(config, source)
	// Readers catch the index up themselves if they must. The task sees to it that they seldom have far to go.
	x.task.Run = func() bool {
		x.mu.Lock()
		defer x.mu.Unlock()
		if !x.stopped {
			_ = x.catchUp(Newest) // the next reader meets the same error
		}
		return false
	}
	wake := func() { config.Scheduler.Wake(&x.task) }
	if source.Relation().IsPersistent() {
		x.account = config.Memory.OpenPersistent(wake)
	}
	x.unsubscribe = x.stored.Subscribe(wake)
	wake()
	return x
}

// NewPrivateIndex makes the index of a relation that has yet to be committed. It stays empty, since
// the rows are all in the transaction's write set, and need not be stopped.
func NewPrivateIndex(config *Config, source Source) *Index {
	x := newIndex(config, source)
	x.private, x.stopped, x.unsubscribe = true, true, func() {}
	return x
}

// ShapeOf gives the stored columns and the key of a table or a view.
func ShapeOf(relation *catalog.Relation) contents.Shape {
	return contents.Shape{Columns: relation.StoredTypes(), Key: relation.Slots(relation.Key)}
}

// Shape is how the index's rows are encoded.
func (x *Index) Shape() contents.Shape { return x.shape }

// Stop gives back the index's share of the memory. A statement that is under way may still read it.
func (x *Index) Stop() {
	x.unsubscribe()
	x.mu.Lock()
	defer x.mu.Unlock()
	x.stopped = true
	x.uncount()
}

func (x *Index) uncount() {
	if x.config.Memory.Pin(-x.pinned); x.account != nil {
		x.account.Release()
	}
	x.pinned = 0
}

func (x *Index) columns() []int { return lists.UpTo[int](len(x.shape.Columns)) }

// catchUp applies the changes up to a position. The caller holds mu.
func (x *Index) catchUp(position int64) (err error) {
	if x.damage != nil {
		return x.damage
	}
	err = guard.Run(x.config.Logger, x.source.Relation().Name, func() error { return x.advance(position) })
	if err != nil { // the next call starts afresh, unless the data is damaged
		x.rows, x.applied, x.reader = contents.New(), 0, nil
		x.uncount()
		if sqlerr.Is(err, sqlerr.DataCorrupted) {
			x.damage = err
		}
	} else if x.saved.IsDue() {
		x.config.CheckpointDue()
	}
	return err
}

func (x *Index) advance(position int64) (err error) {
	if err = x.measure(); err == nil && x.reader == nil {
		err = x.load()
	}
	if position = min(position, x.stored.Last().Position); err == nil && position > x.applied {
		err = x.apply(x.rows, x.reader, position, +1)
		x.applied = position
	}
	return err
}

// apply adds to some rows the changes through a position, or undoes them if the sign is -1.
func (x *Index) apply(rows contents.Rows, changes *commitlog.Reader, through, sign int64) error {
	for {
		if _, ok, err := changes.Peek(through); err != nil || !ok {
			return err
		}
		t, err := changes.Next()
		if err != nil {
			return err
		}
		if removed := x.add(rows, t, sign); sign > 0 {
			x.age(int64(t.Len), removed)
			x.saved.AddWork(int64(t.Len) + checkpoint.RowsPerTrain)
			if err := x.measure(); err != nil {
				return err
			}
		}
	}
}

// add applies a train, and gives the size of the rows that it retracts.
func (x *Index) add(rows contents.Rows, t *train.Train, sign int64) (removed int64) {
	for i := range t.Len {
		row := x.shape.Encode(t.Columns, i)
		if rows.Add(row, sign*int64(t.Diff(i))); t.Diff(i) < 0 {
			removed += int64(row.Size())
		}
	}
	return removed
}

// RowsAt gives the rows as of a position that is complete. Where the index has gone further it undoes
// the later changes, so that no old version of a row need be kept.
func (x *Index) RowsAt(position int64) (contents.Rows, error) {
	x.mu.Lock()
	err := x.catchUp(position)
	rows, applied := x.rows.Copy(), x.applied
	x.mu.Unlock()
	if err != nil || applied <= position {
		return rows, err
	}
	later := x.stored.NewReader(position+1, x.columns())
	defer later.Close()
	return rows, x.apply(rows, later, applied, -1)
}

// Look calls a function with the newest rows, which it must not change. That saves the copying which RowsAt causes later.
func (x *Index) Look(look func(contents.Rows)) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if err := x.catchUp(Newest); err != nil {
		return err
	}
	look(x.rows)
	return nil
}

// EachTrain passes all the columns of some of the index's rows to a function, a train at a time.
func (x *Index) EachTrain(rows contents.Rows, consume func(*train.Train) error) error {
	return DecodeRows(x.shape, rows.From(""), x.columns(), func(t *train.Train) (bool, error) { return true, consume(t) })
}

// Overflow says why a view's rows no longer fit in memory, or gives nil. Only a new index mends that.
func (x *Index) Overflow() error {
	if err := x.overflow.Load(); err != nil {
		return err
	}
	return nil
}

// measure charges the rows to the memory budget. Those of a table are never refused here, because its
// writers are refused instead. The caller holds mu.
func (x *Index) measure() error {
	size := x.rows.Bytes()
	if x.stopped {
		size = 0
	}
	if x.account == nil {
		x.config.Memory.Pin(size - x.pinned)
		x.pinned = size
		return nil
	}
	if x.overflow.Load() == nil && !x.stopped && !x.account.Hold(size) {
		x.overflow.Store(x.config.Memory.Refuse(fmt.Sprintf(`the rows of materialized view "%s"`, x.source.Relation().Name), size).
			WithHint("All the rows of a view are kept in memory. Make it smaller, use a derived stream, or raise --memory."))
		x.source.Overflowed()
	}
	return x.Overflow()
}
