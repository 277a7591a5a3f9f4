package rowstore

import (
	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/storage/state"
)

// Chains keeps the references of each key in the order in which they were added, and never removes one.
// For rows that need no order by time it does the work of an Index in a sixth of the memory. Its zero
// value is empty.
type Chains struct {
	chains []chain // by key
	nexts  []link  // by reference
}

type chain struct{ first, last link }

// Add puts a reference at the end of a key's chain.
func (x *Chains) Add(key int32, ref Ref) {
	added := link(ref + 1)
	x.chains, x.nexts = lists.Extend(x.chains, int(key)+1), lists.Extend(x.nexts, int(added))
	c := &x.chains[key]
	if c.last == 0 {
		c.first = added
	} else {
		x.nexts[c.last-1] = added
	}
	c.last = added
}

// First is a key's first reference, or None.
func (x *Chains) First(key int32) Ref {
	if uint(key) >= uint(len(x.chains)) {
		return None
	}
	return Ref(x.chains[key].first - 1)
}

// Next is the reference after another of the same key, or None.
func (x *Chains) Next(ref Ref) Ref { return Ref(x.nexts[ref] - 1) }

// Archive saves the chains, or restores them into empty ones. The stored form is that of an Index whose
// times are all 0.
func (x *Chains) Archive(a *state.Archive, keys, refs *state.IDs) {
	state.By(a, keys, &x.chains, func(c *chain) { c.first.archive(a, refs) })
	if a.Loading() {
		x.nexts = make([]link, refs.Len())
	}
	for ref := range refs.All() {
		var time int64
		state.Int(a, &time)
		x.nexts[ref].archive(a, refs)
	}
	for key := 0; a.Restored() && key < len(x.chains); key++ {
		c := &x.chains[key]
		for at := c.first; at != 0; at = x.nexts[at-1] {
			c.last = at
		}
	}
}

// Bytes is the memory that the chains have reserved.
func (x *Chains) Bytes() int { return lists.Footprint(x.chains) + lists.Footprint(x.nexts) }
