package codec

import (
	"net/netip"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/inet"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

const hostBitsDetail = "Value has bits set to right of mask."

func inetParser(kind types.Kind) Parser {
	return stringsParser(func(dst, text []byte) ([]byte, error) {
		switch p, ok := inet.Parse(text, kind == types.CIDR); {
		case !ok:
			return nil, syntaxError(kind, text)
		case kind == types.CIDR && p != p.Masked():
			return nil, sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid cidr value: "%s"`, text).WithDetail(hostBitsDetail)
		default:
			return inet.Append(dst, p), nil
		}
	})
}

func inetFormatter(kind types.Kind) Formatter {
	return func(dst []byte, v *train.Vector, row int) []byte {
		return inet.AppendText(dst, inet.Unpack(v.Text(row)), kind == types.CIDR)
	}
}

// The binary format has a byte each for the family, the length of the netmask, whether it is a cidr and the size of the
// address, and then the address.
const (
	inetHeaderSize = 4
	familyIPv4     = 2
	familyIPv6     = 3
)

func familyOf(address netip.Addr) byte {
	if address.Is4() {
		return familyIPv4
	}
	return familyIPv6
}

func inetBinaryParser(kind types.Kind) Parser {
	invalid := func(what string) *sqlerr.Error {
		return sqlerr.New(sqlerr.InvalidBinaryRepresentation, `invalid %sexternal "%s" value`, what, kind)
	}
	return stringsParser(func(dst, data []byte) ([]byte, error) {
		if len(data) < inetHeaderSize {
			return nil, errTooShort
		}
		if err := checkSize(data[inetHeaderSize:], int(data[3])); err != nil {
			return nil, err
		}
		address, ok := netip.AddrFromSlice(data[inetHeaderSize:])
		switch p := netip.PrefixFrom(address, int(data[1])); {
		case !ok:
			return nil, invalid("length in ")
		case data[0] != familyOf(address):
			return nil, invalid("address family in ")
		case !p.IsValid():
			return nil, invalid("bits in ")
		case kind == types.CIDR && p != p.Masked():
			return nil, invalid("").WithDetail(hostBitsDetail)
		default:
			return inet.Append(dst, p), nil
		}
	})
}

func inetBinaryFormatter(kind types.Kind) Formatter {
	var isCIDR byte
	if kind == types.CIDR {
		isCIDR = 1
	}
	return func(dst []byte, v *train.Vector, row int) []byte {
		p := inet.Unpack(v.Text(row))
		return append(append(dst, familyOf(p.Addr()), byte(p.Bits()), isCIDR, byte(p.Addr().BitLen()/8)), p.Addr().AsSlice()...)
	}
}
