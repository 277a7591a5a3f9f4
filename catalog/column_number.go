package catalog

import "slices"

// Indexes and constraints know a column by its number, which is PostgreSQL's attnum. It counts from 1, and stays the same
// when the column is renamed or retyped, or another is dropped.

// Number gives the number of the column at a place in Columns.
func (r *Relation) Number(column int) int {
	number := column + 1
	for _, dropped := range r.Dropped {
		if dropped <= number {
			number++
		}
	}
	return number
}

// Numbered is the inverse of Number. It gives -1 if the column has been dropped.
func (r *Relation) Numbered(number int) (column int) {
	before, dropped := slices.BinarySearch(r.Dropped, number)
	if dropped {
		return -1
	}
	return number - 1 - before
}

// AllNumbered is Numbered for each of some numbers.
func (r *Relation) AllNumbered(numbers []int) []int {
	columns := make([]int, len(numbers))
	for i, number := range numbers {
		columns[i] = r.Numbered(number)
	}
	return columns
}
