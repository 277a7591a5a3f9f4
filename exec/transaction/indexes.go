package transaction

import (
	"cmp"
	"context"
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
)

// Indexes lists those that a table or a materialized view has in the transaction.
func (t *Transaction) Indexes(id uint64) ([]*graph.Index, error) {
	if t.Definitions != nil {
		return t.Definitions.Indexes(id)
	}
	return t.config.Streams.Indexes(id), nil
}

// BuildIndex builds one that the transaction has created, and may check that the rows of its relation suit it. Readers go on meanwhile.
func (t *Transaction) BuildIndex(ctx context.Context, relation *catalog.Relation, id uint64, checks bool) error {
	indexes, err := t.Indexes(relation.ID)
	i := slices.IndexFunc(indexes, func(index *graph.Index) bool { return index.ID == id })
	if i < 0 {
		return err
	}
	s, err := t.config.Streams.Get(relation.ID, relation.Name)
	if !relation.IsPersistent() {
		s, err = t.Stream(relation.ID, relation.Name)
	} else if err == nil {
		err = s.Await(ctx, t.config.Log.Head().Position)
	}
	if err == nil {
		err = t.writeSet().Follow(s.Heap())
	}
	if err != nil {
		return err
	}
	if indexes[i].Clustered {
		return t.tables.CheckKey(ctx, s.Heap(), indexes[i])
	}
	return t.tables.BuildIndex(ctx, s.Heap(), indexes[i], checks)
}

// CheckUnique runs the checks that have been put off, of those deferrable unique indexes that are due. Commit runs the rest.
func (t *Transaction) CheckUnique(due func(index uint64) bool) error {
	if t.tables == nil {
		return nil
	}
	for _, id := range t.tables.Unchecked(due) {
		relation := t.present(id)
		if relation == nil {
			continue
		}
		w, err := t.Table(context.Background(), relation) // it has the lock already
		if err != nil {
			return err
		}
		if err := w.CheckUnique(due); err != nil {
			return err
		}
	}
	return nil
}

// present gives a relation's definition in the transaction, or nil if a drop of it has committed.
func (t *Transaction) present(id uint64) *catalog.Relation {
	var committed *catalog.Relation
	if s := t.config.Streams.Find(id); s != nil {
		committed = s.Relation()
	}
	return cmp.Or(t.Redefined(id), committed)
}
