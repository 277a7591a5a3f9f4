//go:build !amd64

package rowformat

func markStops(bitmap []uint64, data []byte, set *stopSet) (isASCII bool) {
	return markStopsPortable(bitmap, data, set)
}

func listStops(list []uint32, bitmap []uint64, from int) (count int) {
	return listStopsPortable(list, bitmap, from)
}

func copyStrings(to []byte, at int, ends []uint32, fields *columnFields) (taken int) {
	return copyStringsPortable(to, at, ends, fields)
}

func parseDigits(values []int64, limit uint32, fields *columnFields) (taken int) {
	return parseDigitsPortable(values, limit, fields)
}
