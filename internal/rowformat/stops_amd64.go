package rowformat

import "golang.org/x/sys/cpu"

func markStops(bitmap []uint64, data []byte, set *stopSet) {
	if cpu.X86.HasAVX2 {
		markStopsAVX2(bitmap, data[:len(bitmap)*blockSize], set)
	} else {
		markStopsPortable(bitmap, data, set)
	}
}

//go:noescape
func markStopsAVX2(bitmap []uint64, data []byte, set *stopSet)
