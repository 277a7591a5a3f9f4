package state

import (
	"iter"
	"math"
	"math/bits"

	"aurora-sql/internal/value/train"
)

// IDs is the set of small integers that some structure has in use, such as the ids of keys or of stored rows. A file
// renumbers them from 0, in the same order, so it has no gaps and no free lists, and the restored structure is as small
// as can be.
type IDs struct {
	span, count int32
	free        train.Bitmap // empty if there are no gaps
	freeBefore  []int32      // for each word of free, the number of free ids before it
}

// IDs archives how many of the numbers below span are not free.
func (a *Archive) IDs(span int, free []int32) *IDs {
	count := span - len(free)
	if Int(a, &count); !a.Check(count >= 0 && count <= math.MaxInt32) {
		return &IDs{}
	}
	if a.loading || len(free) == 0 {
		return &IDs{span: int32(count), count: int32(count)}
	}
	words := span/64 + 1
	ids := &IDs{span: int32(span), count: int32(count), free: make(train.Bitmap, words), freeBefore: make([]int32, words)}
	for _, id := range free {
		ids.free.Add(int(id))
	}
	for i, word := range ids.free[:words-1] {
		ids.freeBefore[i+1] = ids.freeBefore[i] + int32(bits.OnesCount64(word))
	}
	return ids
}

// Len is how many there are.
func (ids *IDs) Len() int { return int(ids.count) }

// All lists them in order.
func (ids *IDs) All() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for id := range ids.span {
			if !ids.free.Has(int(id)) && !yield(id) {
				return
			}
		}
	}
}

// Stored is the number that an id has in the file, which is how many are less than it.
func (ids *IDs) Stored(id int32) int32 {
	if id = min(id, ids.span); len(ids.free) == 0 {
		return id
	}
	return id - ids.freeBefore[id/64] - int32(bits.OnesCount64(ids.free[id/64]&(1<<(id%64)-1)))
}

// ID archives references to ids of a set, renumbering them. A negative number, which stands for none, stays as it is,
// and so does any number if the set is nil. A free id is restored as an arbitrary one.
func (a *Archive) ID(ids *IDs, values ...*int32) {
	for _, value := range values {
		if a.loading || *value < 0 || ids == nil {
			Int(a, value)
		} else {
			a.writeVarint(int64(ids.Stored(*value)))
		}
	}
}

// IDList archives a list of ids.
func (a *Archive) IDList(ids *IDs, list *[]int32) {
	Each(a, list, func(id *int32) { a.ID(ids, id) })
}

// Subset archives which of the ids are in a bitmap.
func (a *Archive) Subset(ids *IDs, members *train.Bitmap) {
	var stored train.Bitmap
	for i := 0; !a.loading && i < min(64*len(*members), int(ids.span)); i++ {
		if members.Has(i) && !ids.free.Has(i) {
			stored.Add(int(ids.Stored(int32(i))))
		}
	}
	if Numbers(a, &stored); a.loading {
		*members = stored
	}
}

// By is Each for a slice that is indexed by ids. The slice may be too short for the last of them.
func By[S ~[]T, T any](a *Archive, ids *IDs, list *S, item func(*T)) {
	if n := a.Count(int(ids.Stored(int32(len(*list))))); a.loading {
		*list = make(S, n)
	}
	items := *list
	for i := 0; i < min(len(items), int(ids.span)) && a.err == nil; i++ {
		if !ids.free.Has(i) {
			item(&items[i])
		}
	}
}

// IntsBy is By for integers.
func IntsBy[S ~[]T, T Integer](a *Archive, ids *IDs, list *S) {
	By(a, ids, list, func(value *T) { Int(a, value) })
}

// IDsBy is By for a slice whose values are ids of another set.
func (a *Archive) IDsBy(ids *IDs, list *[]int32, of *IDs) {
	By(a, ids, list, func(id *int32) { a.ID(of, id) })
}

// Rows tells Archive.Rows how to save and restore a structure that has a row for each id.
type Rows struct {
	Buffer *train.Train // empty, with its columns
	Width  func(id int32) int
	// Gather appends some rows to the buffer.
	Gather func(ids []int32)
	// Restore takes the rows in the buffer, which are those of the next ids.
	Restore func()
}

// Rows archives a row for each id, a train at a time.
func (a *Archive) Rows(ids *IDs, rows Rows) {
	if a.loading {
		for left := ids.Len(); left > 0; left -= rows.Buffer.Len {
			if a.Train(rows.Buffer); !a.Check(rows.Buffer.Len > 0 && rows.Buffer.Len <= left) {
				return
			}
			rows.Restore()
		}
		return
	}
	var batch []int32
	left, text := ids.Len(), 0
	for id := range ids.All() {
		batch, left, text = append(batch, id), left-1, text+rows.Width(id)
		if left == 0 || len(batch) == train.TargetRows || text >= train.TargetBytes {
			rows.Buffer.Reset()
			rows.Gather(batch)
			if a.Train(rows.Buffer); a.err != nil {
				return
			}
			batch, text = batch[:0], 0
		}
	}
}
