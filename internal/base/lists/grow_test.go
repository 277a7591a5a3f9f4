package lists

import (
	"slices"
	"testing"
)

func TestGrowMovesALargeSliceFewTimes(t *testing.T) {
	var list []int64
	moves := 0
	for range 1 << 20 {
		before := cap(list)
		if list = append(Grow(list, 1), 0); cap(list) != before {
			moves++
		}
	}
	if moves > 21 {
		t.Errorf("the slice moved %d times", moves)
	}
}

func TestExtendClearsWhatItReuses(t *testing.T) {
	if got := Extend([]int{1, 2, 3}[:1], 3); !slices.Equal(got, []int{1, 0, 0}) {
		t.Errorf("got %v", got)
	}
}
