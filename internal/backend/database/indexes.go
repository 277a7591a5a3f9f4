package database

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/graph"
	"aurora-sql/internal/backend/stored"
	"aurora-sql/internal/base/sqlerr"
)

// indexesByRelation has the translated indexes of some tables and materialized views.
type indexesByRelation map[uint64][]*graph.Index

// of translates those of a relation, unless it has them already.
func (known indexesByRelation) of(id uint64, among *catalog.Snapshot) ([]*graph.Index, error) {
	indexes, isKnown := known[id]
	if relation := among.ByID(id); !isKnown && relation != nil && relation.HasContents() {
		var err error
		if indexes, err = stored.Indexes(relation, among); err != nil {
			return nil, sqlerr.From(err).WithoutPosition()
		}
		known[id] = indexes
	}
	return indexes, nil
}

// Indexes implements transaction.Definitions.
func (t *Transaction) Indexes(id uint64) ([]*graph.Index, error) {
	if now := t.Catalog(); t.indexesIn != now {
		t.indexes, t.indexesIn = indexesByRelation{}, now
	}
	return t.indexes.of(id, t.indexesIn)
}

// translateIndexes notes the indexes of every relation that has changed, or has gained or lost one.
func (c *commit) translateIndexes(changed, dropped []*catalog.Relation) error {
	c.indexes = indexesByRelation{}
	for _, r := range slices.Concat(changed, dropped) {
		id := r.ID
		if r.Kind == catalog.Index {
			id = r.Of
		}
		if _, err := c.indexes.of(id, c.change.Catalog()); err != nil {
			return err
		}
	}
	return nil
}

// publishIndexes gives them to the engine. It is called before the commit is visible, so that no writer misses a unique
// index, and no tree that the transaction has built is dropped.
func (c *commit) publishIndexes() {
	for id, indexes := range c.indexes {
		c.db.engine.SetIndexes(id, indexes)
	}
}

// restoreIndexes gives a relation its indexes when the server starts.
func (db *Database) restoreIndexes(relation *catalog.Relation, among *catalog.Snapshot) {
	if !relation.HasContents() {
		return
	}
	indexes, err := stored.Indexes(relation, among)
	if err != nil {
		db.logger.Error("an index cannot be translated, and is not in force", "relation", relation.Name, "error", err)
	}
	db.engine.SetIndexes(relation.ID, indexes)
}
