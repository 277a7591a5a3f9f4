package rowstore

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestForestKeepsOrderAndBalance(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var f Forest
	var s Sequence
	var want []Node
	values := map[Node]int{}
	for step := range 3000 {
		if len(want) > 0 && random.IntN(5) < 1+step/1000 {
			at := random.IntN(len(want)) / (1 + step%3)
			f.Remove(&s, want[at])
			f.Release(want[at])
			want = slices.Delete(want, at, at+1)
		} else {
			value := step - random.IntN(1+step%2*500)
			precedes := func(n Node) bool { return value < values[n] }
			at := f.Search(&s, precedes)
			n := f.Insert(&s, precedes)
			values[n], want = value, slices.Insert(want, int(at), n)
		}
		previous := NoNode
		for i, n := range want {
			if f.At(&s, int32(i)) != n || f.Position(n) != int32(i) || f.Step(n, Backward) != previous ||
				i > 0 && (f.Step(previous, Forward) != n || values[previous] > values[n]) {
				t.Fatalf("step %d: node %d is not at position %d", step, n, i)
			}
			if a, b := f.weight(n, Backward), f.weight(n, Forward); max(a, b) > maxImbalance*min(a, b) {
				t.Fatalf("step %d: weights of %d and %d", step, a, b)
			}
			previous = n
		}
		if s.Last() != previous || int(f.Len(&s)) != len(want) {
			t.Fatalf("step %d: %d nodes up to %d, want %d up to %d", step, f.Len(&s), s.Last(), len(want), previous)
		}
	}
}
