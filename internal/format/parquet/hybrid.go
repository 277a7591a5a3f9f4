package parquet

import "encoding/binary"

// hybrid decodes the runs in which levels and a dictionary's indexes are stored. A run either repeats one number or packs
// several. Numbers are decoded as they are asked for, since a few bytes may stand for billions.
type hybrid struct {
	data  []byte
	width uint // of a number, in bits
	// ended says that next has been called once too often.
	ended bool

	left     uint64 // in the present run
	isPacked bool
	bits     uint64 // the number that is repeated, or the bits that have been taken from data and not yet used
	held     uint   // how many such bits there are
}

func (h *hybrid) next() uint32 {
	if h.left == 0 && !h.startRun() {
		return 0
	}
	if h.left--; !h.isPacked {
		return uint32(h.bits)
	}
	for ; h.held < h.width; h.held += 8 {
		if len(h.data) == 0 {
			h.ended = true
			return 0
		}
		h.bits, h.data = h.bits|uint64(h.data[0])<<h.held, h.data[1:]
	}
	n := uint32(h.bits & (1<<h.width - 1))
	h.bits, h.held = h.bits>>h.width, h.held-h.width
	return n
}

func (h *hybrid) startRun() bool {
	for h.left == 0 {
		header, length := binary.Uvarint(h.data)
		h.isPacked, h.bits, h.held = header&1 != 0, 0, 0
		size := int(h.width+7) / 8
		if h.isPacked {
			size = 0
		}
		if length <= 0 || length+size > len(h.data) {
			h.ended = true
			return false
		}
		for i, b := range h.data[length : length+size] {
			h.bits |= uint64(b) << (8 * i)
		}
		if h.data, h.left = h.data[length+size:], header>>1; h.isPacked {
			h.left *= 8
		}
	}
	return true
}
