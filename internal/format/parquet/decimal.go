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
		d, err := decimal.FromUnscaled(raw, scale, maxDecimalBytes)
		if err != nil || len(raw) == 0 {
			return outOfRange(types.Numeric)
		}
		dst.Decimals = append(dst.Decimals, d)
		return nil
	}
}

func appendBig(dst *train.Vector, coefficient *big.Int, scale int) error {
	d, err := decimal.FromBig(coefficient, scale)
	if err == nil {
		dst.Decimals = append(dst.Decimals, d)
	}
	return err
}
