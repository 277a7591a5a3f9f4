package operator

import (
	"slices"
	"testing"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/storage/state"
	"aurora-sql/internal/value/train"
)

// history is a box that keeps a list of numbers.
type history struct {
	Stateless
	numbers []int64
	unsent  bool
}

func (*history) Push(int, *train.Train) error { return nil }

func (h *history) StateBytes() int { return lists.Footprint(h.numbers) }

func (h *history) Archive(a *state.Archive) {
	RequireSettled(a, !h.unsent)
	state.Numbers(a, &h.numbers)
}

func TestOnlyAMostlyEmptyBoxIsShrunk(t *testing.T) {
	box, fresh := &history{}, &history{}
	for n := range int64(100_000) {
		box.numbers = append(box.numbers, n*n)
	}
	if Shrink(box, fresh) {
		t.Error("a full box was shrunk")
	}
	box.numbers = box.numbers[:3]
	if !Shrink(box, fresh) || !slices.Equal(fresh.numbers, []int64{0, 1, 4}) {
		t.Errorf("the new box has %v", fresh.numbers)
	}
}

func TestABoxIsNotClonedInTheMiddleOfACommit(t *testing.T) {
	if err := Clone(&history{unsent: true}, &history{}); !sqlerr.Is(err, sqlerr.InternalError) {
		t.Errorf("got %v", err)
	}
}
