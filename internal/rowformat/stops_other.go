//go:build !amd64

package rowformat

func markStops(bitmap []uint64, data []byte, set *stopSet) { markStopsPortable(bitmap, data, set) }
