// Package state saves the memory of running queries to files, and restores it.
//
// A type describes its state once, in a method that hands each field to an Archive. The same method
// saves and restores, so the two cannot drift apart:
//
//	func (c *counter) Archive(a *state.Archive) {
//		state.Int(a, &c.total)
//		state.Numbers(a, &c.byGroup)
//	}
//
// The order of those calls is a stored format, which every later release must still read. To change
// one, raise Version, and keep the old calls for when Archive.Version is lower.
package state

import (
	"math"
	"slices"
	"sync/atomic"
	"unsafe"

	"aurora-sql/internal/base/sqlerr"
)

// Version is the format version of the files that this release writes.
const Version = 2

// WithFailingRows is the first version in which queries and boxes keep the rows that fail.
const WithFailingRows = 2

// WithFences is the first version in which queries keep the state that lets their watermarks be reset.
const WithFences = 2

// Archive is a file that is being saved or restored. After its first failure it restores only zeros
// and empty lists, so callers need not check for one.
type Archive struct {
	frames
	loading bool
	version int
}

// Loading reports whether values are being restored.
func (a *Archive) Loading() bool { return a.loading }

// Restored is Loading, but false after a failure. A type checks it before it rebuilds derived state, such as a hash
// table's slots, from the restored values.
func (a *Archive) Restored() bool { return a.loading && a.err == nil }

// Version is the one under which the file was written.
func (a *Archive) Version() int { return a.version }

// Err is the first failure.
func (a *Archive) Err() error { return a.err }

// Fail stops the archive, unless err is nil.
func (a *Archive) Fail(err error) {
	if a.err == nil {
		a.err = err
	}
}

// Check marks the file as damaged unless sound is true. It reports whether the archive is still free of errors.
func (a *Archive) Check(sound bool) bool {
	if !sound {
		a.Fail(a.damaged())
	}
	return a.err == nil
}

// Integer is any of Go's integers.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Int archives integers. Their width is not part of the format.
func Int[T Integer](a *Archive, values ...*T) {
	for _, value := range values {
		if a.loading {
			*value = T(a.readVarint())
		} else {
			a.writeVarint(int64(*value))
		}
	}
}

// Bool archives booleans.
func Bool(a *Archive, values ...*bool) {
	for _, value := range values {
		var n int
		if *value {
			n = 1
		}
		if Int(a, &n); a.loading {
			*value = n != 0
		}
	}
}

// Float archives floats, bit for bit.
func Float(a *Archive, values ...*float64) {
	for _, value := range values {
		if a.loading {
			var data [8]byte
			a.read(data[:])
			*value = math.Float64frombits(le.Uint64(data[:]))
		} else {
			a.pending = le.AppendUint64(a.pending, math.Float64bits(*value))
			a.flushIfFull()
		}
	}
}

// Count archives the length of a list whose items each take at least a byte, and returns it.
func (a *Archive) Count(n int) int { return a.count(n, 1) }

// count refuses more items than the rest of the file could hold, which bounds what a bad one can allocate.
func (a *Archive) count(n, size int) int {
	if Int(a, &n); a.loading && !a.Check(n >= 0 && int64(n) <= a.remaining()/int64(size)) {
		return 0
	}
	return n
}

// Number is a type whose slices are archived as they lie in memory, so its width is part of the format.
type Number interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float64
}

// Numbers archives a slice, at the speed of a copy.
func Numbers[S ~[]T, T Number](a *Archive, list *S) {
	size := int(unsafe.Sizeof(T(0)))
	if n := a.count(len(*list), size); a.loading {
		*list = slices.Grow((*list)[:0], n)[:n]
	}
	data := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(*list))), len(*list)*size)
	if a.loading {
		a.read(data)
	} else {
		a.write(data)
	}
}

// String archives a string of any bytes.
func String(a *Archive, value *string) {
	data := []byte(*value)
	if Numbers(a, &data); a.loading {
		*value = string(data)
	}
}

// Failure archives an error that is part of some state, or nil, as its code and what it says.
func (a *Archive) Failure(err *error) {
	failed := *err != nil
	if Bool(a, &failed); !failed {
		return
	}
	e := &sqlerr.Error{}
	if !a.loading {
		e = sqlerr.From(*err)
	}
	for _, text := range []*string{(*string)(&e.Code), &e.Message, &e.Detail, &e.Hint} {
		String(a, text)
	}
	if a.loading {
		*err = e
	}
}

// Each archives a slice, an item at a time. Items are restored into zero values, and must each archive something.
func Each[S ~[]T, T any](a *Archive, list *S, item func(*T)) {
	if n := a.Count(len(*list)); a.loading {
		*list = make(S, n)
	}
	for i := 0; i < len(*list) && a.err == nil; i++ {
		item(&(*list)[i])
	}
}

// Counters saves or restores counters that other goroutines read.
func Counters(a *Archive, values ...*atomic.Int64) {
	for _, value := range values {
		n := value.Load()
		Int(a, &n)
		value.Store(n)
	}
}
