package transaction

import (
	"cmp"
	"maps"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/stream"
	"aurora-sql/graph"
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/commitlog"
)

// A transaction can write to relations that it has itself created or altered. The engine learns of those
// only after the commit, so until then the transaction keeps streams of its own for them.

// Definitions is the catalog as a transaction with DDL sees it.
type Definitions interface {
	// Relation gives nil for one that has been dropped, and says whether the transaction has created or changed it.
	Relation(id uint64) (relation *catalog.Relation, redefined bool)
	// Stored is what the log has to know of a relation.
	Stored(*catalog.Relation) commitlog.Definition
	// NewQuery gives the persistent query that the commit will start for a relation, if there is one.
	NewQuery(*catalog.Relation) (query pipeline.Query, isNew bool, err error)
	// Indexes lists those of a table or a materialized view.
	Indexes(id uint64) ([]*graph.Index, error)
}

// Stream finds an input stream or a table as the transaction sees it.
func (t *Transaction) Stream(id uint64, name string) (*stream.Stream, error) {
	s, err := t.drafted(id, name)
	if relation := t.Redefined(id); relation != nil && err == nil {
		return t.inShape(s, relation), nil
	}
	return s, err
}

// drafted is Stream, but for the shape of a table's heap.
func (t *Transaction) drafted(id uint64, name string) (*stream.Stream, error) {
	s, err := t.config.Streams.Get(id, name)
	relation := t.Redefined(id)
	switch {
	case relation == nil:
		return s, err
	case t.staged[id] != nil:
		return t.staged[id], nil
	}
	if drafted := t.txn.Draft(id, t.Definitions.Stored(relation)); err != nil {
		s = t.config.Streams.Private(relation, drafted)
	}
	if t.staged == nil {
		t.staged = map[uint64]*stream.Stream{}
	}
	t.staged[id] = s
	return s, nil
}

// Redefined gives a relation's definition if the transaction has created or changed it, and otherwise nil.
func (t *Transaction) Redefined(id uint64) *catalog.Relation {
	if t.Definitions != nil {
		if relation, redefined := t.Definitions.Relation(id); redefined {
			return relation
		}
	}
	return nil
}

// FollowDefinitions is called when the transaction's definitions have changed. It fails if rows that have
// been written no longer suit them.
func (t *Transaction) FollowDefinitions() error {
	staged := lists.Map(slices.Sorted(maps.Keys(t.staged)), func(id uint64) *stream.Stream { return t.staged[id] })
	return t.follow(slices.Concat(t.streams, staged))
}

// FollowChanges is FollowDefinitions for a caller that knows which relations have changed.
func (t *Transaction) FollowChanges(changed []*catalog.Relation) error {
	var streams []*stream.Stream
	for _, r := range changed {
		if s := cmp.Or(t.staged[r.ID], t.config.Streams.Find(r.ID)); s != nil && (t.staged[r.ID] != nil || slices.Contains(t.streams, s)) {
			streams = append(streams, s)
		}
	}
	return t.follow(streams)
}

func (t *Transaction) follow(streams []*stream.Stream) error {
	for _, s := range streams {
		relation, redefined := t.Definitions.Relation(s.Relation().ID)
		if relation == nil || !redefined && t.staged[relation.ID] == nil {
			continue
		}
		if _, err := t.drafted(relation.ID, relation.Name); err != nil {
			return err
		}
		if s.IsPrivate() {
			s.Redefine(relation)
		}
		stored := t.Definitions.Stored(relation)
		if err := t.txn.CheckColumns(t.txn.Draft(relation.ID, stored), stored); err != nil {
			return err
		}
	}
	return nil
}

// Prefill has a function write the rows with which the commit is to create a derived stream.
func (t *Transaction) Prefill(id uint64, def commitlog.Definition, write func(*commitlog.Writer) error) error {
	return t.txn.Prefill(id, def, write)
}

// CommitWith is Commit for a transaction with DDL, which a function adds to it. No other commit can
// come between that function and this one, whose position it is given.
func (t *Transaction) CommitWith(define func(txn *commitlog.Txn, position int64) error) ([]Disorder, error) {
	if t.Definitions != nil {
		if err := t.FollowDefinitions(); err != nil {
			t.Abort()
			return nil, err
		}
		t.forgetDropped()
	}
	return t.commit(true, func() error {
		position, err := t.txn.ReservePosition()
		if err != nil {
			return err
		}
		return define(t.txn, position)
	})
}

// forgetDropped gives up the writes to the relations that the transaction has itself dropped.
func (t *Transaction) forgetDropped() {
	dropped := func(id uint64, private bool) bool {
		relation, _ := t.Definitions.Relation(id)
		return relation == nil && (private || t.config.Log.Stream(id) != nil)
	}
	for _, s := range t.streams {
		if dropped(s.Relation().ID, s.IsPrivate()) {
			t.txn.DiscardRows(s.Stored())
		}
	}
	if t.tables != nil {
		t.tables.Forget(dropped)
	}
}

// Forget gives up the transaction's changes to a table.
func (t *Transaction) Forget(table *catalog.Relation) {
	if t.tables != nil {
		t.tables.Forget(func(id uint64, _ bool) bool { return id == table.ID })
	}
}
