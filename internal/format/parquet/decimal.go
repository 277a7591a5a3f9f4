package parquet

import (
	"math/big"

	meta "github.com/parquet-go/parquet-go/format"

	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The limits of numeric's declared precision, and of the bytes that such a number takes.
const (
	maxPrecision    = 1000
	maxDecimalBytes = 416
)

func decimalOf(declared *meta.DecimalType, isInteger bool) (types.Type, codec.Parser) {
	t, scale := types.Numeric.Type(), int(declared.Scale)
	if 1 <= declared.Precision && declared.Precision <= maxPrecision {
		t = types.NumericOf(int(declared.Precision), scale)
	}
	return t, func(dst *train.Vector, raw []byte) error {
		if isInteger {
			dst.Decimals = append(dst.Decimals, decimal.New(signed(raw), scale))
			return nil
		}
		return appendTwosComplement(dst, raw, scale)
	}
}

// appendTwosComplement reads a big-endian coefficient of any length.
func appendTwosComplement(dst *train.Vector, raw []byte, scale int) error {
	for len(raw) > 8 && int8(raw[0]) == int8(raw[1])>>7 {
		raw = raw[1:] // it only repeats the sign
	}
	switch {
	case len(raw) == 0 || len(raw) > maxDecimalBytes:
		return outOfRange(types.Numeric)
	case len(raw) > 8:
		n := new(big.Int).SetBytes(raw)
		if int8(raw[0]) < 0 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		return appendBig(dst, n, scale)
	}
	n := int64(int8(raw[0]))
	for _, b := range raw[1:] {
		n = n<<8 | int64(b)
	}
	dst.Decimals = append(dst.Decimals, decimal.New(n, scale))
	return nil
}

func appendBig(dst *train.Vector, coefficient *big.Int, scale int) error {
	d, err := decimal.FromBig(coefficient, scale)
	if err == nil {
		dst.Decimals = append(dst.Decimals, d)
	}
	return err
}
