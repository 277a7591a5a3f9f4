package decimal

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestSmallNumbersAreWrittenAsLargeOnesAre(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 50_000 {
		n := int64(random.Uint64()) >> random.IntN(64)
		n -= n % int64(powers[random.IntN(10)]) * random.Int64N(2)
		if edges := []int64{math.MinInt64, math.MaxInt64, 1e8, 1e16, 1e16 - 1, -1}; i < 100*len(edges) {
			n = edges[i/100]
		}
		if got, want := string(AppendInt(nil, n)), strconv.FormatInt(n, 10); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
		small := New(n, random.IntN(24))
		large := Decimal{scale: small.scale, large: big.NewInt(n)}
		if got, want := small.String(), large.String(); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
		if got, want := small.AppendWire(nil), large.AppendWire(nil); !bytes.Equal(got, want) {
			t.Fatalf("%s: got %x, want %x", small, got, want)
		}
		millionths := magnitude(n) % 1e6
		if got, want := string(AppendFraction(nil, millionths)), strings.TrimRight(fmt.Sprintf(".%06d", millionths), ".0"); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
