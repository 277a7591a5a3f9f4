package graph

// Sample keeps each row by chance, and sends all its columns.
type Sample struct {
	Percent float64
	// Seed decides which rows those are. Unless it is Repeatable, so does the seed of the query.
	Seed       uint64
	Repeatable bool
	// By has the columns whose values decide for a row, so that it is taken back only if it was kept.
	// Without any, the row's position and its place there decide.
	By []int
}

// Kind implements Spec.
func (*Sample) Kind() string { return "Drop" }
