package lists

import "slices"

// The functions here treat short lists as ordered sets, and leave their arguments unchanged.

// Without gives the items of a list that are not among some others.
func Without[T comparable](list, unwanted []T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return slices.Contains(unwanted, item) })
}

// Intersect gives the items of a list that are also among some others.
func Intersect[T comparable](list, others []T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !slices.Contains(others, item) })
}

// Union gives a list followed by those of some more items that it lacks.
func Union[T comparable](list, more []T) []T {
	list = slices.Clip(list)
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// IsSubset reports whether every item of a list is among some others.
func IsSubset[T comparable](list, others []T) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !slices.Contains(others, item) })
}

// Filter gives the items that pass a test.
func Filter[T any](list []T, test func(T) bool) (passed []T) {
	for _, item := range list {
		if test(item) {
			passed = append(passed, item)
		}
	}
	return passed
}
