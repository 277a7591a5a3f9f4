package aggregate

import "aurora-sql/internal/storage/state"

// none is the number of no entry. Entry 0 of a pool is never given out, so zeroed links lead nowhere.
const none int32 = 0

// pool holds the nodes of linked structures, flat.
type pool[T any] struct {
	states[T]
	free []int32
}

// alloc stores an entry, and gives its number.
func (p *pool[T]) alloc(entry T) int32 {
	if last := len(p.free) - 1; last >= 0 {
		id := p.free[last]
		p.free, p.of[id] = p.free[:last], entry
		return id
	}
	if len(p.of) == 0 {
		p.grow()
	}
	p.of = append(p.of, entry)
	return int32(len(p.of) - 1)
}

func (p *pool[T]) release(id int32) {
	p.reset(id)
	p.free = append(p.free, id)
}

// ids lists the entries in use, for an archive. It includes entry 0, so that none is still 0 after a restore.
func (p *pool[T]) ids(a *state.Archive) *state.IDs { return a.IDs(len(p.of), p.free) }

func (p *pool[T]) bytes() int { return p.states.bytes() + 4*cap(p.free) }
