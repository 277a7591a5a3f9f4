// Package lists has what package slices lacks.
package lists

// Partition sorts a list into the items that pass a test and the rest.
func Partition[T any](list []T, test func(T) bool) (passed, rest []T) {
	for _, item := range list {
		if test(item) {
			passed = append(passed, item)
		} else {
			rest = append(rest, item)
		}
	}
	return passed, rest
}
