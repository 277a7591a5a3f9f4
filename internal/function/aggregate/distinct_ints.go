package aggregate

import (
	"math/bits"

	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// distinctInts is count(DISTINCT x) of anything that is held as an integer. Each slot has a set of
// its own, which is dropped at once with its window.
type distinctInts struct {
	states[intSet]
	column   int
	reserved int // blocks
}

// intSet is an open-addressing table of blocks, at most half full. Identifiers tend to be handed out
// in order, and then take a few bits each and stay in the processor's cache.
type intSet struct {
	first  block // kept inline, so that many sets need no table
	others []block
	used   int // blocks in the table
	count  int64
}

// block has a bit for each of 64 neighbouring values. One with none set is vacant.
type block struct {
	number  int64
	members uint64
}

func blockOf(value int64) block { return block{value >> 6, 1 << (value & 63)} }

const minIntSet = 4

// find returns the place of a block in the table. The hash depends on the table's size. Otherwise, merging one table
// into a smaller one would insert blocks in an order that makes them cluster.
func (s *intSet) find(number int64) *block {
	mask := uint64(len(s.others) - 1)
	high, low := bits.Mul64(uint64(number)^mask<<32, 0x9e3779b97f4a7c15)
	at := (high ^ low) * 0xd6e8feb86659fd93 >> 32 & mask
	for s.others[at].number != number && s.others[at].members != 0 {
		at = (at + 1) & mask
	}
	return &s.others[at]
}

func (d *distinctInts) insert(s *intSet, added block) {
	place := &s.first
	if place.number != added.number && place.members != 0 {
		if 2*s.used >= len(s.others) {
			d.enlarge(s)
		}
		if place = s.find(added.number); place.members == 0 {
			s.used++
		}
	}
	s.count += int64(bits.OnesCount64(added.members &^ place.members))
	*place = block{added.number, place.members | added.members}
}

func (d *distinctInts) enlarge(s *intSet) {
	old := s.others
	s.others = make([]block, max(2*len(old), minIntSet))
	d.reserved += len(s.others) - len(old)
	for _, b := range old {
		if b.members != 0 {
			*s.find(b.number) = b
		}
	}
}

// blocks visits those that have members.
func (s *intSet) blocks(yield func(block) bool) {
	if s.count == 0 || !yield(s.first) {
		return
	}
	for _, b := range s.others {
		if b.members != 0 && !yield(b) {
			return
		}
	}
}

func (d *distinctInts) add(b *batch) {
	values, sets, slots := b.columns[d.column].Ints, d.of, b.slots[:len(b.rows)]
	for i, row := range b.rows {
		s, added := &sets[slots[i]], blockOf(values[row])
		if len(s.others) == 0 || s.find(added.number).members&added.members == 0 {
			d.insert(s, added)
		}
	}
}

func (d *distinctInts) merge(into, from int32) {
	for b := range d.of[from].blocks {
		d.insert(&d.of[into], b)
	}
}

func (d *distinctInts) reset(slot int32) {
	const keptBlocks = 32
	kept := d.of[slot].others
	if len(kept) > keptBlocks {
		d.reserved, kept = d.reserved-len(kept), nil
	}
	clear(kept)
	d.of[slot] = intSet{others: kept}
}

func (d *distinctInts) result(slot int32, out *train.Vector) error {
	out.Ints = append(out.Ints, d.of[slot].count)
	return nil
}

// archive lists the values of each set.
func (d *distinctInts) archive(a *state.Archive, slots *state.IDs) {
	var value int64
	state.By(a, slots, &d.of, func(s *intSet) {
		if count := a.Count(int(s.count)); a.Loading() {
			for range count {
				state.Int(a, &value)
				d.insert(s, blockOf(value))
			}
			return
		}
		for b := range s.blocks {
			for ; b.members != 0; b.members &= b.members - 1 {
				value = b.number<<6 | int64(bits.TrailingZeros64(b.members))
				state.Int(a, &value)
			}
		}
	})
}

func (d *distinctInts) bytes() int { return d.states.bytes() + 16*d.reserved }
