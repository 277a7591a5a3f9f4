package train

import "slices"

// ShortText is the length up to which a string can be copied in one move, without a call.
const ShortText = 16

// AppendPart appends all[start:end]. It may overwrite the spare capacity of dst.
func AppendPart(dst, all []byte, start, end int) []byte {
	if n := len(dst); end-start <= ShortText && start+ShortText <= len(all) && n+ShortText <= cap(dst) {
		*(*[ShortText]byte)(dst[n : n+ShortText]) = [ShortText]byte(all[start:])
		return dst[:n+end-start]
	}
	return append(dst, all[start:end]...)
}

func (v *Vector) appendTextRows(from *Vector, rows []int32) {
	if len(rows) == 0 {
		return
	}
	text, all, offsets, base := v.Bytes, from.Bytes, from.Offsets, len(v.Offsets)
	ends := slices.Grow(v.Offsets, len(rows))[:base+len(rows)]
	for i, row := range rows {
		text = AppendPart(text, all, int(offsets[row]), int(offsets[row+1]))
		ends[base+i] = uint32(len(text))
	}
	v.Bytes, v.Offsets = text, ends[:len(ends)-1]
	v.EndText() // which checks the size
}

func (v *Vector) appendTextRange(from *Vector, start, end int) {
	if start == end {
		return
	}
	shift := uint32(len(v.Bytes)) - from.Offsets[start]
	v.Bytes = append(v.Bytes, from.Bytes[from.Offsets[start]:from.Offsets[end]]...)
	for _, offset := range from.Offsets[start+1 : end] {
		v.Offsets = append(v.Offsets, offset+shift)
	}
	v.EndText()
}
