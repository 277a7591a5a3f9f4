package ordered

import (
	"iter"
	"slices"

	"aurora-sql/internal/storage/rowstore"
	"aurora-sql/internal/value/train"
)

func (p *Partitions) touch(n rowstore.Node) {
	if e := &p.entries[n]; n != rowstore.NoNode && !e.touched {
		e.touched, p.touched = true, append(p.touched, n)
	}
}

// HasChanged reports whether Changed has anything to look at.
func (p *Partitions) HasChanged() bool { return len(p.touched) > 0 }

// Changed yields the key of each partition that has changed and still has rows, in the order in which they first
// changed. With it come, sorted, the positions of the rows that are new or next to where one was retracted. The
// changes are forgotten as they are yielded.
func (p *Partitions) Changed() iter.Seq2[int32, []int32] {
	return func(yield func(int32, []int32) bool) {
		p.locateTouched()
		for rest := p.places; len(rest) > 0; {
			turn := rest[0] >> 32
			key := p.ids[turn-1]
			for p.positions = p.positions[:0]; len(rest) > 0 && rest[0]>>32 == turn; rest = rest[1:] {
				p.positions = append(p.positions, int32(rest[0]))
			}
			if !yield(key, p.positions) {
				return
			}
			p.partitions[key].changes, p.partitions[key].turn = 0, 0
		}
	}
}

// locateTouched packs the turn of each touched node's partition and its position into one number, and sorts those.
func (p *Partitions) locateTouched() {
	p.places, p.ids = p.places[:0], p.ids[:0]
	for _, n := range p.touched {
		e := &p.entries[n]
		if e.touched = false; !p.forest.Has(n) {
			continue
		}
		partition := &p.partitions[e.key]
		if partition.turn == 0 {
			p.ids = append(p.ids, e.key)
			partition.turn = int32(len(p.ids))
		}
		p.places = append(p.places, uint64(partition.turn)<<32|uint64(p.forest.Position(n)))
	}
	p.touched = p.touched[:0]
	slices.Sort(p.places)
}

// ChangeCount is the number of rows inserted into or retracted from the partition that Changed is yielding.
func (p *Partitions) ChangeCount(key int32) int32 { return p.partitions[key].changes }

// Removed lists the nodes that were dropped while they had a mark. The box has to retract them from its output.
func (p *Partitions) Removed() []rowstore.Node { return p.removed }

// Settled frees the removed nodes and their rows. The box calls it once it has sent its changes.
func (p *Partitions) Settled() {
	for _, n := range p.removed {
		p.release(n)
	}
	p.removed = p.removed[:0]
	p.freeUnused()
	if p.table.Len() == 0 && p.forest.Span() > train.TargetRows {
		p.table.Reset()
		p.forest, p.partitions, p.entries, p.newest = rowstore.Forest{}, nil, nil, nil
		p.touched, p.removed, p.places = nil, nil, nil
	}
}
