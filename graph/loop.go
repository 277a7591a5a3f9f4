package graph

// Loop is WITH RECURSIVE, over inputs that end. It sends the rows of its first input, and then those
// that Step makes of the rows it last sent, until there are none.
type Loop struct {
	Step     *Graph
	Args     [][]int // the columns that it reads of each input; those of the first are its own
	Distinct bool    // a row that equals an earlier one is dropped
}

// Feed is a source in the Step of a Loop. It gives the rows of one of the Loop's inputs or, for the
// first, those of the latest round.
type Feed struct {
	Input   int
	Columns []int // places in the Loop's Args for that input
}

// Kind implements Spec.
func (*Loop) Kind() string { return "Loop" }

// Kind implements Spec.
func (*Feed) Kind() string { return "Feed" }
