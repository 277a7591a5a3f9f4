// Package inet holds the values of inet and cidr: an address of IPv4 or IPv6, and the length of its netmask.
//
// A value is packed so that its bytes sort as PostgreSQL sorts it: the size of the address, the network, the length of
// the netmask, and the whole address. This form is stored, so it must not change.
package inet

import (
	"encoding/binary"
	"math/bits"
	"net/netip"

	"aurora-sql/internal/base/sqlerr"
)

// Append packs a value.
func Append(dst []byte, p netip.Prefix) []byte {
	dst = appendAddress(append(dst, byte(p.Addr().BitLen()/8)), p.Masked().Addr())
	return appendAddress(append(dst, byte(p.Bits())), p.Addr())
}

func appendAddress(dst []byte, address netip.Addr) []byte {
	whole := address.As16()
	return append(dst, whole[len(whole)-address.BitLen()/8:]...)
}

// Unpack undoes Append.
func Unpack(packed []byte) netip.Prefix {
	size := int(packed[0])
	address, _ := netip.AddrFromSlice(packed[size+2:])
	return netip.PrefixFrom(address, int(packed[size+1]))
}

// Host is the value for one address.
func Host(address netip.Addr) netip.Prefix { return netip.PrefixFrom(address, address.BitLen()) }

// Contains reports whether one network is inside another, or the same.
func Contains(outer, inner netip.Prefix) bool {
	return outer.Bits() <= inner.Bits() && outer.Contains(inner.Addr())
}

// Bitwise combines two addresses of one family, a byte at a time.
func Bitwise(a, b netip.Addr, combine func(x, y byte) byte) netip.Addr {
	x, y := a.As16(), b.As16()
	for i := range x {
		x[i] = combine(x[i], y[i])
	}
	return inFamilyOf(a, x)
}

// inFamilyOf makes an address of as many of the last bytes as another has.
func inFamilyOf(other netip.Addr, whole [16]byte) netip.Addr {
	address, _ := netip.AddrFromSlice(whole[len(whole)-other.BitLen()/8:])
	return address
}

// Not inverts each bit.
func Not(a netip.Addr) netip.Addr { return Bitwise(a, a, func(x, _ byte) byte { return ^x }) }

// Netmask has a one for each bit of the network.
func Netmask(p netip.Prefix) netip.Addr {
	ones := Bitwise(p.Addr(), p.Addr(), func(_, _ byte) byte { return 0xFF })
	return netip.PrefixFrom(ones, p.Bits()).Masked().Addr()
}

// Merge gives the smallest network that has two others, which are of one family.
func Merge(a, b netip.Prefix) netip.Prefix {
	length := min(a.Bits(), b.Bits())
	for !netip.PrefixFrom(a.Addr(), length).Contains(b.Addr()) {
		length--
	}
	return netip.PrefixFrom(a.Addr(), length).Masked()
}

var errRange = sqlerr.New(sqlerr.NumericValueOutOfRange, "result is out of range")

// halves gives an address as a number of 128 bits.
func halves(a netip.Addr) (high, low uint64) {
	whole := a.As16()
	if a.Is4() {
		return 0, uint64(binary.BigEndian.Uint32(whole[12:]))
	}
	return binary.BigEndian.Uint64(whole[:]), binary.BigEndian.Uint64(whole[8:])
}

// Add gives the address that is so many further on.
func Add(a netip.Addr, n int64) (netip.Addr, error) {
	high, low := halves(a)
	low, carry := bits.Add64(low, uint64(n), 0)
	high, carry = bits.Add64(high, uint64(n>>63), carry)
	if (carry == 1) != (n < 0) || a.Is4() && low>>32 != 0 {
		return a, errRange
	}
	var whole [16]byte
	binary.BigEndian.PutUint64(whole[:], high)
	binary.BigEndian.PutUint64(whole[8:], low)
	return inFamilyOf(a, whole), nil
}

// Subtract gives the distance between two addresses of one family. As in PostgreSQL, that of IPv6 wraps around.
func Subtract(a, b netip.Addr) (int64, error) {
	aHigh, aLow := halves(a)
	bHigh, bLow := halves(b)
	low, borrow := bits.Sub64(aLow, bLow, 0)
	if high, _ := bits.Sub64(aHigh, bHigh, borrow); int64(high) != int64(low)>>63 {
		return 0, errRange
	}
	return int64(low), nil
}
