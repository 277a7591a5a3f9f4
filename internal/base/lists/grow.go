package lists

import (
	"slices"
	"unsafe"
)

// Grow makes room for n more items. A slice that has to move at least doubles, because the smaller
// steps that append takes would copy a large one many times.
func Grow[T any](list []T, n int) []T {
	if n > cap(list)-len(list) {
		return slices.Grow(list, max(n, len(list)))
	}
	return list
}

// Extend lengthens a slice with zeros until it has at least n items. It grows as Grow does.
func Extend[T any](list []T, n int) []T {
	old := len(list)
	if n <= old {
		return list
	}
	if n > cap(list) { // Grow, written out so that Extend stays small enough to be inlined
		list = slices.Grow(list, max(n-old, old))
	}
	list = list[:n]
	clear(list[old:])
	return list
}

// Footprint is the memory that a slice has reserved, in bytes, without what its items point to.
func Footprint[T any](list []T) int {
	var item T
	return cap(list) * int(unsafe.Sizeof(item))
}
