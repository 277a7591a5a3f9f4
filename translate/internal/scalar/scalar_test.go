package scalar

import (
	"slices"
	"testing"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/types"
)

func column(id int) *expr.Expr { return expr.NewColumn(id, types.Bool.Type()) }

func TestJunctionsOfFewTerms(t *testing.T) {
	if !AllOf().Equal(Bool(true)) || !AnyOf().Equal(Bool(false)) || !AllOf(column(1)).Equal(column(1)) {
		t.Error("an AND or an OR of fewer than two terms is wrong")
	}
}

func TestColumnsInListsEachOnceInOrder(t *testing.T) {
	e := AllOf(column(4), Not(column(2)), column(4))
	if got := ColumnsIn(e, column(7)); !slices.Equal(got, []int{4, 2, 7}) {
		t.Errorf("got %v", got)
	}
	if Size(e) != 5 || Height(e) != 3 || ReadsNoColumn(e) {
		t.Errorf("size %d, height %d", Size(e), Height(e))
	}
}

func TestRewrittenLeavesTheOrderAlone(t *testing.T) {
	order := Order{{Value: column(0), Descending: true}}
	if got := order.Rewritten(Not); !got.Equal(Order{{Value: Not(column(0)), Descending: true}}) || got.Equal(order) {
		t.Errorf("got %v", got)
	}
}
