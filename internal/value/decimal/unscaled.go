package decimal

import (
	"math/big"
	"math/bits"
)

// The unscaled form of a number is its coefficient, big-endian and in two's complement, as Avro, Parquet and Java have it.

// FromUnscaled is New for a coefficient in the unscaled form. It fails if that needs more than maxBytes.
func FromUnscaled(unscaled []byte, scale, maxBytes int) (Decimal, error) {
	for len(unscaled) > 1 && int8(unscaled[0]) == int8(unscaled[1])>>7 {
		unscaled = unscaled[1:] // it only repeats the sign
	}
	negative := len(unscaled) > 0 && int8(unscaled[0]) < 0
	switch {
	case len(unscaled) > maxBytes:
		return Decimal{}, errOverflow
	case len(unscaled) > 8:
		n := new(big.Int).SetBytes(unscaled)
		if negative {
			n.Sub(n, modulus(len(unscaled)))
		}
		return FromBig(n, scale)
	}
	var n int64
	if negative {
		n = -1
	}
	for _, b := range unscaled {
		n = n<<8 | int64(b)
	}
	return New(n, scale), nil
}

// AppendUnscaled appends the unscaled form of a finite number, in as few bytes as it needs, but at least minBytes.
func (d Decimal) AppendUnscaled(dst []byte, minBytes int) []byte {
	if d.large == nil {
		n := d.coefficient
		for i := max(bits.Len64(uint64(n^n>>63))/8+1, minBytes) - 1; i >= 0; i-- {
			dst = append(dst, byte(n>>(8*i)))
		}
		return dst
	}
	n, size := d.large, max(d.large.BitLen()/8+1, minBytes)
	if n.Sign() < 0 {
		size = max(new(big.Int).Not(n).BitLen()/8+1, minBytes)
		n = new(big.Int).Add(n, modulus(size))
	}
	return append(dst, n.FillBytes(make([]byte, size))...)
}

// modulus is the number of values that so many bytes have.
func modulus(bytes int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(8*bytes)) }
