package exectest

import (
	"slices"
	"testing"

	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

var bigint = types.Int8.Type()

// Row is a row of any relation of a test.
type Row [3]int64

// The columns of a Row.
const (
	Time = iota
	Key
	Value
)

// Train makes a train of some rows.
func Train(rows ...Row) *train.Train {
	t := train.New([]types.Type{bigint, bigint, bigint})
	for _, row := range rows {
		t.AppendValues(train.Int(types.Int8, row[Time]), train.Int(types.Int8, row[Key]), train.Int(types.Int8, row[Value]))
	}
	return t
}

// Rows gives the first three columns of a train, which may be nil.
func Rows(t *train.Train) (rows []Row) {
	for i := 0; t != nil && i < t.Len; i++ {
		rows = append(rows, Row{t.Columns[Time].Ints[i], t.Columns[Key].Ints[i], t.Columns[Value].Ints[i]})
	}
	return rows
}

// ExpectRows ends a test unless some rows are the wanted ones, in order.
func ExpectRows(t *testing.T, got []Row, want ...Row) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got the rows %v, want %v", got, want)
	}
}
