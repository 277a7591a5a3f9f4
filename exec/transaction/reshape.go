package transaction

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/layout"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/table"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/contents"
	"aurora-sql/internal/value/train"
)

// DDL locks the writers out of a table, but not out of a stream. Instead, the commit that makes new demands of a stream's rows
// checks those that have come since its statement did, and any later commit checks the rows that it made for an earlier definition.

// reshaping is what a transaction keeps because definitions change.
type reshaping struct {
	targets []*catalog.Relation       // the definitions under which it has added rows to streams
	forks   map[uint64]*stream.Stream // the tables whose columns or keys it has changed
	checked map[uint64]int64          // the first position of each stream that CheckRows may have missed
	altered map[*stream.Stream]*catalog.Relation
	release []func() // these let other commits in again
}

// inShape gives a table with a heap that fits a definition.
func (t *Transaction) inShape(s *stream.Stream, relation *catalog.Relation) *stream.Stream {
	if relation.Kind != catalog.Table || s.Heap().Fits(relation) {
		return s
	}
	fork := t.forks[relation.ID]
	if fork != nil && fork.Heap().Fits(relation) {
		fork.Redefine(relation)
		return fork
	}
	if fork != nil {
		fork.Stop()
	} else if t.forks == nil {
		t.forks = map[uint64]*stream.Stream{}
	}
	t.forks[relation.ID] = s.Fork(relation)
	return t.forks[relation.ID]
}

// NewestRows gives the rows of a table, with the transaction's changes. The definition may be the one that the last statement has
// replaced, provided that the table has not been used since.
func (t *Transaction) NewestRows(relation *catalog.Relation) (contents.Shape, iter.Seq2[contents.Row, int64], error) {
	s, err := t.drafted(relation.ID, relation.Name)
	if err != nil {
		return contents.Shape{}, nil, err
	}
	s = t.inShape(s, relation)
	rows := contents.Overlay{Base: contents.New()}
	if rows.Change, err = t.Change(s); err == nil && !s.IsPrivate() {
		rows.Base, err = s.Heap().RowsAt(table.Newest)
	}
	return s.Heap().Shape(), rows.From(""), err
}

// CheckRows makes sure that the rows of a table or an input stream, which suit an earlier definition, suit a new one.
func (t *Transaction) CheckRows(ctx context.Context, old, relation *catalog.Relation) error {
	slots := layout.Demands(old, relation)
	if relation.Kind == catalog.Table {
		shape, rows, err := t.NewestRows(relation)
		if err != nil {
			return err
		}
		return table.DecodeRows(shape, rows, slots, func(t *train.Train) (bool, error) {
			return true, cmp.Or(layout.CheckNulls(t, slots, relation), context.Cause(ctx))
		})
	}
	s, err := t.Stream(relation.ID, relation.Name)
	if err != nil {
		return err
	}
	if _, noted := t.checked[relation.ID]; !noted {
		if t.checked == nil {
			t.checked = map[uint64]int64{}
		}
		t.checked[relation.ID] = s.Stored().Last().Position + 1
	}
	if !s.IsPrivate() {
		err = checkStored(ctx, s, relation, 0, slots)
	}
	if err != nil {
		return err
	}
	return layout.CheckAll(ctx, t.txn.NewReader(s.Stored(), slots), slots, relation)
}

// checkStored checks the retained rows of a stream from a position on.
func checkStored(ctx context.Context, s *stream.Stream, relation *catalog.Relation, from int64, slots []int) error {
	for {
		first := s.Retained()
		err := layout.CheckAll(ctx, layout.NewReader(s.Stored(), relation, max(from, first), slots), slots, relation)
		if err == nil || s.Stored().First() <= first { // otherwise rows have been deleted while they were being read
			return err
		}
	}
}

// Alter says that the commit gives a table or an input stream a new definition. PublishAltered must follow.
func (t *Transaction) Alter(relation *catalog.Relation) error {
	s, err := t.config.Streams.Get(relation.ID, relation.Name)
	if err != nil {
		return err
	}
	if t.altered == nil {
		t.altered = map[*stream.Stream]*catalog.Relation{}
	}
	if t.altered[s] = relation; relation.IsStream() && t.tightens(s) {
		return t.Touch(relation)
	}
	return nil
}

// PublishAltered is called just before the commit at a position is visible. It does not block.
func (t *Transaction) PublishAltered(position int64) {
	for s, relation := range t.altered {
		s.Reshape(relation, position)
	}
}

// tightens reports whether the commit makes new demands of a stream's rows.
func (t *Transaction) tightens(s *stream.Stream) bool {
	return t.altered[s] != nil && len(layout.Demands(s.Relation(), t.altered[s])) > 0
}

// checkShapes checks the rows of a stream that were made for other definitions than the one that the commit leaves it with. The
// caller keeps that from changing.
func (t *Transaction) checkShapes(s *stream.Stream) error {
	ctx, relation := context.Background(), cmp.Or(t.altered[s], s.Relation())
	if t.tightens(s) {
		if err := checkStored(ctx, s, relation, t.checked[relation.ID], layout.Demands(s.Relation(), relation)); err != nil {
			return err
		}
	}
	for _, target := range t.targets {
		if target == relation || target.ID != relation.ID || s.IsPrivate() {
			continue
		}
		if slices.ContainsFunc(relation.Options.Unique.Key, func(slot int) bool { return slot >= target.Width() && relation.Derivation(slot) != nil }) {
			return errKeyChanged(relation)
		}
		if slots := layout.Demands(target, relation); len(slots) > 0 {
			if err := layout.CheckAll(ctx, t.txn.NewReader(s.Stored(), slots), slots, relation); err != nil {
				return sqlerr.From(err).WithDetail(`Stream "%s" was altered after this transaction had written its rows.`, relation.Name)
			}
		}
	}
	return nil
}

func (t *Transaction) endReshaping() {
	for _, release := range t.release {
		release()
	}
	for _, fork := range t.forks {
		fork.Stop()
	}
	t.reshaping = reshaping{}
}
