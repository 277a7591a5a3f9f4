package datum

import (
	"bytes"
	"math/big"
	"math/bits"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/decimal"
)

// The limits of a numeric.
const (
	maxScale         = 16383
	maxUnscaledBytes = 64 << 10
)

var errDecimal = sqlerr.New(sqlerr.NumericValueOutOfRange, "decimal overflows numeric format")

// Decimal gives the Number for a big-endian integer in two's complement, times 10^-scale.
func (t *Tree) Decimal(unscaled []byte, scale int64) Node {
	for len(unscaled) > 1 && int8(unscaled[0]) == int8(unscaled[1])>>7 {
		unscaled = unscaled[1:]
	}
	if scale > maxScale || scale < -maxScale || len(unscaled) > maxUnscaledBytes {
		t.Fail(errDecimal)
		return Node{}
	}
	d, err := fromUnscaled(unscaled, int(max(scale, 0)))
	text := d.AppendText(t.Spare())
	for ; scale < 0 && d.Sign() != 0; scale++ {
		text = append(text, '0')
	}
	t.Fail(err)
	return Node{Kind: Number, Bytes: t.Keep(text)}
}

func fromUnscaled(unscaled []byte, scale int) (decimal.Decimal, error) {
	negative := len(unscaled) > 0 && unscaled[0] >= 0x80
	if len(unscaled) > 8 {
		n := new(big.Int).SetBytes(unscaled)
		if negative {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(unscaled))))
		}
		return decimal.FromBig(n, scale)
	}
	var n int64
	if negative {
		n = -1
	}
	for _, b := range unscaled {
		n = n<<8 | int64(b)
	}
	return decimal.New(n, scale), nil
}

// AppendUnscaled appends a number times 10^scale, as a big-endian integer in two's complement. A precision of 0 is none.
func AppendUnscaled(dst []byte, d decimal.Decimal, precision, scale int) ([]byte, error) {
	scaled, err := d.Round(scale)
	if err == nil && precision > 0 {
		_, err = scaled.Fit(precision, scale)
	}
	if err != nil || !d.IsFinite() || scaled.Compare(d) != 0 || scaled.Scale() != scale {
		return dst, inexact("the schema's decimal")
	}
	if n, _, isSmall := scaled.Small(); isSmall {
		for i := bits.Len64(uint64(n^n>>63)) / 8; i >= 0; i-- {
			dst = append(dst, byte(n>>(8*i)))
		}
		return dst, nil
	}
	n, _ := new(big.Int).SetString(string(bytes.Replace(scaled.AppendText(nil), []byte("."), nil, 1)), 10)
	size := n.BitLen()/8 + 1
	if n.Sign() < 0 {
		size = new(big.Int).Not(n).BitLen()/8 + 1
		n.Add(n, new(big.Int).Lsh(big.NewInt(1), uint(8*size)))
	}
	return append(dst, n.FillBytes(make([]byte, size))...), nil
}
