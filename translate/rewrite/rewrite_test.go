package rewrite

import (
	"slices"
	"strings"
	"testing"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/lists"
	"aurora-sql/translate/explain"
	"aurora-sql/translate/internal/scalar"
)

// scan reads the history of a stream whose columns are all bigints.
func scan(name string, columns ...string) graph.Port {
	box := &graph.Box{Spec: &graph.Scan{Name: name, Columns: lists.Range(0, len(columns))}}
	for _, column := range columns {
		box.Schema.Columns = append(box.Schema.Columns, graph.Column{Name: column, Type: bigint})
	}
	return graph.Port{Box: box}
}

// newBox adds a box whose columns are those of all its inputs.
func newBox(spec graph.Spec, inputs ...graph.Port) graph.Port {
	box := &graph.Box{Spec: spec, Inputs: inputs}
	for _, input := range inputs {
		box.Schema.Columns = append(box.Schema.Columns, input.Box.Schema.Columns...)
	}
	return graph.Port{Box: box}
}

// join joins l (k, a) to r (j, b) on k = j.
func join(kind graph.JoinType) graph.Port {
	spec := &graph.Join{Type: kind, Match: graph.Match{Keys: []graph.JoinKey{{}}}, Keep: lists.Range(0, 4)}
	return newBox(spec, scan("l", "k", "a"), scan("r", "j", "b"))
}

// rowNumbers adds a third column to s (k, a), which numbers the rows of each k in the order of a.
func rowNumbers() graph.Port {
	call := graph.OverCall{AggregateCall: graph.AggregateCall{Name: "row_number", Type: bigint, Filter: graph.None}}
	over := newBox(&graph.Over{Partition: []int{0}, Order: []graph.SortKey{{Column: 1}}, Calls: []graph.OverCall{call}}, scan("s", "k", "a"))
	over.Box.Schema.Columns = append(over.Box.Schema.Columns, graph.Column{Name: "n", Type: bigint})
	return over
}

func column(index int) *expr.Expr { return expr.NewColumn(index, bigint) }

func compare(left *expr.Expr, operator string, right int64) *expr.Expr {
	return expr.NewCall(operator, scalar.Bool(true).Type, left, scalar.Bigint(right))
}

func where(input graph.Port, tests ...*expr.Expr) graph.Port {
	spec := &graph.Filter{Predicate: expr.Conjoin(tests), Keep: lists.Range(0, len(input.Box.Schema.Columns))}
	return newBox(spec, input)
}

// expectPlan applies a pass to the graph that ends at a port, and compares its EXPLAIN tree below the Output.
func expectPlan(t *testing.T, pass func(*graph.Graph), result graph.Port, want ...string) {
	t.Helper()
	g := graph.New(newBox(&graph.Output{Time: graph.None}, result).Box)
	pass(g)
	if got := (explain.Plan{Graph: graph.New(g.Output())}).Text()[2:]; !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestPredicatesArePushedIntoBothSidesOfAnInnerJoin(t *testing.T) {
	expectPlan(t, pushDownPredicates, where(join(graph.InnerJoin), compare(column(1), ">", 1), compare(column(3), ">", 2)),
		"<- Join #4: INNER ON left.k = right.j",
		"   <- Filter #3: a > 1",
		"      <- Scan #2: history.l (k, a)",
		"   <- Filter #1: b > 2",
		"      <- Scan #0: history.r (j, b)")
}

func TestNoPredicateIsPushedIntoTheNullableSideOfAnOuterJoin(t *testing.T) {
	expectPlan(t, pushDownPredicates, where(join(graph.LeftJoin), compare(column(1), ">", 1), scalar.IsNull(column(3))),
		"<- Filter #4: b IS NULL",
		"   <- Join #3: LEFT ON left.k = right.j",
		"      <- Filter #2: a > 1",
		"         <- Scan #1: history.l (k, a)",
		"      <- Scan #0: history.r (j, b)")
}

func TestNoPredicateIsPushedThroughOtherKindsOfBox(t *testing.T) {
	expectPlan(t, pushDownPredicates, where(newBox(&graph.Limit{Count: 5}, scan("s", "a")), compare(column(0), ">", 1)),
		"<- Filter #2: a > 1",
		"   <- Limit #1: LIMIT 5",
		"      <- Scan #0: history.s (a)")
}

func TestOnlyLeakproofPredicatesCrossASecurityBarrier(t *testing.T) {
	query := func(barrier uint64) graph.Port {
		view := where(scan("s", "k", "a"), compare(column(0), "=", 7))
		view.Box.Barrier, view.Box.Inputs[0].Box.Barrier = barrier, barrier
		mayFail := compare(expr.NewCall("/", bigint, scalar.Bigint(10), column(1)), ">", 1)
		return where(view, mayFail, compare(column(1), "<", 9))
	}
	expectPlan(t, pushDownPredicates, query(0),
		"<- Filter #1: k = 7 AND 10 / a > 1 AND a < 9",
		"   <- Scan #0: history.s (k, a)")
	expectPlan(t, pushDownPredicates, query(1),
		"<- Filter #2: 10 / a > 1",
		"   <- Filter #1: k = 7 AND a < 9",
		"      <- Scan #0: history.s (k, a)")
}

func TestPruningKeepsOnlyTheColumnsThatAreRead(t *testing.T) {
	expectPlan(t, pruneColumns, project(join(graph.InnerJoin), []int{3}),
		"<- Map #3: b",
		"   <- Join #2: INNER ON left.k = right.j",
		"      <- Scan #1: history.l (k)",
		"      <- Scan #0: history.r (j, b)")
}

func TestAFilterOnARankBecomesATopN(t *testing.T) {
	expectPlan(t, findTopNs, where(rowNumbers(), compare(column(2), ">", 1), compare(column(1), ">", 0), compare(column(2), "<", 4)),
		"<- Filter #2: a > 0",
		"   <- TopN #1: row_number() OVER (PARTITION BY k ORDER BY a) BETWEEN 2 AND 3",
		"      <- Scan #0: history.s (k, a)")
}

func TestAFilterThatIsNoRangeOfRanksMakesNoTopN(t *testing.T) {
	expectPlan(t, findTopNs, where(rowNumbers(), compare(column(2), "<>", 1)),
		"<- Filter #2: n <> 1",
		"   <- Over #1: row_number() OVER (PARTITION BY k ORDER BY a)",
		"      <- Scan #0: history.s (k, a)")
}
