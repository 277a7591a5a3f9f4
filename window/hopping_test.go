package window

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

// edgy draws numbers from least up, many of them at the ends of the scale.
func edgy(least int64) *rapid.Generator[int64] {
	return rapid.OneOf(
		rapid.Int64Range(max(least, -20), 20), rapid.Int64Min(least),
		rapid.Int64Range(least, least+20), rapid.Int64Min(math.MaxInt64-20))
}

func saturate(n *big.Int) int64 {
	switch {
	case n.IsInt64():
		return n.Int64()
	case n.Sign() < 0:
		return math.MinInt64
	}
	return math.MaxInt64
}

func TestHoppingMatchesExactArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := NewHopping(edgy(1).Draw(t, "size"), edgy(1).Draw(t, "advance"), edgy(math.MinInt64).Draw(t, "origin"))
		size, advance, origin := big.NewInt(h.size), big.NewInt(h.advance), big.NewInt(h.origin)
		locator := h.Locator()
		for _, time := range rapid.SliceOfN(edgy(math.MinInt64), 1, 20).Draw(t, "times") {
			since := new(big.Int).Sub(big.NewInt(time), origin)
			last, first := new(big.Int).Div(since, advance), new(big.Int).Sub(since, size)
			first.Div(first, advance).Add(first, big.NewInt(1))
			want := Span{saturate(first), saturate(last)}
			if h.Span(time) != want || locator.Span(time) != want {
				t.Fatalf("time %d: span %v, located %v, want %v", time, h.Span(time), locator.Span(time), want)
			}
			start := new(big.Int).Mul(last, advance)
			start.Add(start, origin)
			if h.Start(want.Last) != saturate(start) || h.End(want.Last) != saturate(start.Add(start, size)) {
				t.Fatalf("window %d is from %d to %d", want.Last, h.Start(want.Last), h.End(want.Last))
			}
		}
	})
}
