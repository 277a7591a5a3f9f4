package lists

import (
	"slices"
	"testing"
)

func TestSetOperationsKeepOrderAndTheirArguments(t *testing.T) {
	backing := []int{3, 1, 2, 9}
	list, other := backing[:3], []int{2, 4, 3}
	for name, c := range map[string]struct{ got, want []int }{
		"Without":   {Without(list, other), []int{1}},
		"Intersect": {Intersect(list, other), []int{3, 2}},
		"Union":     {Union(list, other), []int{3, 1, 2, 4}},
		"Filter":    {Filter(list, func(n int) bool { return n != 1 }), []int{3, 2}},
		"argument":  {backing, []int{3, 1, 2, 9}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
	if !IsSubset([]int{2, 3}, list) || IsSubset(other, list) {
		t.Error("IsSubset is wrong")
	}
}
