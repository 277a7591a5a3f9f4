package rowformat

import "golang.org/x/sys/cpu"

// Each function here does the work of its portable namesake, with AVX2 if the processor has that.

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

func markStops(bitmap []uint64, data []byte, set *stopSet) (isASCII bool) {
	if hasVectors {
		return markStopsAVX2(bitmap, data[:len(bitmap)*blockSize], set)
	}
	return markStopsPortable(bitmap, data, set)
}

func listStops(list []uint32, bitmap []uint64, from int) (count int) {
	if hasVectors {
		return listStopsBMI(list, bitmap, from)
	}
	return listStopsPortable(list, bitmap, from)
}

func copyStrings(to []byte, at int, ends []uint32, fields *columnFields) (taken int) {
	if !hasVectors || len(fields.null) > 8 {
		return copyStringsPortable(to, at, ends, fields)
	}
	var null [8]byte
	size := copy(null[:], fields.null)
	return copyStringsAVX2(&to[0], at, ends, fields, le.Uint64(null[:]), 1<<(8*size)-1)
}

func parseDigits(values []int64, limit uint32, fields *columnFields) (taken int) {
	if hasVectors {
		return parseDigitsAVX2(values, limit, fields)
	}
	return parseDigitsPortable(values, limit, fields)
}

//go:noescape
func markStopsAVX2(bitmap []uint64, data []byte, set *stopSet) (isASCII bool)

//go:noescape
func listStopsBMI(list []uint32, bitmap []uint64, from int) (count int)

//go:noescape
func copyStringsAVX2(to *byte, at int, ends []uint32, fields *columnFields, null, nullMask uint64) (taken int)

//go:noescape
func parseDigitsAVX2(values []int64, limit uint32, fields *columnFields) (taken int)
