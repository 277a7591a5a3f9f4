package exec

import (
	"cmp"
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// overlay shows one query the rows that its transaction has yet to commit. Those of streams and tables are
// at hand. Those of a derived stream or a view are found by a preview of its query.
type overlay struct {
	txn      *Transaction
	showsAll bool                          // not only the writes of the present message
	mayRead  func(relations []uint64) bool // for the row in an error
	pending  map[uint64]*pending           // by relation; nil for one that the transaction does not affect
}

// pending is what the commit of a transaction will do to a derived stream or a materialized view.
type pending struct {
	relation *catalog.Relation
	query    Query
	starts   bool // the commit starts that query
	whole    bool // its output takes the place of all that is stored
	computed bool

	trains []*train.Train // of a stream
	rows   contents.Rows  // of a view
	shape  contents.Shape
	bytes  int64
}

// newOverlay is for a query that ends. Views show it the writes of the present message, and all the transaction's
// if it reads one that the transaction has created or replaced.
func newOverlay(txn *Transaction, g *graph.Graph, mayRead func([]uint64) bool) (*overlay, error) {
	o := &overlay{txn: txn, mayRead: mayRead}
	for _, id := range g.Scanned() {
		if _, err := o.pendingOf(id); err != nil {
			return nil, err
		}
	}
	for _, p := range o.pending {
		if p != nil && p.starts {
			return &overlay{txn: txn, mayRead: mayRead, showsAll: true}, nil
		}
	}
	return o, nil
}

// pendingOf gives nil unless the transaction gives a relation a query, or has written to what that reads.
func (o *overlay) pendingOf(id uint64) (*pending, error) {
	if found, known := o.pending[id]; known {
		return found, nil
	}
	p, err := o.describe(id)
	if p == nil || err != nil {
		return nil, err
	}
	affected := p.starts
	for _, input := range p.query.Graph.Scanned() {
		upstream, err := o.pendingOf(input)
		if err != nil {
			return nil, err
		}
		recent, written := o.txn.recent[input]
		affected = affected || upstream != nil || recent || written && o.showsAll
	}
	if !affected {
		p = nil
	}
	if o.pending == nil {
		o.pending = map[uint64]*pending{}
	}
	o.pending[id] = p
	return p, nil
}

func (s *stream) hasValidQuery() bool {
	q := s.producer()
	return q != nil && q.planned.Invalid == nil
}

// describe gives nil for a relation that has no persistent query.
func (o *overlay) describe(id uint64) (p *pending, err error) {
	s := o.txn.engine.findStream(id)
	p = &pending{relation: o.txn.redefined(id)}
	if p.relation != nil {
		if p.query, p.starts, err = o.txn.Definitions.NewQuery(p.relation); err != nil {
			return nil, err
		}
	}
	switch {
	case p.starts:
	case s == nil || !s.hasValidQuery():
		return nil, nil
	default:
		p.relation, p.query = cmp.Or(p.relation, s.relation()), s.producer().planned
	}
	p.whole = s == nil || p.relation.HasContents() && (p.starts || p.query.Graph.Output().Schema.Retracts)
	return p, nil
}

// bind gives a scan its stream, and what the transaction adds to that. A scan that follows changes needs the
// stored rows even of a view that the transaction replaces whole.
func (o *overlay) bind(s *scan) (err error) {
	txn, id := o.txn, s.spec.Stream
	if s.pending, err = o.pendingOf(id); err != nil {
		return err
	}
	if p := s.pending; p != nil && p.whole && !s.followsWrites() {
		s.stream = txn.engine.privateStream(p.relation, txn.engine.log.Empty(p.relation.StoredTypes()))
		return nil
	}
	if s.redefined = txn.redefined(id); s.pending != nil || s.redefined != nil && s.redefined.IsPersistent() {
		s.stream, err = txn.engine.stream(id, s.spec.Name)
	} else {
		s.stream, err = txn.stream(id, s.spec.Name)
	}
	if s.redefined != nil {
		s.stored = txn.Definitions.Stored(s.redefined)
	}
	return err
}

// checkContinuous refuses a continuous query over what only its transaction can see, since it follows the log.
func (t *Transaction) checkContinuous(g *graph.Graph) error {
	for _, id := range g.Scanned() {
		relation := t.redefined(id)
		if relation == nil {
			continue
		}
		_, starts, err := t.Definitions.NewQuery(relation)
		if err != nil {
			return err
		}
		if s := t.engine.findStream(id); s == nil || starts || len(s.relation().Columns) != len(relation.Columns) {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `a continuous query cannot read %s "%s" before its definition is committed`, relation.Kind, relation.Name).
				WithHint("Run COMMIT first.")
		}
	}
	return nil
}

// compute runs the previews that some scans need, on top of a position.
func (o *overlay) compute(ctx context.Context, scans []*scan, position int64) error {
	for _, s := range scans { // none has anything pending if the overlay is nil
		if p := s.pending; p != nil && !p.computed {
			if err := o.preview(ctx, p, position); err != nil {
				return err
			}
			p.computed, s.node.scratch = true, s.node.scratch+p.bytes
			if err := s.node.measure(); err != nil {
				return err
			}
		}
	}
	return nil
}

// change is what the transaction does to the rows of a table or a view.
func (o *overlay) change(s *scan) contents.Rows {
	if s.pending != nil {
		return s.pending.rows.Copy()
	}
	if change := o.txn.tables[s.stream]; change != nil {
		return change.rows.Copy()
	}
	return contents.New()
}

// emitPending hands over the scan's columns of the rows that the commit will add to a derived stream.
func (s *scan) emitPending(now int64, emit func(*train.Train) error) error {
	if s.pending == nil {
		return nil
	}
	for _, whole := range s.pending.trains {
		t := &train.Train{Len: whole.Len}
		for _, slot := range s.spec.Columns {
			if slot == graph.CommitTime {
				t.Columns = append(t.Columns, &train.Vector{Type: types.Timestamptz.Type(), Ints: slices.Repeat([]int64{now}, t.Len), Watermark: now})
			} else {
				t.Columns = append(t.Columns, whole.Columns[slot])
			}
		}
		if err := emit(t); err != nil {
			return err
		}
	}
	return nil
}
