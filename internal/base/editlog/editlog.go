// Package editlog remembers which entries of an immutable collection have been edited, so that two versions of it can be
// compared at the cost of their difference.
package editlog

// Log is a list of the ids that were edited on the way to one version, newest first. Versions share its tail. The nil Log
// belongs to the empty collection.
type Log struct {
	id      uint64
	earlier *Log
	length  int
	isCut   bool // the edits before this one have been forgotten
}

// MinLength is the length up to which no Log is cut.
const MinLength = 4096

// With returns the log of the next version, given the size of the collection. A log that has outgrown the collection begins
// again, so the whole comparison that this forces is paid for by the edits that came before.
func (l *Log) With(id uint64, size int) *Log {
	if l == nil || l.length >= MinLength+2*size {
		return &Log{id: id, length: 1, isCut: l != nil}
	}
	return &Log{id: id, earlier: l, length: l.length + 1}
}

// Since lists, with repeats, the ids that have been edited since an earlier version. It reports false if it does not know.
func (l *Log) Since(before *Log) (ids []uint64, ok bool) {
	for ; l != before; l = l.earlier {
		if l == nil || l.isCut {
			return nil, false
		}
		ids = append(ids, l.id)
	}
	return ids, true
}
