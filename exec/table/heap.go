// Package table keeps the present rows of tables and materialized views in memory, and the changes that
// open transactions have made to tables.
//
// The log has only the stream of changes. A Heap follows that stream, as a task of the scheduler, and any
// reader brings it up to date if it must. A transaction keeps its net change to each table in a WriteSet,
// and adds that to the log when it commits. It locks each row that it writes, and notes what it has made of it. A
// statement that has waited for such a lock finds the newest version of its row with a Follower.
//
// A heap keeps a tree for each secondary index beside its rows, and so does a transaction beside its change.
//
// A heap's mutex is taken before that of its snapshots. Only a successor or a fork that inherits rows holds those of
// two heaps: first its own, and then its origin's.
package table

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/exec/checkpoint"
	"aurora-sql/exec/layout"
	"aurora-sql/exec/schedule"
	"aurora-sql/graph"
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

// Config is what all the heaps of a database share.
type Config struct {
	Memory    *memory.Budget
	Store     state.Store // has their checkpoints
	Scheduler *schedule.Scheduler
	Clock     clock.Clock
	Logger    *slog.Logger
	// CheckpointDue is called when a heap should be saved. It must not block.
	CheckpointDue func()
	Snapshots     SnapshotRegistry
}

// Source is the table or the view whose changes a heap follows.
type Source interface {
	Relation() *catalog.Relation
	Stored() *commitlog.Stream
	// Indexes lists those that are committed.
	Indexes() []*graph.Index
	// Overflowed is called when a view's rows have outgrown the memory. It must not block.
	Overflowed()
}

// Heap is the present rows of a table or a materialized view. Any goroutine may use it.
type Heap struct {
	config      *Config
	source      Source
	id          uint64
	stored      *commitlog.Stream
	relation    *catalog.Relation // the definition that it was made for
	shape       contents.Shape
	slots       []int        // the slot of each column
	isFork      bool         // see Fork
	sealed      atomic.Int64 // the position from which another heap has the rows, or 0
	superseded  *Heap        // the heap that Start has to stop
	private     bool         // only the transaction that has created the table knows of it
	task        schedule.Task
	started     atomic.Bool
	unsubscribe func()
	saved       checkpoint.Tracker
	versions    versions
	lineage     lineage
	changes     atomic.Int64                 // the rows that it has applied
	overflow    atomic.Pointer[sqlerr.Error] // set for good once a view has outgrown the memory

	mu      sync.Mutex
	rows    contents.Rows
	indexes indexSet
	applied int64             // the position of the last change in rows
	reader  *commitlog.Reader // nil until the checkpoint is loaded
	origin  *Heap             // whose rows it has yet to inherit
	damage  error
	account *memory.Account // of a view
	pinned  int64           // the memory that is counted for a table
	stopped bool
}

func newHeap(config *Config, source Source, relation *catalog.Relation) *Heap {
	h := &Heap{
		config: config, source: source, id: relation.ID, stored: source.Stored(), relation: relation, shape: ShapeOf(relation),
		rows: contents.New(), indexes: newIndexSet(), versions: versions{byID: map[versionID]*version{}},
	}
	h.slots = lists.Map(lists.UpTo[int](len(h.shape.Columns)), h.shape.Slot)
	return h
}

// NewHeap makes a heap, which loads its checkpoint and follows the log in the background until Stop.
func NewHeap(config *Config, source Source) *Heap {
	h := newHeap(config, source, source.Relation())
	h.Start()
	return h
}

// Start has the heap follow the log in the background, unless it does already.
func (h *Heap) Start() {
	if h.unsubscribe != nil {
		return
	}
	if h.superseded != nil {
		h.superseded.Stop()
		h.superseded = nil
	}
	// Readers catch the heap up themselves if they must. The task sees to it that they seldom have far to go.
	h.task.Run = h.work
	if h.started.Store(true); h.relation.IsPersistent() {
		h.account = h.config.Memory.OpenPersistent(h.Wake)
	}
	h.unsubscribe = h.stored.Subscribe(h.Wake)
	h.Wake()
}

// Wake has the heap look at its source soon. It does not block.
func (h *Heap) Wake() {
	if h.started.Load() {
		h.config.Scheduler.Wake(&h.task)
	}
}

// work is the heap's task. The next reader meets any error that it does.
func (h *Heap) work() (more bool) {
	var missing *Keyer
	h.mu.Lock()
	if !h.stopped && h.catchUp(Newest) == nil {
		missing = h.missingIndex()
	}
	h.mu.Unlock()
	return missing != nil && h.build(context.Background(), missing, false) == nil
}

// NewPrivateHeap makes the heap of a relation that has yet to be committed. It stays empty, since
// the rows are all in the transaction's write set, and need not be stopped.
func NewPrivateHeap(config *Config, source Source) *Heap {
	h := newHeap(config, source, source.Relation())
	h.private, h.stopped = true, true
	return h
}

// Shape is how the heap's rows are encoded.
func (h *Heap) Shape() contents.Shape { return h.shape }

// Stop gives back the heap's share of the memory. A statement that is under way may still read it.
func (h *Heap) Stop() {
	if h.unsubscribe != nil {
		h.unsubscribe()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stopped = true
	h.uncount()
}

func (h *Heap) uncount() {
	if h.config.Memory.Pin(-h.pinned); h.account != nil {
		h.account.Release()
	}
	h.pinned = 0
}

func (h *Heap) newReader(from int64) *commitlog.Reader {
	return layout.NewReader(h.stored, h.relation, from, h.slots)
}

// catchUp applies the changes up to a position. The caller holds mu.
func (h *Heap) catchUp(position int64) (err error) {
	if h.damage != nil {
		return h.damage
	}
	err = guard.Run(h.config.Logger, h.source.Relation().Name, func() error { return h.advance(position) })
	if err != nil { // the next call starts afresh, unless the data is damaged
		h.rows, h.applied, h.reader = contents.New(), 0, nil
		h.uncount()
		if sqlerr.Is(err, sqlerr.DataCorrupted) {
			h.damage = err
		}
	} else if h.saved.IsDue() && !h.isFork {
		h.config.CheckpointDue()
	}
	return err
}

func (h *Heap) advance(position int64) (err error) {
	h.followIndexes()
	if err = h.measure(); err == nil && h.reader == nil {
		err = h.load()
		h.indexes.stale = true // it may have inherited others
	}
	position = min(position, h.stored.Last().Position)
	if sealed := h.sealed.Load(); sealed != 0 { // it is set before the log shows that position
		position = min(position, sealed-1)
	}
	if err == nil && position > h.applied {
		err = h.apply(position)
		h.applied = position
	}
	return err
}

// apply makes the changes through a position.
func (h *Heap) apply(through int64) error {
	for reached := h.applied; ; {
		next, ok, err := h.reader.Peek(through)
		if err != nil || !ok {
			return err
		}
		if next.Position > reached {
			h.config.Snapshots.beforeChange(h, reached, next.Position)
			reached = next.Position
		}
		t, err := layout.Read(h.reader, h.slots, h.relation)
		if err != nil {
			return err
		}
		h.age(h.add(h.rows, &t, +1))
		h.saved.AddWork(int64(t.Len) + checkpoint.RowsPerTrain)
		if err := h.measure(); err != nil {
			return err
		}
	}
}

// add applies a train, or undoes it if the sign is -1.
func (h *Heap) add(rows contents.Rows, t *train.Train, sign int64) aging {
	a := aging{changes: int64(t.Len)}
	for i := range t.Len {
		row := h.shape.Encode(t.Columns, i)
		if rows.Add(row, sign*int64(t.Diff(i))); t.Diff(i) < 0 {
			a.removed += int64(row.Size())
		}
	}
	return a
}

// Look calls a function with the newest rows, which it must not change. That saves the copying which RowsAt causes later.
func (h *Heap) Look(look func(contents.Rows)) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.catchUp(Newest); err != nil {
		return err
	}
	look(h.rows)
	return nil
}

// EachTrain passes all the columns of some of the heap's rows to a function, a train at a time.
func (h *Heap) EachTrain(rows contents.Rows, consume func(*train.Train) error) error {
	return DecodeRows(h.shape, rows.From(""), h.slots, func(t *train.Train) (bool, error) { return true, consume(t) })
}

// Overflow says why a view's rows no longer fit in memory, or gives nil. Only a new heap mends that.
func (h *Heap) Overflow() error {
	if err := h.overflow.Load(); err != nil {
		return err
	}
	return nil
}

// measure charges the rows to the memory budget. Those of a table are never refused here, because its
// writers are refused instead. The caller holds mu.
func (h *Heap) measure() error {
	size := h.rows.Bytes()
	if h.stopped {
		size = 0
	}
	if h.account == nil {
		h.config.Memory.Pin(size - h.pinned)
		h.pinned = size
		return nil
	}
	if h.overflow.Load() == nil && !h.stopped && !h.account.Hold(size) {
		h.overflow.Store(h.config.Memory.Refuse(fmt.Sprintf(`the rows of materialized view "%s"`, h.source.Relation().Name), size).
			WithHint("All the rows of a view are kept in memory. Make it smaller, use a derived stream, or raise --memory."))
		h.source.Overflowed()
	}
	return h.Overflow()
}
