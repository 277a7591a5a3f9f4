// Package saturating is int64 arithmetic that stops at the least or the greatest value instead of
// wrapping round. Times and watermarks use it, because those two values stand for the infinities.
package saturating

import "math"

// Never is a time or a position that does not come. A sum that overflows stops there.
const Never = math.MaxInt64

// Add is a + b, or the limit of int64 that the sum would pass.
func Add(a, b int64) int64 {
	if sum := a + b; (sum > a) == (b > 0) {
		return sum
	}
	return math.MaxInt64 ^ b>>63
}

// Sub is a - b, or the limit of int64 that the difference would pass.
func Sub(a, b int64) int64 {
	if difference := a - b; (difference < a) == (b > 0) {
		return difference
	}
	return math.MinInt64 ^ b>>63
}

// Sum adds any number of terms.
func Sum(terms ...int64) (total int64) {
	for _, term := range terms {
		total = Add(total, term)
	}
	return total
}
