package exec

import (
	"slices"
	"sync/atomic"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// Transaction gathers writes that become one commit.
type Transaction struct {
	Role access.RoleID // whose memory its changes count as, if it is a session's

	// Definitions is nil unless the transaction has DDL.
	Definitions Definitions
	staged      map[uint64]*stream // those that it has created or changed, and used
	recent      map[uint64]bool    // of each relation that it has written to, whether it has in the present message
	copied      map[uint64]int64   // the position at which it has read each source of its writes

	engine   *Engine
	txn      *commitlog.Txn
	streams  []*stream // those written to
	tables   map[*stream]*tableChange
	ended    chan struct{}
	account  *memory.Account // for the changes to tables
	unbilled int
	// brief says that it will end without waiting for its client.
	brief atomic.Bool
}

// Savepoint is a state that a transaction can go back to.
type Savepoint struct {
	log    commitlog.Savepoint
	tables map[*stream]tableChange
}

// Disorder counts the rows of a commit that were out of step with a stream's time.
type Disorder struct {
	Stream *catalog.Relation
	Late   int64 // behind the watermark
	Ahead  int64 // past max_ahead
}

// Begin starts a transaction. It is brief if it is that of a single statement.
func (e *Engine) Begin(brief bool) *Transaction {
	t := &Transaction{engine: e, txn: e.log.Begin()}
	t.brief.Store(brief)
	return t
}

// Newest is the position of the newest commit that has been acknowledged.
func (e *Engine) Newest() (int64, error) {
	head, err := e.log.Barrier()
	return head.Position, err
}

// Append adds rows to an input stream.
func (t *Transaction) Append(relation *catalog.Relation, rows *train.Train) error {
	s, err := t.open(relation)
	if err != nil {
		return err
	}
	return t.txn.Append(s.stored, rows)
}

// Put sets a key of the log's metadata.
func (t *Transaction) Put(key string, value []byte) { t.txn.Put(key, value) }

// Watermark gives an input stream's watermark as the transaction sees it, and the furthest that max_ahead
// lets that step.
func (t *Transaction) Watermark(relation *catalog.Relation) (stands, furthest int64, err error) {
	s, err := t.open(relation)
	if err != nil {
		return 0, 0, err
	}
	stands = t.txn.Watermark(s.stored)
	return stands, t.txn.Furthest(s.stored, stands), nil
}

// Advance raises an input stream's watermark, unless it is higher.
func (t *Transaction) Advance(relation *catalog.Relation, watermark int64) error {
	s, err := t.open(relation)
	if err != nil {
		return err
	}
	return t.txn.Advance(s.stored, watermark)
}

// TakeBack lowers an input stream's watermark.
func (t *Transaction) TakeBack(relation *catalog.Relation, watermark int64) error {
	s, err := t.open(relation)
	if err != nil {
		return err
	}
	return t.txn.TakeBack(s.stored, watermark)
}

// Touch says that a write to a stream is under way, before its first row has come.
func (t *Transaction) Touch(relation *catalog.Relation) error {
	_, err := t.open(relation)
	return err
}

func (t *Transaction) open(relation *catalog.Relation) (*stream, error) {
	t.noteWrite(relation)
	s, err := t.stream(relation.ID, relation.Name)
	if err != nil || slices.Contains(t.streams, s) {
		return s, err
	}
	if t.streams = append(t.streams, s); s.private {
		return s, nil
	}
	return s, t.engine.beginWrite(s)
}

// EndMessage is called between the client's messages. Views show only the writes of the present one.
func (t *Transaction) EndMessage() {
	for id := range t.recent {
		t.recent[id] = false
	}
}

func (t *Transaction) noteWrite(relation *catalog.Relation) {
	if t.recent == nil {
		t.recent = map[uint64]bool{}
	}
	t.recent[relation.ID] = true
}

// Savepoint marks the present state.
func (t *Transaction) Savepoint() Savepoint {
	savepoint := Savepoint{t.txn.Savepoint(), map[*stream]tableChange{}}
	for s, change := range t.tables {
		savepoint.tables[s] = tableChange{rows: change.rows.Copy(), claimed: change.claimed}
	}
	return savepoint
}

// RollbackTo undoes the writes since a savepoint.
func (t *Transaction) RollbackTo(savepoint Savepoint) {
	t.txn.RollbackTo(savepoint.log)
	for s, change := range t.tables {
		then, written := savepoint.tables[s]
		if change.rows = contents.New(); written {
			change.rows = then.rows.Copy()
		}
		change.releaseAfter(len(then.claimed))
	}
	if t.tables != nil {
		_ = t.measure() // it can only have shrunk
	}
}

// Commit makes the writes visible, all at one position. If durable, they are on disk when it returns.
func (t *Transaction) Commit(durable bool) ([]Disorder, error) { return t.commit(durable, nil) }

// commit calls complete, unless that is nil, once all the rows have been added.
func (t *Transaction) commit(durable bool, complete func() error) ([]Disorder, error) {
	defer t.end()
	t.brief.Store(true)
	err := t.appendTables()
	if err == nil && complete != nil {
		err = complete()
	}
	if err != nil {
		t.txn.Abort()
		return nil, err
	}
	// The next writer of a table's rows has to see these, so they cannot be left to become visible later.
	receipt, err := t.txn.Commit(durable || len(t.tables) > 0)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(t.streams, (*stream).isOverfull) {
		t.engine.upkeep.wake.raise()
	}
	var disorder []Disorder
	for _, written := range receipt.Streams {
		if written.Late > 0 || written.Ahead > 0 {
			s := t.streams[slices.IndexFunc(t.streams, func(s *stream) bool { return s.stored == written.Stream })]
			disorder = append(disorder, Disorder{Stream: s.relation(), Late: written.Late, Ahead: written.Ahead})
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
	for _, s := range t.streams {
		t.engine.endWrite(s)
	}
	if t.account != nil {
		t.account.Release()
	}
	for _, change := range t.tables {
		change.end()
	}
	if t.ended != nil {
		close(t.ended)
	}
	t.streams, t.tables, t.ended = nil, nil, nil
}

// written reads the rows that the transaction has so far added to a scan's stream, or is nil.
func (t *Transaction) written(s *scan) *commitlog.Reader {
	if s.spec.Contents != nil || !slices.Contains(t.streams, s.stream) {
		return nil
	}
	return t.txn.NewReader(s.stream.stored, s.spec.Columns)
}
