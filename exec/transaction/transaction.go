// Package transaction gathers a session's writes to streams and tables into one commit.
//
// Rows for streams go straight to the log's transaction, and changes to tables to a table.WriteSet. A Transaction
// belongs to one goroutine. Its locks are released only after its commit is visible, so the next writer of a row sees its changes.
package transaction

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/exec/layout"
	"aurora-sql/exec/lock"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/table"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
)

// Config is what the transactions of a database need.
type Config struct {
	Log     *commitlog.Log
	Streams *stream.Registry
	Memory  *memory.Budget
	Locks   *lock.Manager
	// Admit waits until some rows may be written to a relation.
	Admit func(ctx context.Context, relation *catalog.Relation, rows int) error
	// Overfull is called when a commit has taken a stream over its max_bytes. It must not block.
	Overfull func()
}

// Transaction gathers writes that become one commit. It must end with Commit, CommitWith or Abort.
type Transaction struct {
	Role access.RoleID // whose memory its changes count as, if it is a session's
	// Definitions is nil unless the transaction has DDL.
	Definitions Definitions
	// Retriable says that the statement now writing is the whole transaction, and will be run again after unique.Busy.
	Retriable bool
	// Snapshot is the position at which it reads throughout, or 0 if each statement reads the newest rows.
	Snapshot int64
	// Zone is that in which errors show keys. The default is UTC.
	Zone *datetime.Zone
	// Watch, unless it is nil, gives the journal in which the changes to a table are to be noted, if any.
	Watch func(*catalog.Relation) *table.Journal

	config  *Config
	txn     *commitlog.Txn
	streams []*stream.Stream // those that it has written to
	tables  *table.WriteSet  // nil until it writes to one
	account *memory.Account  // nil until Hold is called

	locks     *lock.Holder
	ownsLocks bool

	staged map[uint64]*stream.Stream // those that it has created or changed, and used
	recent map[uint64]bool           // for each relation that it has written to, whether it has in the present message
	copied map[uint64]int64          // the position at which it has read each source of its writes

	reshaping

	erasing []*stream.Stream // those that it has erased rows of

	stale map[*stream.Stream]*stream.Staleness // see SetStale

	// These are for streams that have a unique_key.
	keyed      map[*stream.Stream]keyedWrites
	duplicates map[*stream.Stream]int64 // the rows that it has ignored
	held       []*stream.Stream         // while it commits, those whose keys it holds
	changing   []keyChange              // and those whose keys it changes
}

// Savepoint is a state that a transaction can go back to.
type Savepoint struct {
	log        commitlog.Savepoint
	tables     table.Savepoint
	duplicates map[*stream.Stream]int64
}

// Disorder counts the rows of a commit that were out of step with a stream's time, or with its other writers.
type Disorder struct {
	Stream *catalog.Relation
	Late   int64 // behind the watermark
	Ahead  int64 // past max_ahead
	// Duplicates counts the rows that Append had kept, and whose keys another transaction then committed first.
	Duplicates int64
}

// Begin starts a transaction. If it is given a holder of locks, it is for the caller to release those.
func Begin(config *Config, locks *lock.Holder) *Transaction {
	return &Transaction{config: config, txn: config.Log.Begin(), locks: locks}
}

// Locks has those of the transaction.
func (t *Transaction) Locks() *lock.Holder {
	if t.locks == nil {
		t.locks, t.ownsLocks = t.config.Locks.NewHolder(memory.Owner(t.Role)), true
	}
	return t.locks
}

// Append adds rows to an input stream, but for those that repeat its unique_key.
// It also adds changes to a table that has no other writer.
func (t *Transaction) Append(relation *catalog.Relation, rows *train.Train) error {
	_, err := t.AppendNew(relation, rows)
	return err
}

// AppendNew is Append for a caller that has to know which rows were kept. Unless those are the very train that it was given,
// their Origins are their numbers in that.
func (t *Transaction) AppendNew(relation *catalog.Relation, rows *train.Train) (kept *train.Train, err error) {
	s, err := t.open(relation)
	if err == nil {
		rows, err = t.withoutDuplicates(s, relation, rows)
	}
	if err != nil {
		return nil, err
	}
	if !slices.Contains(t.targets, relation) {
		t.targets = append(t.targets, relation)
	}
	return rows, t.txn.Append(s.Stored(), layout.Spread(rows, relation))
}

// Put sets a key of the log's metadata.
func (t *Transaction) Put(key string, value []byte) { t.txn.Put(key, value) }

// Delete removes a key of the log's metadata.
func (t *Transaction) Delete(key string) { t.txn.Delete(key) }

// Watermark gives an input stream's watermark as the transaction sees it, and the furthest to which max_ahead
// lets it be advanced.
func (t *Transaction) Watermark(relation *catalog.Relation) (stands, furthest int64, err error) {
	s, err := t.open(relation)
	if err != nil {
		return 0, 0, err
	}
	stands = t.txn.Watermark(s.Stored())
	return stands, t.txn.Furthest(s.Stored(), stands), nil
}

// Advance raises an input stream's watermark, unless it is higher.
func (t *Transaction) Advance(relation *catalog.Relation, watermark int64) error {
	s, err := t.open(relation)
	if err != nil {
		return err
	}
	return t.txn.Advance(s.Stored(), watermark)
}

// RewindWatermark lowers an input stream's watermark.
func (t *Transaction) RewindWatermark(relation *catalog.Relation, watermark int64) error {
	s, err := t.open(relation)
	if err != nil {
		return err
	}
	return t.txn.RewindWatermark(s.Stored(), watermark)
}

// Touch says that a write to a stream is under way, before its first row has come.
func (t *Transaction) Touch(relation *catalog.Relation) error {
	_, err := t.open(relation)
	return err
}

// open finds a stream that is to be written to, and keeps it from counting as idle until the transaction ends.
func (t *Transaction) open(relation *catalog.Relation) (*stream.Stream, error) {
	t.noteWrite(relation)
	s, err := t.Stream(relation.ID, relation.Name)
	if err != nil || slices.Contains(t.streams, s) {
		return s, err
	}
	if t.streams = append(t.streams, s); s.IsPrivate() {
		return s, nil
	}
	return s, s.Ticker().BeginWrite()
}

// Table readies a statement to write to a table. Its waits for locks end with the context.
func (t *Transaction) Table(ctx context.Context, relation *catalog.Relation) (*table.Writer, error) {
	if err := t.Locks().Acquire(ctx, lock.Relation(relation.ID), lock.RowExclusive); err != nil {
		return nil, err
	}
	t.noteWrite(relation)
	w, err := t.writer(ctx, relation)
	if err == nil && t.Watch != nil {
		w.Record(t.Watch(relation))
	}
	return w, err
}

// Consult is Table for a statement that only finds and locks rows.
func (t *Transaction) Consult(ctx context.Context, relation *catalog.Relation) (*table.Writer, error) {
	if err := t.Locks().Acquire(ctx, lock.Relation(relation.ID), lock.RowShare); err != nil {
		return nil, err
	}
	return t.writer(ctx, relation)
}

func (t *Transaction) writer(ctx context.Context, relation *catalog.Relation) (*table.Writer, error) {
	s, err := t.Stream(relation.ID, relation.Name)
	if err != nil {
		return nil, err
	}
	indexes, err := t.Indexes(relation.ID)
	if err := cmp.Or(err, s.Heap().CheckWritable(relation), t.writeSet().Follow(s.Heap())); err != nil {
		return nil, err
	}
	w := t.tables.Writer(ctx, s.Heap(), relation.Name)
	return w, w.Maintain(indexes)
}

func (t *Transaction) writeSet() *table.WriteSet {
	if t.tables == nil {
		t.tables = table.NewWriteSet(t.config.Memory, memory.Owner(t.Role), t.Locks())
	}
	t.tables.Snapshot, t.tables.Zone = t.Snapshot, t.Zone
	return t.tables
}

// Follow readies a statement to lock the rows that it is about to read from a table.
func (t *Transaction) Follow(relation *catalog.Relation) (*table.Follower, error) {
	s, err := t.Stream(relation.ID, relation.Name)
	if err != nil {
		return nil, err
	}
	own, err := t.Change(s)
	if err != nil {
		return nil, err
	}
	follower := s.Heap().Follow(t.Locks(), own)
	follower.IsRepeatable = t.Snapshot != 0
	return follower, nil
}

// Admit waits until some rows may be written to a relation. One that the transaction has created has no readers to wait for.
func (t *Transaction) Admit(ctx context.Context, relation *catalog.Relation, rows int) error {
	if t.Redefined(relation.ID) != nil && t.config.Log.Stream(relation.ID) == nil {
		return nil
	}
	return t.config.Admit(ctx, relation, rows)
}

// Budget is the memory of the database.
func (t *Transaction) Budget() *memory.Budget { return t.config.Memory }

// Hold sets how much memory the transaction's owner keeps for it until it ends, and reports whether that is allowed.
func (t *Transaction) Hold(bytes int64) bool {
	if t.account == nil {
		t.account = t.config.Memory.Open(memory.Owner(t.Role), nil)
	}
	return t.account.Hold(bytes)
}

// Savepoint marks the present state.
func (t *Transaction) Savepoint() Savepoint {
	savepoint := Savepoint{log: t.txn.Savepoint(), duplicates: maps.Clone(t.duplicates)}
	if t.tables != nil {
		savepoint.tables = t.tables.Savepoint()
	}
	return savepoint
}

// RollbackTo undoes the writes since a savepoint. It keeps their locks.
func (t *Transaction) RollbackTo(savepoint Savepoint) {
	if t.txn.RollbackTo(savepoint.log); t.tables != nil {
		t.tables.RollbackTo(savepoint.tables)
	}
	t.rollBackErasures()
	t.duplicates = maps.Clone(savepoint.duplicates)
	for s, w := range t.keyed {
		w.batch.Truncate(t.txn.Rows(s.Stored()))
	}
}

// Commit makes the writes visible, all at one position. If durable, they are on disk when it returns.
func (t *Transaction) Commit(durable bool) ([]Disorder, error) { return t.commit(durable, nil) }

// commit calls complete, unless that is nil, once all the rows have been added.
func (t *Transaction) commit(durable bool, complete func() error) ([]Disorder, error) {
	defer t.end()
	if err := t.CheckUnique(func(uint64) bool { return true }); err != nil {
		t.txn.Abort()
		return nil, err
	}
	disorder, err := t.prepareKeys()
	if err == nil && t.tables != nil {
		err = t.tables.AppendTo(t.txn)
	}
	if err == nil && t.erasing != nil {
		err = t.secureErased()
	}
	if err == nil && t.stale != nil {
		err = t.storeStaleness()
	}
	if err == nil && complete != nil {
		err = complete()
	}
	if err != nil {
		t.txn.Abort()
		return nil, err
	}
	// The next writer of a table's rows has to see these, so they cannot be left to become visible later.
	receipt, err := t.txn.Commit(durable || t.tables != nil)
	if err != nil {
		return nil, err
	}
	if t.commitKeys(receipt.Time); t.tables != nil {
		t.tables.Committed(receipt.Position)
	}
	t.announceErasures(receipt.Position)
	for s := range t.stale {
		s.AlertFollowers(receipt.Position)
	}
	if slices.ContainsFunc(t.streams, func(s *stream.Stream) bool { return s.Retention().IsOverfull() }) {
		t.config.Overfull()
	}
	for _, written := range receipt.Streams {
		if written.Late > 0 || written.Ahead > 0 {
			s := t.streams[slices.IndexFunc(t.streams, func(s *stream.Stream) bool { return s.Stored() == written.Stream })]
			disorder = append(disorder, Disorder{Stream: s.Relation(), Late: written.Late, Ahead: written.Ahead})
		}
	}
	return disorder, nil
}

// Abort discards the writes.
func (t *Transaction) Abort() {
	t.txn.Abort()
	t.end()
}

func (t *Transaction) end() {
	t.endKeys()
	t.endReshaping()
	for _, s := range t.streams {
		s.Ticker().EndWrite()
	}
	if t.tables != nil {
		t.tables.End()
	}
	if t.account != nil {
		t.account.Release()
	}
	if t.streams, t.tables = nil, nil; t.ownsLocks {
		t.locks.ReleaseTo(0)
	}
}
