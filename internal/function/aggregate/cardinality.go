package aggregate

import (
	"math"
	"math/bits"
	"slices"

	"aurora-sql/internal/storage/keys"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

const (
	registerBits = 14 // for a standard error of 1.04 / √2¹⁴, or 0.81%
	registers    = 1 << registerBits
	maxRank      = 64 - registerBits + 1
	maxListed    = 512
)

// cardinality is approx_count_distinct: a HyperLogLog. Its state depends only on the set of values. The state is saved
// in checkpoints, so keys.Hash is part of the stored format.
type cardinality struct {
	states[hyperLogLog]
	column   []int
	reserved int

	input  train.Train // scratch
	hashes []uint64
}

// hyperLogLog starts sparse, as a sorted list of hashes. When that grows too long it becomes dense, with a rank for
// each register.
type hyperLogLog struct {
	listed []uint64
	ranks  []uint8
}

func (s *hyperLogLog) bytes() int { return 8*cap(s.listed) + cap(s.ranks) }

func (s *hyperLogLog) insert(hash uint64) {
	if len(s.ranks) > 0 {
		rank := &s.ranks[hash>>(64-registerBits)]
		*rank = max(*rank, uint8(min(bits.LeadingZeros64(hash<<registerBits)+1, maxRank)))
	} else if at, found := slices.BinarySearch(s.listed, hash); !found {
		if s.listed = slices.Insert(s.listed, at, hash); len(s.listed) > maxListed {
			s.useRanks()
		}
	}
}

func (s *hyperLogLog) useRanks() {
	listed := s.listed
	*s = hyperLogLog{ranks: make([]uint8, registers)}
	for _, hash := range listed {
		s.insert(hash)
	}
}

// estimate uses Ertl's estimator, which needs no table of biases. Its term for full registers is left
// out: those take some 2⁶⁴ values.
func (s *hyperLogLog) estimate() int64 {
	if len(s.ranks) == 0 {
		return int64(len(s.listed))
	}
	var counts [256]int
	for _, rank := range s.ranks {
		counts[rank]++
	}
	var sum float64
	for rank := maxRank; rank > 0; rank-- {
		sum = (sum + float64(counts[rank])) / 2
	}
	for power, weight := float64(counts[0])/registers, 0.5; power > 0 && power < 1; power, weight = power*power, 2*weight {
		sum += float64(registers * power * max(weight, 1))
	}
	return int64(math.Round(registers * registers / (2 * math.Ln2) / sum))
}

func (c *cardinality) add(b *batch) {
	c.input.Columns = b.columns
	c.hashes = keys.Hash(c.hashes[:0], &c.input, c.column, b.rows)
	for i, hash := range c.hashes {
		s := &c.of[b.slots[i]]
		c.reserved -= s.bytes()
		s.insert(hash)
		c.reserved += s.bytes()
	}
}

func (c *cardinality) merge(into, from int32) {
	s, other := &c.of[into], &c.of[from]
	c.reserved -= s.bytes()
	if len(other.ranks) > len(s.ranks) {
		s.useRanks()
	}
	for i, rank := range other.ranks {
		s.ranks[i] = max(s.ranks[i], rank)
	}
	for _, hash := range other.listed {
		s.insert(hash)
	}
	c.reserved += s.bytes()
}

func (c *cardinality) reset(slot int32) {
	s := &c.of[slot]
	c.reserved -= cap(s.ranks)
	*s = hyperLogLog{listed: s.listed[:0]}
}

func (c *cardinality) result(slot int32, out *train.Vector) error {
	out.Ints = append(out.Ints, c.of[slot].estimate())
	return nil
}

func (c *cardinality) archive(a *state.Archive, slots *state.IDs) {
	state.By(a, slots, &c.of, func(s *hyperLogLog) {
		state.Numbers(a, &s.listed)
		if state.Numbers(a, &s.ranks); a.Loading() && a.Check(len(s.ranks) == 0 || len(s.ranks) == registers) {
			c.reserved += s.bytes()
		}
	})
}

func (c *cardinality) bytes() int { return c.states.bytes() + c.reserved + 8*cap(c.hashes) }
