// Package lists has the small operations on slices that package slices lacks.
package lists

// Map applies a function to every item. The result is a new slice, and never nil.
func Map[From, To any](list []From, f func(From) To) []To {
	results := make([]To, len(list))
	for i, item := range list {
		results[i] = f(item)
	}
	return results
}

// Pick gives the items at some indexes, in the order of the indexes.
func Pick[T any](list []T, indexes []int) []T {
	return Map(indexes, func(index int) T { return list[index] })
}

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

// Range lists the numbers from start up to, but not including, end.
func Range(start, end int) []int {
	list := make([]int, end-start)
	for i := range list {
		list[i] = start + i
	}
	return list
}

// UpTo lists the numbers from 0 up to, but not including, n.
func UpTo[T int | int32](n int) []T { return AppendUpTo(make([]T, 0, n), n) }

// AppendUpTo appends the numbers from 0 up to, but not including, n.
func AppendUpTo[T int | int32](list []T, n int) []T {
	for i := range n {
		list = append(list, T(i))
	}
	return list
}
