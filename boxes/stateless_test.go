package boxes

import (
	"testing"

	"aurora-sql/graph"
	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// This file has what the tests of Filter, Map, Union and Restream share.

// quotient is time / key, which over a drawn stream is sometimes NULL and sometimes fails.
var quotient = expr.NewCall("/", types.Int8.Type(), streamColumn(timeColumn), streamColumn(keyColumn))

func naiveQuotient(r testRow) (value train.Value, ok bool) {
	switch key := r.values[keyColumn]; {
	case key.Null:
		return key, true
	case key.Int == 0:
		return value, false
	default:
		return train.Int(types.Int8, r.time()/key.Int), true
	}
}

func streamColumn(index int) *expr.Expr {
	return expr.NewColumn(index, streamSchema(true).Columns[index].Type)
}

func (s testStream) values() (rows [][]train.Value) {
	for _, r := range s.rows {
		rows = append(rows, r.values)
	}
	return rows
}

func mustBuild(t fataler, node *graph.Box, out Outlet) Box {
	t.Helper()
	box, err := New(node, out, &eval.Env{})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return box
}

// expectPassedOn fails unless a column promises all that an input does. An end is not a watermark.
func (r *recorder) expectPassedOn(column int, input testStream) {
	r.t.Helper()
	if got := r.watermarks[column]; !input.ended() && got != input.watermark {
		r.t.Fatalf("the watermark is %d, want %d", got, input.watermark)
	}
}

func (r *recorder) expectDivisionsByZero(want int) {
	r.t.Helper()
	if len(r.rejected) != want || want > 0 && !sqlerr.Is(r.rejected[want-1], sqlerr.DivisionByZero) {
		r.t.Fatalf("rejected %v, want %d divisions by zero", r.rejected, want)
	}
}

// steadyPush returns a function that pushes a full train, in which no row fails, into a box.
func steadyPush(tb testing.TB, spec graph.Spec, output []graph.Column) func() {
	input := streamSchema(true)
	box := mustBuild(tb, testNode(spec, graph.Schema{Endless: true, Columns: output}, input), &discard{})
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

func benchmarkPush(b *testing.B, push func()) {
	b.ReportAllocs()
	for b.Loop() {
		push()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*train.TargetRows), "ns/row")
}
