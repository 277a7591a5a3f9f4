package builtin

import (
	"net/netip"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/inet"
	"aurora-sql/internal/value/types"
)

// subnet is a value of inet or cidr.
type subnet = netip.Prefix

// inetFunctions take inet, to which a cidr is cast implicitly.
func inetFunctions() []function {
	const address, network, bigint = types.Inet, types.CIDR, types.Int8
	or := func(x, y byte) byte { return x | y }
	list := []function{
		cast(network, address, Implicit, inetMap(func(p subnet) subnet { return p })),
		cast(address, network, Assignment, inetMap(subnet.Masked)),
		def("host", text, inetText(func(dst []byte, p subnet) []byte { return inet.AppendAddress(dst, p.Addr()) }), address),
		def("abbrev", text, inetText(func(dst []byte, p subnet) []byte { return inet.AppendText(dst, p, false) }), address),
		def("abbrev", text, inetText(inet.AppendAbbreviated), network),
		def("masklen", types.Int4, total(func(a []byte) int64 { return int64(inet.Unpack(a).Bits()) }), address),
		def("family", types.Int4, total(func(a []byte) int64 { return 4 + 2*truth(inet.Unpack(a).Addr().Is6()) }), address),
		def("set_masklen", address, setMaskLength(false), address, types.Int4),
		def("set_masklen", network, setMaskLength(true), network, types.Int4),
		def("network", network, inetMap(subnet.Masked), address),
		def("netmask", address, inetMap(func(p subnet) subnet { return inet.Host(inet.Netmask(p)) }), address),
		def("hostmask", address, inetMap(func(p subnet) subnet { return inet.Host(inet.Not(inet.Netmask(p))) }), address),
		def("broadcast", address, inetMap(func(p subnet) subnet {
			return netip.PrefixFrom(inet.Bitwise(p.Addr(), inet.Not(inet.Netmask(p)), or), p.Bits())
		}), address),
		def("inet_merge", network, inetPair("cannot merge addresses from different families", inet.Merge), address, address),
		def("~", address, inetMap(func(p subnet) subnet { return netip.PrefixFrom(inet.Not(p.Addr()), p.Bits()) }), address),
		def("&", address, inetBitwise("AND", func(x, y byte) byte { return x & y }), address, address),
		def("|", address, inetBitwise("OR", or), address, address),
		def("+", address, binaryText(advanceAddress), address, bigint),
		def("+", address, binaryText(func(dst []byte, n int64, a []byte) ([]byte, error) { return advanceAddress(dst, a, n) }), bigint, address),
		def("-", address, binaryText(func(dst, a []byte, n int64) ([]byte, error) { return advanceAddress(dst, a, -n) }), address, bigint),
		def("-", bigint, binary(subtractAddresses), address, address),
	}
	for name, test := range map[string]func(a, b subnet) bool{
		">>=":              inet.Contains,
		"<<=":              func(a, b subnet) bool { return inet.Contains(b, a) },
		">>":               func(a, b subnet) bool { return a.Bits() < b.Bits() && inet.Contains(a, b) },
		"<<":               func(a, b subnet) bool { return a.Bits() > b.Bits() && inet.Contains(b, a) },
		"&&":               subnet.Overlaps,
		"inet_same_family": sameFamily,
	} {
		impl := binary(func(a, b []byte) (int64, error) { return truth(test(inet.Unpack(a), inet.Unpack(b))), nil })
		list = append(list, def(name, types.Bool, impl, address, address))
	}
	return list
}

func sameFamily(a, b subnet) bool { return a.Addr().Is4() == b.Addr().Is4() }

func inetText(write func([]byte, subnet) []byte) kernel {
	return unaryText(func(dst, a []byte) ([]byte, error) { return write(dst, inet.Unpack(a)), nil })
}

func inetMap(f func(subnet) subnet) kernel {
	return inetText(func(dst []byte, p subnet) []byte { return inet.Append(dst, f(p)) })
}

// inetPair lifts a function of two values that have to be of one family.
func inetPair(mismatch string, f func(a, b subnet) subnet) kernel {
	return binaryText(func(dst, x, y []byte) ([]byte, error) {
		a, b := inet.Unpack(x), inet.Unpack(y)
		if !sameFamily(a, b) {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "%s", mismatch)
		}
		return inet.Append(dst, f(a, b)), nil
	})
}

func inetBitwise(name string, combine func(x, y byte) byte) kernel {
	return inetPair("cannot "+name+" inet values of different sizes", func(a, b subnet) subnet {
		return netip.PrefixFrom(inet.Bitwise(a.Addr(), b.Addr(), combine), max(a.Bits(), b.Bits()))
	})
}

// setMaskLength takes -1 for the longest. A cidr loses the bits to the right of its new mask.
func setMaskLength(isNetwork bool) kernel {
	return binaryText(func(dst, a []byte, length int64) ([]byte, error) {
		p := inet.Host(inet.Unpack(a).Addr())
		if length != -1 {
			p = netip.PrefixFrom(p.Addr(), int(length))
		}
		switch {
		case !p.IsValid():
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "invalid mask length: %d", length)
		case isNetwork:
			p = p.Masked()
		}
		return inet.Append(dst, p), nil
	})
}

func advanceAddress(dst, a []byte, n int64) ([]byte, error) {
	p := inet.Unpack(a)
	sum, err := inet.Add(p.Addr(), n)
	return inet.Append(dst, netip.PrefixFrom(sum, p.Bits())), err
}

func subtractAddresses(x, y []byte) (int64, error) {
	a, b := inet.Unpack(x), inet.Unpack(y)
	if !sameFamily(a, b) {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "cannot subtract inet values of different sizes")
	}
	return inet.Subtract(a.Addr(), b.Addr())
}
