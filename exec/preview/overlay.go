// Package preview shows a query the rows that its transaction has yet to commit.
//
// Those of streams and tables are at hand. Those of a derived stream or a materialized view are found by a preview:
// a private copy of its persistent query, which runs over the log up to a position and then over the transaction's
// writes as if they were the next commit. Its boxes are those that run after the real commit, so it closes the same
// windows and skips the same rows. All of this happens on the goroutine of the transaction.
package preview

import (
	"cmp"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/persistent"
	"aurora-sql/exec/pipeline"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/transaction"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// Config is what previews need.
type Config struct {
	Runtime    *pipeline.Runtime
	Persistent *persistent.Manager
}

// Overlay is what one query sees of its transaction. It implements pipeline.Overlay.
type Overlay struct {
	config   Config
	txn      *transaction.Transaction
	showsAll bool                          // not only the writes of the present message
	mayRead  func(relations []uint64) bool // for the row in an error
	pending  map[uint64]*pending           // by relation; nil for one that the transaction does not affect
}

// pending is what the commit of a transaction will do to a derived stream or a materialized view.
type pending struct {
	relation *catalog.Relation
	query    pipeline.Query
	starts   bool // the commit starts that query
	whole    bool // the output takes the place of all that is stored
	computed bool

	trains []*train.Train // of a stream
	rows   contents.Rows  // of a view
	shape  contents.Shape
	bytes  int64
}

// NewOverlay is for a query that ends. Views show it the writes of the present message, or all those of the
// transaction if it reads a view that the transaction has created or replaced.
func NewOverlay(config Config, txn *transaction.Transaction, g *graph.Graph, mayRead func(relations []uint64) bool) (*Overlay, error) {
	o := &Overlay{config: config, txn: txn, mayRead: mayRead}
	for _, id := range g.Scanned() {
		if _, err := o.pendingOf(id); err != nil {
			return nil, err
		}
	}
	for _, p := range o.pending {
		if p != nil && p.starts {
			return &Overlay{config: config, txn: txn, mayRead: mayRead, showsAll: true}, nil
		}
	}
	return o, nil
}

// pendingOf gives nil unless the transaction gives a relation a query, or has written to what that reads.
func (o *Overlay) pendingOf(id uint64) (*pending, error) {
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
		affected = affected || upstream != nil || o.txn.WritesInMessage(input) || o.showsAll && o.txn.WritesTo(input)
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

// describe gives nil for a relation that has no persistent query, or one that cannot run.
func (o *Overlay) describe(id uint64) (p *pending, err error) {
	s := o.config.Runtime.Streams.Find(id)
	p = &pending{relation: o.txn.Redefined(id)}
	if p.relation != nil {
		if p.query, p.starts, err = o.txn.Definitions.NewQuery(p.relation); err != nil {
			return nil, err
		}
	}
	switch {
	case p.starts:
	case s == nil || !hasValidQuery(s):
		return nil, nil
	default:
		p.relation, p.query = cmp.Or(p.relation, s.Relation()), persistent.Of(s).Planned()
	}
	losesRows := slices.ContainsFunc(o.txn.Erasing(), func(id uint64) bool { return slices.Contains(p.query.Graph.Scanned(), id) })
	p.whole = s == nil || p.relation.HasContents() && (p.starts || losesRows || p.query.Graph.Output().Schema.Retracts)
	return p, nil
}

func hasValidQuery(s *stream.Stream) bool {
	q := persistent.Of(s)
	return q != nil && q.Planned().Invalid == nil
}

// Redefined implements pipeline.Overlay.
func (o *Overlay) Redefined(id uint64) *catalog.Relation { return o.txn.Redefined(id) }

// Bind implements pipeline.Overlay.
func (o *Overlay) Bind(spec *graph.Scan, asCommit bool) (_ *stream.Stream, _ pipeline.Writes, err error) {
	w, streams := &writes{overlay: o, spec: spec}, o.config.Runtime.Streams
	if w.pending, err = o.pendingOf(spec.Stream); err != nil {
		return nil, nil, err
	}
	if p := w.pending; p != nil && p.whole && !asCommit {
		w.stream = streams.Private(p.relation, o.config.Runtime.Log.Empty(p.relation.StoredTypes()))
		return w.stream, w, nil
	}
	if w.redefined = o.txn.Redefined(spec.Stream); w.pending != nil || w.redefined != nil && w.redefined.IsPersistent() {
		w.stream, err = streams.Get(spec.Stream, spec.Name)
	} else {
		w.stream, err = o.txn.Stream(spec.Stream, spec.Name)
	}
	return w.stream, w, err
}

// CheckContinuous refuses a continuous query over what only its transaction can see. Such a query follows the log, and has no overlay.
func CheckContinuous(streams *stream.Registry, txn *transaction.Transaction, g *graph.Graph) error {
	for _, id := range g.Scanned() {
		relation := txn.Redefined(id)
		if relation == nil {
			continue
		}
		_, starts, err := txn.Definitions.NewQuery(relation)
		if err != nil {
			return err
		}
		if s := streams.Find(id); s == nil || starts || !s.Relation().SameLayout(relation) {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `a continuous query cannot read %s "%s" before its definition is committed`, relation.Kind, relation.Name).
				WithHint("Run COMMIT first.")
		}
	}
	return nil
}
