package keys

import (
	"cmp"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestTheKeysOfNumericsSortAsTheyDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	numbers := []decimal.Decimal{decimal.NaN(), decimal.Inf(1), decimal.Inf(-1)}
	for range 200 {
		zeros := new(big.Int).Exp(big.NewInt(10), big.NewInt(random.Int64N(25)), nil)
		number, _ := decimal.FromBig(zeros.Mul(zeros, big.NewInt(random.Int64N(41)-20)), random.IntN(25))
		numbers = append(numbers, number)
	}
	for direction, sign := range map[Direction]int{{}: 1, {Descending: true}: -1} {
		key := func(d decimal.Decimal) string {
			return direction.Key(train.Value{Type: types.Numeric.Type(), Decimal: d})
		}
		for _, a := range numbers {
			for _, b := range numbers {
				if cmp.Compare(key(a), key(b)) != sign*a.Compare(b) || key(a) != key(b) && strings.HasPrefix(key(a), key(b)) {
					t.Fatalf("%v and %v have the keys %q and %q", a, b, key(a), key(b))
				}
			}
		}
	}
}
