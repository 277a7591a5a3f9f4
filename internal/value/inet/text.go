package inet

import (
	"encoding/hex"
	"net/netip"
	"strconv"
	"strings"

	"aurora-sql/internal/base/lists"
)

// maxText is longer than any value that is written without needless zeros.
const maxText = 256

// Parse reads an inet or, if isNetwork, a cidr. It does not check that a cidr has no bits to the right of its mask.
func Parse(text []byte, isNetwork bool) (p netip.Prefix, ok bool) {
	if len(text) > maxText {
		return p, false
	}
	written, mask, hasMask := strings.Cut(string(text), "/")
	length := -1
	if hasMask {
		if length, ok = parseByte(mask); !ok {
			return p, false
		}
	}
	if strings.Contains(written, ":") {
		address, err := netip.ParseAddr(written)
		if !hasMask {
			length = address.BitLen()
		}
		p = netip.PrefixFrom(address, length)
		return p, err == nil && address.Zone() == "" && p.IsValid() && (len(mask) < 2 || mask[0] != '0')
	}
	var address [4]byte
	given := parseOctets(address[:], written, isNetwork)
	switch {
	case given == 0:
		return p, false
	case isNetwork && !hasMask:
		length = classLength(address[0], given)
	case !hasMask && given == len(address):
		length = 8 * given
	case !isNetwork && length/8 > given:
		return p, false
	}
	p = netip.PrefixFrom(netip.AddrFrom4(address), length)
	return p, p.IsValid()
}

func parseByte(digits string) (int, bool) {
	n, err := strconv.ParseUint(digits, 10, 8)
	return int(n), err == nil
}

// parseOctets reads the start of an address of IPv4, and counts its bytes. It gives 0 if the text is wrong. Package netip
// would refuse what PostgreSQL takes: fewer than four bytes, zeros before a number, and hexadecimal.
func parseOctets(address []byte, text string, isNetwork bool) (count int) {
	if digits, isHex := strings.CutPrefix(strings.ToLower(text), "0x"); isHex && isNetwork {
		octets, err := hex.DecodeString(digits + "0"[:len(digits)%2])
		if err != nil || len(octets) > len(address) {
			return 0
		}
		return copy(address, octets)
	}
	if !isNetwork {
		text = strings.TrimSuffix(text, ".")
	}
	for part := range strings.SplitSeq(text, ".") {
		n, ok := parseByte(part)
		if !ok || count == len(address) {
			return 0
		}
		address[count], count = byte(n), count+1
	}
	return count
}

// classLength is the length of the netmask of a cidr that names none: that of its class, or enough for the bytes given.
func classLength(first byte, given int) int {
	length := 8
	switch {
	case first >= 240:
		length = 32
	case first == 224 && given == 1:
		return 4
	case first >= 224:
	case first >= 192:
		length = 24
	case first >= 128:
		length = 16
	}
	return max(length, 8*given)
}

// AppendAddress writes an address.
func AppendAddress(dst []byte, a netip.Addr) []byte {
	if high, low := halves(a); a.Is6() && high == 0 && low>>32 == 0 && low>>16 != 0 { // one of IPv4, in the old way
		whole := a.As16()
		return netip.AddrFrom4([4]byte(whole[12:])).AppendTo(append(dst, "::"...))
	}
	return a.AppendTo(dst)
}

// AppendText writes a value. It leaves out the netmask of a single host unless withMask is set.
func AppendText(dst []byte, p netip.Prefix, withMask bool) []byte {
	if dst = AppendAddress(dst, p.Addr()); withMask || !p.IsSingleIP() {
		return appendMask(dst, p)
	}
	return dst
}

func appendMask(dst []byte, p netip.Prefix) []byte {
	return strconv.AppendInt(append(dst, '/'), int64(p.Bits()), 10)
}

// AppendAbbreviated writes a network without the bytes that lie outside its mask, as in 10.1/16.
func AppendAbbreviated(dst []byte, p netip.Prefix) []byte {
	if p.Addr().Is4() {
		return appendMask(append(dst, dotted(p.Addr().AsSlice()[:max((p.Bits()+7)/8, 1)])...), p)
	}
	if p.Bits() == 0 {
		return AppendText(dst, p, true)
	}
	whole := p.Addr().As16()
	groups := make([]string, max((p.Bits()+15)/16, 2))
	var start, end, run int // the longest run of zeros, and where the present one began
	for i := range groups {
		if groups[i] = strconv.FormatUint(uint64(whole[2*i])<<8|uint64(whole[2*i+1]), 16); groups[i] != "0" {
			run = i + 1
		} else if i+1-run > end-start {
			start, end = run, i+1
		}
	}
	if len(groups) > 6 && start == 0 && (end == 6 || p.Addr().Is4In6()) { // it ends in an address of IPv4
		groups = append(groups[:6], dotted(whole[12:max((p.Bits()+7)/8, 14)]))
	}
	if dst = append(dst, strings.Join(groups[:start], ":")...); end > start {
		dst = append(dst, "::"...)
	}
	return appendMask(append(dst, strings.Join(groups[end:], ":")...), p)
}

func dotted(octets []byte) string {
	return strings.Join(lists.Map(octets, func(octet byte) string { return strconv.Itoa(int(octet)) }), ".")
}
