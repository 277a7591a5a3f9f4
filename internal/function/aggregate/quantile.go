package aggregate

import (
	"math"
	"slices"

	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// droppedBits leaves a float six bits of its fraction, which are within 1/128 of it.
const droppedBits = 52 - 6

// quantiles is approx_percentile. It counts the values after rounding them, so there are 64 bins for
// each power of two. Counts add up and subtract exactly: the order of the rows never shows.
type quantiles struct {
	states[histogram]
	value, fraction int
	retracts        bool
	reserved        int
}

type histogram struct {
	bins     []int32 // in order; none is empty
	counts   []int64
	fraction float64
}

func (h *histogram) bytes() int { return 4*cap(h.bins) + 8*cap(h.counts) }

// binOf numbers the rounded values in SQL's order.
func binOf(value float64) int32 {
	const infinity = 0x7ff << (52 - droppedBits)
	if math.IsNaN(value) {
		return infinity + 1
	}
	bin := int32((math.Float64bits(math.Abs(value)) + 1<<(droppedBits-1)) >> droppedBits)
	if bin == infinity && !math.IsInf(value, 0) {
		bin--
	}
	if value < 0 {
		return -bin
	}
	return bin
}

func binValue(bin int32) float64 {
	if bin < 0 {
		return -binValue(-bin)
	}
	return math.Float64frombits(uint64(bin) << droppedBits)
}

func (q *quantiles) count(h *histogram, bin int32, n int64) {
	at, found := slices.BinarySearch(h.bins, bin)
	if !found {
		q.reserved -= h.bytes()
		h.bins, h.counts = slices.Insert(h.bins, at, bin), slices.Insert(h.counts, at, 0)
		q.reserved += h.bytes()
	}
	if h.counts[at] += n; h.counts[at] == 0 {
		h.bins, h.counts = slices.Delete(h.bins, at, at+1), slices.Delete(h.counts, at, at+1)
	}
}

func (q *quantiles) add(b *batch) {
	values, fractions := b.columns[q.value].Floats, b.columns[q.fraction].Floats
	for i, row := range b.rows {
		h, diff := &q.of[b.slots[i]], int64(1)
		if h.fraction = fractions[row]; q.retracts {
			diff = b.diff(row)
		}
		q.count(h, binOf(values[row]), diff)
	}
}

func (q *quantiles) merge(into, from int32) {
	h, other := &q.of[into], &q.of[from]
	for i, bin := range other.bins {
		q.count(h, bin, other.counts[i])
		h.fraction = other.fraction
	}
}

func (q *quantiles) reset(slot int32) {
	h := &q.of[slot]
	h.bins, h.counts = h.bins[:0], h.counts[:0]
}

// result picks the value that percentile_disc would.
func (q *quantiles) result(slot int32, out *train.Vector) error {
	h := &q.of[slot]
	if len(h.bins) == 0 {
		out.AppendNull()
		return nil
	}
	return (&percentiles{}).appendOne(h, h.fraction, out)
}

func (h *histogram) size() (total int64) {
	for _, n := range h.counts {
		total += n
	}
	return total
}

func (h *histogram) appendAt(rank int64, out *train.Vector) error {
	at := 0
	for ; rank >= h.counts[at]; at++ {
		rank -= h.counts[at]
	}
	out.Floats = append(out.Floats, binValue(h.bins[at]))
	return nil
}

func (q *quantiles) archive(a *state.Archive, slots *state.IDs) {
	state.By(a, slots, &q.of, func(h *histogram) {
		state.Numbers(a, &h.bins)
		state.Numbers(a, &h.counts)
		if len(h.bins) > 0 {
			state.Float(a, &h.fraction)
		}
		if a.Loading() && a.Check(len(h.bins) == len(h.counts)) {
			q.reserved += h.bytes()
		}
	})
}

func (q *quantiles) bytes() int { return q.states.bytes() + q.reserved }
