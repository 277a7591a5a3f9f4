package loop

import (
	"slices"

	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// rowBuffer keeps rows, so that they can be sent in every round.
type rowBuffer struct {
	types  []types.Type
	trains []*train.Train // those in its spare capacity are empty, and are used again
	bytes  int
}

func (p *rowBuffer) add(t *train.Train) {
	if t.Len == 0 {
		return
	}
	if n := len(p.trains); n == 0 || p.trains[n-1].Full() {
		if p.trains = slices.Grow(p.trains, 1)[:n+1]; p.trains[n] == nil {
			p.trains[n] = train.New(p.types)
			p.bytes += p.trains[n].Footprint()
		}
	}
	last := p.trains[len(p.trains)-1]
	before := last.Footprint()
	last.AppendRange(t, 0, t.Len)
	p.bytes += last.Footprint() - before
}

func (p *rowBuffer) reset() {
	for _, t := range p.trains {
		t.Reset()
	}
	p.trains = p.trains[:0]
}
