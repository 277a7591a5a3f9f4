package rowwise

import (
	"testing"

	"pgregory.net/rapid"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/boxes/operator"
	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// This file has what the tests of Filter, Map, Union and Restream share.

// quotient is time / key, which over a drawn stream is sometimes NULL and sometimes fails.
var quotient = expr.NewCall("/", types.Int8.Type(), streamColumn(boxtest.TimeColumn), streamColumn(boxtest.KeyColumn))

func naiveQuotient(r boxtest.Row) (value train.Value, ok bool) {
	switch key := r.Values[boxtest.KeyColumn]; {
	case key.Null:
		return key, true
	case key.Int == 0:
		return value, false
	default:
		return train.Int(types.Int8, r.Time()/key.Int), true
	}
}

func streamColumn(index int) *expr.Expr {
	return expr.NewColumn(index, boxtest.StreamSchema(true).Columns[index].Type)
}

func expectDivisionsByZero(t *rapid.T, r *boxtest.Recorder, want int) {
	t.Helper()
	if len(r.Rejected) != want || want > 0 && !sqlerr.Is(r.Rejected[want-1], sqlerr.DivisionByZero) {
		t.Fatalf("rejected %v, want %d divisions by zero", r.Rejected, want)
	}
}

// steadyPush returns a function that pushes a full train, in which no row fails, into a box.
func steadyPush[S graph.Spec](tb testing.TB, construct operator.Constructor[S], spec S, output []graph.Column) func() {
	input := boxtest.StreamSchema(true)
	box := boxtest.Build(tb, construct, boxtest.Node(spec, graph.Schema{Endless: true, Columns: output}, input), &boxtest.Discard{})
	rows := train.New(input.Types())
	for n := range int64(train.TargetRows) {
		rows.AppendValues(train.Int(types.Int8, n), train.Int(types.Int8, n), train.Int(types.Int8, 1+n%3),
			train.Int(types.Int4, n), train.Text("sensor"), train.Null(types.Float8.Type()), train.Bool(true))
	}
	return func() {
		if err := box.Push(0, rows); err != nil {
			tb.Fatal(err)
		}
	}
}

func expectNoAllocation(t *testing.T, push func()) {
	t.Helper()
	if allocations := testing.AllocsPerRun(20, push); allocations > 0 {
		t.Errorf("%v allocations a train", allocations)
	}
}
