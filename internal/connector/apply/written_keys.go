package apply

import (
	"hash/maphash"

	"aurora-sql/internal/storage/contents"
)

// hashBytes is the most that a hash takes in a map.
const hashBytes = 20

var seed = maphash.MakeSeed()

// writtenKeys is all that is kept of the rounds that have ended. It spares most later ones from reading those back.
type writtenKeys struct {
	hashes      map[uint64]struct{}
	rows, bytes int64
}

func (w *writtenKeys) add(row contents.Row) {
	if w.hashes == nil {
		w.hashes = map[uint64]struct{}{}
	}
	w.hashes[maphash.String(seed, row.Key())] = struct{}{}
	w.rows, w.bytes = w.rows+1, w.bytes+int64(row.Size())
}

func (w *writtenKeys) mayHave(key string) bool {
	if len(w.hashes) == 0 {
		return false
	}
	_, has := w.hashes[maphash.String(seed, key)]
	return has
}

func (w *writtenKeys) meanRowSize() int64 { return w.bytes / max(w.rows, 1) }

func (w *writtenKeys) footprint() int64 { return hashBytes * int64(len(w.hashes)) }
