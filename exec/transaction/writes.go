package transaction

import (
	"slices"

	"aurora-sql/catalog"
	"aurora-sql/exec/stream"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/storage/contents"
)

// This file answers what a transaction has written so far.

func (t *Transaction) noteWrite(relation *catalog.Relation) {
	if t.recent == nil {
		t.recent = map[uint64]bool{}
	}
	t.recent[relation.ID] = true
}

// EndMessage is called between the client's messages. Views show only the writes of the present one.
func (t *Transaction) EndMessage() {
	for id := range t.recent {
		t.recent[id] = false
	}
}

// WritesTo reports whether the transaction has written to a relation.
func (t *Transaction) WritesTo(id uint64) bool {
	_, written := t.recent[id]
	return written
}

// WritesInMessage reports whether the transaction has written to a relation since EndMessage.
func (t *Transaction) WritesInMessage(id uint64) bool { return t.recent[id] }

// ChangesTables reports whether the commit will add rows to any table, or remove some.
func (t *Transaction) ChangesTables() bool { return t.tables != nil && !t.tables.IsEmpty() }

// Change gives a copy of the net change to a table.
func (t *Transaction) Change(s *stream.Stream) (contents.Rows, error) {
	if t.tables == nil {
		return contents.New(), nil
	}
	err := t.tables.Follow(s.Heap())
	return t.tables.Change(s.Stored()), err
}

// Appended reads some columns of the rows that have so far been added to a stream. It is nil if there has been no write.
func (t *Transaction) Appended(s *stream.Stream, columns []int) *commitlog.Reader {
	if !slices.Contains(t.streams, s) {
		return nil
	}
	reader := t.txn.NewReader(s.Stored(), columns)
	reader.Hide(t.Erased(s))
	return reader
}

// Source is a query whose rows are written somewhere.
type Source interface {
	// Scanned lists the relations that it reads, and the position at which it does.
	Scanned() (relations []uint64, position int64)
}

// NoteSources is told of a query whose rows have been written to a target.
func (t *Transaction) NoteSources(source Source, target *catalog.Relation) {
	relations, position := source.Scanned()
	for _, id := range relations {
		if _, noted := t.copied[id]; !noted && id != target.ID {
			if t.copied == nil {
				t.copied = map[uint64]int64{}
			}
			t.copied[id] = position
		}
	}
}

// Copied gives the relations from which rows have been written to others, and the position at which each was first read.
func (t *Transaction) Copied() map[uint64]int64 { return t.copied }
