package window

import (
	"math"
	"testing"
)

// sums is a Slots that adds up numbers, and counts its merges and the slots in use.
type sums struct {
	of           []int64
	merges, used int64
}

func (s *sums) Alloc() int32 { return s.holding(0) }

func (s *sums) Free(int32) { s.used-- }

func (s *sums) HoldsRows() bool { return false }

func (s *sums) Merge(into, from int32) {
	s.of[into] += s.of[from]
	s.merges++
}

func (s *sums) holding(n int64) int32 {
	s.of, s.used = append(s.of, n), s.used+1
	return int32(len(s.of) - 1)
}

// sumOf adds up the numbers from first to last.
func sumOf(first, last int64) int64 { return (first + last) * (last - first + 1) / 2 }

const steps, overlap = 5000, 1000

func TestQueueCostDoesNotDependOnOverlap(t *testing.T) {
	slots := &sums{}
	queues, q := NewQueues(slots), &Queue{}
	for w := range int64(steps) {
		queues.Push(q, w+overlap-1, slots.holding(w))
		sum := queues.Sum(q)
		if want := sumOf(max(0, w-overlap+1), w); slots.of[sum] != want {
			t.Fatalf("window %d has %d, want %d", w, slots.of[sum], want)
		}
		slots.Free(sum)
		queues.Leave(q, w)
	}
	queues.Leave(q, math.MaxInt64)
	if slots.merges > 4*steps || slots.used != 0 || !q.Empty() {
		t.Errorf("%d merges for %d windows, and %d slots left", slots.merges, steps, slots.used)
	}
}

func TestTimelineCostIsLogarithmic(t *testing.T) {
	slots := &sums{}
	lines := NewTimelines(slots, overlap)
	for time := range int64(steps) {
		lines.Add(0, time, slots.holding(time), 0)
		from, sum := max(0, time-overlap), slots.Alloc()
		lines.Merge(sum, lines.Between(0, from, time))
		if want := sumOf(from, time); slots.of[sum] != want {
			t.Fatalf("up to %d the sum is %d, want %d", time, slots.of[sum], want)
		}
		slots.Free(sum)
		lines.DropBefore(from)
	}
	if slots.merges > 20*steps || slots.used > 2*(overlap+1) {
		t.Errorf("%d merges for %d windows, and %d slots left", slots.merges, steps, slots.used)
	}
}
