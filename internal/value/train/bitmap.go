package train

// Bitmap is a set of row numbers. Rows past its end are not in it, so an empty one costs nothing.
type Bitmap []uint64

// Has reports whether a row is in the set.
func (b Bitmap) Has(row int) bool {
	word := uint(row) / 64
	return word < uint(len(b)) && b[word]&(1<<(uint(row)%64)) != 0
}

// Add puts a row in the set.
func (b *Bitmap) Add(row int) {
	for len(*b) <= row/64 {
		*b = append(*b, 0)
	}
	(*b)[row/64] |= 1 << (uint(row) % 64)
}

// Remove takes a row out of the set.
func (b Bitmap) Remove(row int) {
	if row/64 < len(b) {
		b[row/64] &^= 1 << (uint(row) % 64)
	}
}

// AddAll puts all the rows of another set in this one.
func (b *Bitmap) AddAll(other Bitmap) {
	for len(*b) < len(other) {
		*b = append(*b, 0)
	}
	for i, word := range other {
		(*b)[i] |= word
	}
}

// Truncate removes the rows from n on.
func (b *Bitmap) Truncate(n int) {
	if n/64 >= len(*b) {
		return
	}
	(*b)[n/64] &= 1<<(uint(n)%64) - 1
	*b = (*b)[:(n+63)/64]
}
