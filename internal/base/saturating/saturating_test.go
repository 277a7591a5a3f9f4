package saturating

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

func clamp(n *big.Int) int64 {
	switch {
	case n.IsInt64():
		return n.Int64()
	case n.Sign() < 0:
		return math.MinInt64
	}
	return math.MaxInt64
}

func TestAddAndSubSaturate(t *testing.T) {
	edgy := rapid.OneOf(rapid.Int64Range(-20, 20), rapid.Int64(), rapid.Int64Max(math.MinInt64+20), rapid.Int64Min(math.MaxInt64-20))
	rapid.Check(t, func(t *rapid.T) {
		a, b := edgy.Draw(t, "a"), edgy.Draw(t, "b")
		x, y := big.NewInt(a), big.NewInt(b)
		if Add(a, b) != clamp(new(big.Int).Add(x, y)) || Sub(a, b) != clamp(new(big.Int).Sub(x, y)) {
			t.Fatalf("sum %d, difference %d", Add(a, b), Sub(a, b))
		}
	})
}
