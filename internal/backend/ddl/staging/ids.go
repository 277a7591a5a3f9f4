package staging

import "sync/atomic"

// IDs hands out the IDs of new relations, so that no two open transactions use the same one. The zero value is ready.
type IDs struct{ last atomic.Uint64 }

// reserve returns an unused ID that is no less than least.
func (ids *IDs) reserve(least uint64) uint64 {
	for {
		last := ids.last.Load()
		if id := max(least, last+1); ids.last.CompareAndSwap(last, id) {
			return id
		}
	}
}

// reservedIDs is the IDs of the relations that one statement creates. It gets the same ones each time that
// it is staged, since rows may already have been written under them.
type reservedIDs struct {
	list []uint64
	used int // in the current staging
}

func (r *reservedIDs) next(from *IDs, least uint64) uint64 {
	if r.used == len(r.list) {
		r.list = append(r.list, from.reserve(least))
	}
	r.used++
	return r.list[r.used-1]
}

// NewID returns an ID that is no less than least, and that no other statement of an open transaction has.
func (c *Change) NewID(least uint64) uint64 {
	if c.ids == nil {
		return least
	}
	return c.ids.next(c.host.IDs, least)
}

// ReserveIDs has new relations take their IDs from the host, as those of a change that will be committed must.
func (c *Change) ReserveIDs() { c.ids = &reservedIDs{} }
