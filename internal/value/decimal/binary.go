package decimal

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"math/bits"
	"slices"

	"aurora-sql/internal/base/sqlerr"
)

// On the wire a number is four 16-bit words (count of groups, weight of the first, sign and scale)
// and then its groups of four digits.
const (
	wireHeaderSize = 8

	wirePositive    = 0x0000
	wireNegative    = 0x4000
	wireNaN         = 0xc000
	wireInfinity    = 0xd000
	wireNegInfinity = 0xf000

	wireInfinityScale = 32 // what PostgreSQL happens to send
)

// AppendWire appends the number in the protocol's binary format.
func (d Decimal) AppendWire(dst []byte) []byte {
	if d.isSmall() && d.coefficient != 0 {
		return d.appendSmallWire(dst)
	}
	switch d {
	case NaN():
		return appendWireHeader(dst, 0, 0, wireNaN, 0)
	case Inf(1):
		return appendWireHeader(dst, 0, 0, wireInfinity, wireInfinityScale)
	case Inf(-1):
		return appendWireHeader(dst, 0, 0, wireNegInfinity, wireInfinityScale)
	}
	if d.Sign() == 0 {
		return appendWireHeader(dst, 0, 0, wirePositive, d.Scale())
	}
	var buffer [32]byte
	padding := -d.Scale() & (groupDigits - 1)
	digits := append(d.appendDigits(buffer[:0]), "000"[:padding]...)
	groups := (len(digits) + groupDigits - 1) / groupDigits
	digits = padLeft(digits, 0, groups*groupDigits)
	weight := groups - 1 - (d.Scale()+padding)/groupDigits
	for bytes.HasSuffix(digits, []byte("0000")) {
		digits = digits[:len(digits)-groupDigits]
	}
	sign := wirePositive
	if d.Sign() < 0 {
		sign = wireNegative
	}
	dst = appendWireHeader(dst, len(digits)/groupDigits, weight, sign, d.Scale())
	for ; len(digits) > 0; digits = digits[groupDigits:] {
		var group uint16
		for _, c := range digits[:groupDigits] {
			group = group*10 + uint16(c-'0')
		}
		dst = binary.BigEndian.AppendUint16(dst, group)
	}
	return dst
}

// appendSmallWire finds the groups by arithmetic, four to a word.
func (d Decimal) appendSmallWire(dst []byte) []byte {
	padding := -int(d.scale) & (groupDigits - 1)
	var upper uint64
	carry, lower := bits.Mul64(magnitude(d.coefficient), powers[padding])
	if carry != 0 || lower >= 1e16 {
		upper, lower = bits.Div64(carry, lower, 1e16)
		upper = fourGroups(upper)
	}
	lower = fourGroups(lower)
	places := 4 // the groups that the two words have room for
	if upper == 0 {
		upper, lower = lower, 0
	} else {
		places = 8
	}
	unused := uint(bits.LeadingZeros64(upper)) &^ 15
	upper, lower = upper<<unused|lower>>(64-unused), lower<<unused
	weight := places - 1 - int(unused/16) - (int(d.scale)+padding)/groupDigits
	sign := int(d.coefficient>>63) & wireNegative
	if lower == 0 {
		groups := 4 - bits.TrailingZeros64(upper)/16
		dst = appendWireHeader(dst, groups, weight, sign, int(d.scale))
		return binary.BigEndian.AppendUint64(dst, upper)[:len(dst)+2*groups]
	}
	groups := 8 - bits.TrailingZeros64(lower)/16
	dst = appendWireHeader(dst, groups, weight, sign, int(d.scale))
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, upper), lower)[:len(dst)+2*groups]
}

func appendWireHeader(dst []byte, groups, weight, sign, scale int) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(groups)<<48|uint64(uint16(weight))<<32|uint64(sign)<<16|uint64(scale))
}

// WireSize is the length that a value in the binary format should have, judging by its start.
func WireSize(data []byte) int {
	if len(data) < wireHeaderSize {
		return wireHeaderSize
	}
	return wireHeaderSize + 2*int(binary.BigEndian.Uint16(data))
}

// ParseWire reads the protocol's binary format. Digits beyond the stated scale are cut off.
func ParseWire(data []byte) (Decimal, error) {
	if len(data) != WireSize(data) {
		return Decimal{}, wireError("length")
	}
	word := func(i int) int { return int(binary.BigEndian.Uint16(data[2*i:])) }
	groups, weight, sign, scale := word(0), int(int16(word(1))), word(2), word(3)
	if !slices.Contains([]int{wirePositive, wireNegative, wireNaN, wireInfinity, wireNegInfinity}, sign) {
		return Decimal{}, wireError("sign")
	}
	if scale > maxScale {
		return Decimal{}, wireError("scale")
	}
	var buffer [32]byte
	digits := buffer[:0]
	for i := range groups {
		group := word(wireHeaderSize/2 + i)
		if group >= groupBase {
			return Decimal{}, wireError("digit")
		}
		digits = append(digits, '0'+byte(group/1000), '0'+byte(group/100%10), '0'+byte(group/10%10), '0'+byte(group%10))
	}
	switch sign {
	case wireNaN:
		return NaN(), nil
	case wireInfinity:
		return Inf(1), nil
	case wireNegInfinity:
		return Inf(-1), nil
	}
	length := max((weight+1)*groupDigits+scale, 0)
	for len(digits) < length {
		digits = append(digits, '0')
	}
	return fromDigits(digits[:length], scale, sign == wireNegative)
}

func wireError(part string) error {
	return sqlerr.New(sqlerr.InvalidBinaryRepresentation, `invalid %s in external "numeric" value`, part)
}

// AppendBinary appends the stored form, which Decode reads. It starts with two varints: twice the
// scale, plus one for a large coefficient; and the coefficient, or else its length in bytes with its
// sign. A large coefficient follows, most significant byte first.
func (d Decimal) AppendBinary(dst []byte) []byte {
	if d.large == nil {
		return binary.AppendVarint(binary.AppendVarint(dst, int64(d.scale)<<1), d.coefficient)
	}
	size := (d.large.BitLen() + 7) / 8
	dst = binary.AppendVarint(binary.AppendVarint(dst, int64(d.scale)<<1|1), int64(size*d.Sign()))
	dst = slices.Grow(dst, size)[:len(dst)+size]
	d.large.FillBytes(dst[len(dst)-size:])
	return dst
}

var errDamaged = sqlerr.New(sqlerr.DataCorrupted, "stored numeric value is damaged")

// Decode reads the number that AppendBinary put at the start of data, and returns what follows it.
func Decode(data []byte) (d Decimal, rest []byte, err error) {
	head, n := binary.Varint(data)
	value, m := binary.Varint(data[max(n, 0):])
	if n <= 0 || m <= 0 || head>>1 < specialScale || head>>1 > 2*maxScale { // a square may be wide
		return Decimal{}, nil, errDamaged
	}
	d, rest = New(value, int(head>>1)), data[n+m:]
	if head&1 == 0 && (d.IsFinite() || d == NaN() || d == Inf(1) || d == Inf(-1)) {
		return d, rest, nil
	}
	size := magnitude(value)
	if !d.IsFinite() || size > uint64(len(rest)) {
		return Decimal{}, nil, errDamaged
	}
	coefficient := new(big.Int).SetBytes(rest[:size])
	if value < 0 {
		coefficient.Neg(coefficient)
	}
	return wrap(coefficient, d.Scale()), rest[size:], nil
}
