package exec

import (
	"iter"
	"sync"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/guard"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// index keeps the present rows of a table or a materialized view, by following its changes in the log.
type index struct {
	checkpoint
	engine      *Engine
	id          uint64
	stream      *stream
	stored      *commitlog.Stream
	shape       contents.Shape
	task        task
	unsubscribe func()
	snapshots   snapshots
	changes     atomic.Int64                 // the rows that it has taken
	overflow    atomic.Pointer[sqlerr.Error] // set for good once a view has outgrown the memory

	mu      sync.Mutex
	rows    contents.Rows
	applied int64             // the position of the last change in rows
	reader  *commitlog.Reader // nil until it is loaded
	damage  error
	account *memory.Account // of a view
	pinned  int64           // what is counted of a table
	stopped bool
	claims  map[string]*Transaction // the keys that open transactions have written
}

func (e *Engine) newIndex(s *stream) *index {
	relation := s.relation()
	x := &index{
		engine: e, id: relation.ID, stream: s, stored: s.stored, shape: shapeOf(relation),
		rows: contents.New(), claims: map[string]*Transaction{}, snapshots: snapshots{byID: map[snapshotID]*snapshot{}},
	}
	// Readers catch it up themselves if they must. This is so that they seldom have far to go.
	x.task.run = func() bool {
		x.mu.Lock()
		defer x.mu.Unlock()
		if !x.stopped {
			_ = x.catchUp(never) // the next reader meets the same error
		}
		return false
	}
	wake := func() { e.scheduler.wake(&x.task) }
	if relation.IsPersistent() {
		x.account = e.Memory.OpenPersistent(wake)
	}
	x.unsubscribe = s.stored.Subscribe(wake)
	wake()
	return x
}

func shapeOf(relation *catalog.Relation) contents.Shape {
	return contents.Shape{Columns: relation.StoredTypes(), Key: relation.Slots(relation.Key)}
}

// stop gives back the index's share of the memory. A statement that is under way may still read it.
func (x *index) stop() {
	x.unsubscribe()
	x.mu.Lock()
	defer x.mu.Unlock()
	x.stopped = true
	x.uncount()
}

func (x *index) uncount() {
	if x.engine.Memory.Pin(-x.pinned); x.account != nil {
		x.account.Release()
	}
	x.pinned = 0
}

func (x *index) columns() []int {
	all := make([]int, len(x.shape.Columns))
	for i := range all {
		all[i] = i
	}
	return all
}

// catchUp applies the changes up to a position. The caller holds mu.
func (x *index) catchUp(position int64) (err error) {
	if x.damage != nil {
		return x.damage
	}
	err = guard.Run(x.engine.logger, x.stream.relation().Name, func() error { return x.advance(position) })
	if err != nil { // it starts afresh next time, if there is hope
		x.rows, x.applied, x.reader = contents.New(), 0, nil
		x.uncount()
		if sqlerr.Is(err, sqlerr.DataCorrupted) {
			x.damage = err
		}
	} else if x.isDue() {
		x.engine.upkeep.wake.raise()
	}
	return err
}

func (x *index) advance(position int64) (err error) {
	if err = x.measure(); err == nil && x.reader == nil {
		err = x.load()
	}
	if position = min(position, x.stored.Last().Position); err == nil && position > x.applied {
		err = x.apply(x.rows, x.reader, position, +1)
		x.applied = position
	}
	return err
}

func (x *index) apply(rows contents.Rows, changes *commitlog.Reader, through, sign int64) error {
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
			x.work.Add(int64(t.Len) + rowsPerTrain)
			if err := x.measure(); err != nil {
				return err
			}
		}
	}
}

// add gives the size of the rows that the train takes back.
func (x *index) add(rows contents.Rows, t *train.Train, sign int64) (removed int64) {
	for i := range t.Len {
		row := x.shape.Encode(t.Columns, i)
		if rows.Add(row, sign*int64(t.Diff(i))); t.Diff(i) < 0 {
			removed += int64(row.Size())
		}
	}
	return removed
}

// rowsAt gives the rows as of a position that is complete. Where the index has gone further it undoes
// the later changes, so that no old version of a row need be kept.
func (x *index) rowsAt(position int64) (contents.Rows, error) {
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

// takeContents fixes the rows that the scans of tables and views start with. They include what a transaction
// has written, unless that is to come as a change.
func (p *pipeline) takeContents() (err error) {
	for _, s := range p.scans {
		if s.spec.Contents == nil {
			continue
		}
		s.rows = contents.Overlay{Base: contents.New(), Change: contents.New()}
		if s.stream.private {
			s.shape = shapeOf(s.stream.relation())
		} else {
			index := s.stream.index.Load()
			if s.rows.Base, err = index.rowsAt(s.contentsAt()); err != nil {
				return err
			}
			s.shape = index.shape
			if c, ok := p.host.(*Cursor); ok {
				s.snapshot = index.hold(s, c, s.rows.Base)
			}
		}
		if p.overlay != nil && !s.followsWrites() {
			s.rows.Change = p.overlay.change(s)
		}
	}
	return nil
}

// decodeRows hands over some columns of rows, a train at a time, for as long as more are wanted.
func decodeRows(shape contents.Shape, rows iter.Seq2[contents.Row, int64], columns []int, consume func(*train.Train) (more bool, err error)) error {
	t, byColumn := &train.Train{}, make([]*train.Vector, len(shape.Columns))
	for _, column := range columns {
		byColumn[column] = train.NewVector(shape.Columns[column])
		t.Columns = append(t.Columns, byColumn[column])
	}
	for row, count := range rows {
		for range count {
			shape.Decode(byColumn, row)
			if t.Len++; !t.Full() {
				continue
			}
			if more, err := consume(t); err != nil || !more {
				return err
			}
			t.Reset()
		}
	}
	if t.Len == 0 {
		return nil
	}
	_, err := consume(t)
	return err
}
