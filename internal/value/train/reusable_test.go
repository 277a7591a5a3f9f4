package train

import (
	"slices"
	"testing"

	"aurora-sql/internal/value/types"
)

func TestRetypeKeepsMemoryButNoRows(t *testing.T) {
	var memory Reusable
	text, integer := types.Text.Type(), types.Int8.Type()
	first := memory.Retype([]types.Type{text, integer})
	first.AppendValues(Text("a"), Int(types.Int8, 1))
	first.Diffs = append(first.Diffs, -1)
	kept := first.Columns[1]

	for _, columns := range [][]types.Type{{integer}, {integer, text, text}} {
		got := memory.Retype(columns)
		holdsRows := slices.ContainsFunc(got.Columns, func(v *Vector) bool { return v.Len() != 0 })
		if !slices.Equal(got.Types(), columns) || got.Len != 0 || len(got.Diffs) != 0 || holdsRows {
			t.Errorf("for %v it gave %+v", columns, got)
		}
		if len(columns) > 1 && got.Columns[1] != kept {
			t.Error("a vector was not used again")
		}
	}
}
