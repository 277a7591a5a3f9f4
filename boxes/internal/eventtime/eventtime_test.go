package eventtime

import (
	"errors"
	"slices"
	"testing"

	"aurora-sql/boxes/internal/boxtest"
	"aurora-sql/graph"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func TestOnlyRowsWithinTheSlackAreOnTime(t *testing.T) {
	rows := train.New([]types.Type{types.Int8.Type()})
	for _, time := range []train.Value{train.Int(types.Int8, 7), train.Int(types.Int8, 8), train.Null(types.Int8.Type()), train.Int(types.Int8, 11)} {
		rows.AppendValues(time)
	}
	rows.Columns[0].Arrivals = []int64{10, 10}
	out := boxtest.NewRecorder(t, graph.Schema{})
	got, err := AppendOnTime(nil, rows, 0, 2, out)
	if err != nil || !slices.Equal(got, []int32{1, 3}) {
		t.Errorf("got rows %v and %v, want rows 1 and 3", got, err)
	}
	if out.LateRows != 1 || len(out.Rejected) != 1 || !errors.Is(out.Rejected[0], ErrNull) {
		t.Errorf("%d rows were late and %v rejected, want one of each", out.LateRows, out.Rejected)
	}
}
