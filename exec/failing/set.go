package failing

import (
	"maps"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/sketch"
	"aurora-sql/internal/storage/state"
)

const (
	// maxExamples is how many failing rows are kept as they came.
	maxExamples = 16
	// countedBytes is about what an entry of Set.counted takes.
	countedBytes = 40
)

// Set is the multiset of a query's rows that fail now, in bounded memory. The zero value is empty.
// It belongs to the goroutine that drives the query, but for Len.
type Set struct {
	all      sketch.Multiset
	examples []Row // some of them, the oldest first
	// stuck has the first row that looked up something which was failing. Nothing retracts that row.
	stuck []Row
	// presumed says that the set began empty at a checkpoint which had counted no error, but may have missed some.
	presumed bool
	// counted then has the hashes of the rows in all, to tell them from those that were missed.
	counted map[uint64]int64

	changed bool         // since the last commit ended
	since   int64        // the position of the first change
	count   atomic.Int64 // as of the last commit
}

// Add counts a row or its retraction. It ignores the retraction of a row that was never counted, and then gives false.
func (r *Set) Add(f Row, diff int8) bool {
	if r.presumed && !r.track(xxh3.HashString(f.key()), int64(diff)) {
		return false
	}
	r.all.Add(f.key(), int64(diff))
	if diff < 0 {
		r.examples = slices.DeleteFunc(r.examples, func(e Row) bool { return e.mayBe(&f) })
	} else if len(r.examples) < maxExamples {
		r.examples = append(r.examples, f)
	}
	if r.all.Len() == 0 {
		r.examples = nil
	}
	return true
}

func (r *Set) track(hash uint64, diff int64) bool {
	switch copies := r.counted[hash] + diff; {
	case copies < 0:
		return false
	case r.counted == nil:
		r.counted = map[uint64]int64{hash: copies}
	case copies > 0:
		r.counted[hash] = copies
	default:
		if delete(r.counted, hash); len(r.counted) == 0 {
			r.counted = nil // a map never shrinks
		}
	}
	return true
}

// SetFailedLookup counts, for good, a row that has looked up something which was failing.
func (r *Set) SetFailedLookup(f Row) {
	f.LookedUp = true
	r.stuck = []Row{f}
}

// HasFailedLookup reports whether SetFailedLookup has been called.
func (r *Set) HasFailedLookup() bool { return len(r.stuck) > 0 }

// Example gives one of the rows, or nil if there are none.
func (r *Set) Example() *Row {
	switch {
	case len(r.examples) > 0:
		return new(r.examples[0])
	case r.all.Len() > 0:
		if key, ok := r.all.Sample(); ok {
			return rowOfKey(key)
		}
		return &Row{Code: sqlerr.DataException}
	case len(r.stuck) > 0:
		return new(r.stuck[0])
	}
	return nil
}

// ForgetExamples keeps of each row only what the failing box saw. Of a failed lookup it drops the message too, which may quote
// what was looked up.
func (r *Set) ForgetExamples() {
	r.examples = nil
	for i, f := range r.stuck {
		r.stuck[i] = Row{Code: f.Code, Values: f.Values, LookedUp: true}
	}
}

// Len is the number of rows at the end of the last commit. Any goroutine may call it. A nil set has none.
func (r *Set) Len() int64 {
	if r == nil {
		return 0
	}
	return r.count.Load()
}

// Bytes is the memory that the set takes. A nil set takes none.
func (r *Set) Bytes() int64 {
	if r == nil {
		return 0
	}
	return int64(r.all.Bytes() + countedBytes*len(r.counted))
}

// NoteChange records that the set is about to change, at a position.
func (r *Set) NoteChange(position int64) {
	if !r.changed {
		r.changed, r.since = true, position
	}
}

// ChangedSince gives the position of the first change since EndCommit, if there has been one.
func (r *Set) ChangedSince() (position int64, changed bool) { return r.since, r.changed }

// EndCommit brings Len up to date.
func (r *Set) EndCommit() {
	r.changed = false
	r.count.Store(r.all.Len() + int64(len(r.stuck)))
}

// Presume is for a set that is restored from a checkpoint which did not track failing rows, but had seen none.
func (r *Set) Presume() { r.presumed = true }

// IsPresumed reports whether the set may lack rows, because of Presume.
func (r *Set) IsPresumed() bool { return r.presumed }

// Archive saves or restores the set, between commits.
func (r *Set) Archive(a *state.Archive) {
	state.Bool(a, &r.presumed)
	r.archiveCounted(a)
	r.all.Archive(a)
	state.Each(a, &r.examples, func(f *Row) { f.archive(a) })
	state.Each(a, &r.stuck, func(f *Row) { f.archive(a) })
	r.EndCommit()
}

func (r *Set) archiveCounted(a *state.Archive) {
	hashes := slices.Sorted(maps.Keys(r.counted))
	state.Numbers(a, &hashes)
	for _, hash := range hashes {
		copies := r.counted[hash]
		if state.Int(a, &copies); a.Loading() {
			r.track(hash, copies)
		}
	}
}
