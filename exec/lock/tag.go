package lock

import (
	"fmt"

	"aurora-sql/catalog"
)

// Kind is what sort of thing is locked.
type Kind uint8

// The kinds.
const (
	OnRelation Kind = iota
	OnRow
	OnKey
	OnAdvisory
)

// Tag names a thing that can be locked. It is small, since a transaction keeps one for each row that it writes.
type Tag struct {
	space uint64 // the kind in the top byte, and the id of a relation below it
	key   string
}

const kindShift = 56

func newTag(kind Kind, id uint64, key string) Tag { return Tag{uint64(kind)<<kindShift | id, key} }

// Relation names a table, a stream or a view.
func Relation(id uint64) Tag { return newTag(OnRelation, id, "") }

// Row names the row of a table that has a key, whether or not there is one.
func Row(table uint64, key string) Tag { return newTag(OnRow, table, key) }

// Key names a key of a unique index.
func Key(index uint64, key string) Tag { return newTag(OnKey, index, key) }

// Kind says what the tag names.
func (t Tag) Kind() Kind { return Kind(t.space >> kindShift) }

// ID is that of the relation, the table or the index.
func (t Tag) ID() uint64 { return t.space & (1<<kindShift - 1) }

func (t Tag) String() string {
	switch oid := catalog.OID(t.ID()); t.Kind() {
	case OnRelation:
		return fmt.Sprintf("relation %d", oid)
	case OnRow:
		return fmt.Sprintf("a row of relation %d", oid)
	case OnKey:
		return fmt.Sprintf("a key of index %d", oid)
	}
	key := t.AdvisoryKey()
	return fmt.Sprintf("advisory lock [%d,%d,%d]", key.High, key.Low, key.Arguments)
}
